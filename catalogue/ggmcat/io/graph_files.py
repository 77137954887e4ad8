"""Files of graphs: lines of graph6 or sparse6, one edge list, or one matrix."""

import csv
import re
import unicodedata
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ggmcat.graphs.convert import TOLERANCE
from ggmcat.graphs.parse import (
    parse_graph6,
    parse_many,
    without_header,
)
from ggmcat.graphs.reading import Reading
from ggmcat.io.edge_lists import Fields, Lines, edge_header, read_edge_list
from ggmcat.io.files import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES, PathLike, read_text, source_name
from ggmcat.io.tables.dialect import find_separator
from ggmcat.runtime.errors import GgmcatError

_GRAPH6_SUFFIXES = (".g6", ".s6", ".graph6", ".sparse6")
_NUMBER = re.compile(r"(?i)[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan?|-?inf|true|false")
_TRUTH = re.compile(r"(?im)(?<![^\s,;|])(?:(true)|false)(?![^\s,;|])")

MAX_LINES = 2_000_000


def read_graph_file(path: PathLike, tolerance: float = TOLERANCE) -> list[Reading]:
    """The graphs in a file, or in standard input for `-`."""
    source, suffix = source_name(path), Path(path).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES + PARQUET_SUFFIXES:
        return [_matrix(path, None, tolerance)]
    text = unicodedata.normalize("NFC", read_text(path))
    if text.count("\n") > MAX_LINES:
        raise GgmcatError(
            f"There are over {MAX_LINES:,} lines in {source}. Split it, or use `ggmcat query` "
            "for questions about all graphs of a size."
        )
    stripped = enumerate(map(str.strip, text.splitlines()), 1)
    lines = {k: line for k, line in stripped if line.strip(",;") and line[0] != "#"}
    if not any(map(without_header, lines.values())):
        raise GgmcatError(f"There is no graph in {source}.")
    if suffix in _GRAPH6_SUFFIXES or _is_graph6(lines):
        return _graph6_lines(lines, source)
    rows = _split(lines, source)
    if _is_matrix(rows, source):
        digits = _TRUTH.sub(lambda word: "1" if word[1] else "0", text)
        return [_matrix(path, digits, tolerance)]
    return [Reading.of(read_edge_list(lines, rows, source), "an edge list")]


def _is_graph6(lines: Lines) -> bool:
    """No line could be an edge; or half are graph6, so that the others are damaged graph6."""
    content = "".join(lines.values())
    if not any(mark in content for mark in "- \t,;") and not re.search(r"\d\|\d", content[:999]):
        return True
    first_lines, valid = list(islice(lines.values(), 50)), 0
    for line in first_lines:
        with suppress(GgmcatError):
            valid += bool(parse_graph6(line))
    return 2 * valid >= len(first_lines)


def _graph6_lines(lines: Lines, source: str) -> list[Reading]:
    def parse_one(text: str) -> Reading:
        try:
            return parse_graph6(text)
        except GgmcatError as fault:
            number = next(k for k, line in lines.items() if line == text)
            raise GgmcatError(f"{source}, line {number}: {fault}") from None

    first = next(iter(lines))
    lines[first] = without_header(lines[first])
    return parse_many(filter(None, lines.values()), parse_one)


def _split(lines: Lines, source: str) -> Fields:
    """Each line's fields, between the separator that is in the most lines."""
    separator = find_separator(lines.values())
    rows = {}
    for number, line in lines.items():
        try:
            (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as fault:
            raise GgmcatError(f"{source}, line {number}: {fault}; check its quotes.") from None
        rows[number] = list(map(str.strip, row))
    return rows


def _is_matrix(fields: Fields, source: str) -> bool:
    """A matrix has rows of three or more numbers, or just two rows of two."""
    rows = list(fields.values())
    if edge_header(fields):
        return False
    numeric = [[field for field in row if _NUMBER.fullmatch(field)] for row in rows]
    numeric = [row for row in numeric if row]
    widest = max(map(len, numeric), default=0)
    if widest == 3 and len(numeric) not in (3, 4):  # edges with weights
        return False
    if widest != 2 or len(numeric) != 2:
        return widest > 2
    (a, *b), (*c, d) = numeric
    if len(rows) == 2 and all(len(row) == 2 and "".join(row).isdigit() for row in rows):
        if b == c and a == d != b[0]:
            raise GgmcatError(
                f"{source} could be a 2 × 2 matrix or two edges. Put a header of names above "
                "the matrix, or write each edge as a-b."
            )
        return [a] == b or c == [d]  # as edges, these would be loops
    return True


def _matrix(path: PathLike, text: str | None, tolerance: float) -> Reading:
    from ggmcat.graphs.matrices import read_matrices
    from ggmcat.io.tables.square import parse_matrix, read_matrix

    matrix = read_matrix(path) if text is None else parse_matrix(text, source_name(path))
    try:
        return next(read_matrices([matrix.values], tolerance, matrix.names))
    except GgmcatError as fault:
        could_be_edges = len(matrix.values) == 3 and not matrix.names
        hint = " If these are edges, put the header from,to,weight above them." * could_be_edges
        raise GgmcatError(f"{source_name(path)}: {fault}{hint}") from None
