"""Which format a file of graphs is in, and the reading of those that are rows of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.io.files import (
    PARQUET_SUFFIXES,
    PathLike,
    decode,
    is_workbook,
    opened,
    read_errors,
    source_name,
)
from ggmcat.io.graph_files import graph6_lists
from ggmcat.io.graph_files.edge_lists import TooManyVertices, read_edge_list
from ggmcat.io.graph_files.formats import read_json_object, reader_of
from ggmcat.io.graph_files.headers import named_ends
from ggmcat.io.graph_files.lines import Line, in_file, is_value, split_lines
from ggmcat.io.graph_files.literals import read_literal, rows_in
from ggmcat.io.tables.file_options import checked
from ggmcat.io.tables.numbers import spelled
from ggmcat.runtime.errors import GgmcatError

_BLOCK_BYTES = 2**19
_TELLING_LINES = 30  # this many at the top tell a matrix from an edge list
_LINES_THAT_SHOW_SIZE = 50_000
_WEIGHTED_EDGE = 3  # so many numbers: two ends and a weight
_DECORATION = re.compile(r"(?m)^ *(```\w*|~~~\w*|sep=.) *$")  # from Markdown, and from Excel


class GraphFile:
    """The graphs in a file, which iterating reads. `names` are the variables, if they are known."""

    def __init__(
        self, path: PathLike, tolerance: float, names: Collection[str], options: Any
    ) -> None:
        self.path, self.tolerance, self.names = path, tolerance, frozenset(names)
        self.source, self.options = source_name(path), checked(options)
        self.suffix = Path(str(path).lower().removesuffix(".gz")).suffix
        self.is_parquet = self.suffix in PARQUET_SUFFIXES

    def __iter__(self) -> Iterator[Reading]:
        with read_errors(self.source), in_file(self.source):
            readings = self._readings()
            if (first := next(readings, None)) is None:
                raise GgmcatError(f"There is no graph in {self.source}.")
            yield first
            yield from readings

    @property
    def is_sheet(self) -> bool:
        return self.is_parquet or is_workbook(self.path)

    def pasted(self, text: str) -> list[Reading]:
        """The graphs in `text`, as if the file held it. No file is opened."""
        with in_file(self.source):
            return list(self._of_text(text))

    def _readings(self) -> Iterator[Reading]:
        if self.is_sheet:
            yield from self._of_cells(_as_text(self._sheet()), "\t")
            return
        with opened(self.path) as stream:
            head = _next_block(stream)
            # Text with zero bytes is UTF-16, which cannot be cut into blocks at a newline's byte.
            if b"\0" not in head and self._is_graph6(head.decode("utf-8-sig", "replace")):
                blocks = chain([head], iter(partial(_next_block, stream), b""))
                yield from graph6_lists.read_graph6_list(map(self._decoded, blocks))
            else:
                yield from self._of_text(self._decoded(head + stream.read()))

    def _decoded(self, raw: bytes) -> str:
        return decode(raw, self.options.get("encoding"), self.source)

    def _is_graph6(self, text: str) -> bool:
        return self.suffix in graph6_lists.SUFFIXES or (
            "sep" not in self.options and graph6_lists.is_mostly_graph6(text)
        )

    def _of_text(self, text: str) -> Iterator[Reading]:
        text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
        if self._is_graph6(text):
            return graph6_lists.read_graph6_list([text])
        text = _DECORATION.sub("", text)
        if read := reader_of(text, self.suffix):
            return iter([read(text, self.tolerance)])
        if isinstance(literal := read_literal(text, self.suffix == ".json"), dict):
            return iter([read_json_object(literal)])
        if literal is not None:
            return self._of_cells(_as_text(rows_in(literal)), "\t")
        if "sep" not in self.options and graph6_lists.has_one_word_on_each_line(text):
            return graph6_lists.read_graph6_list([text])
        return self._of_cells(text, self.options.get("sep"))

    def _sheet(self) -> list[list[Any]]:
        if not self.is_parquet:
            from ggmcat.io.tables.workbooks import workbook_rows

            return workbook_rows(self.path, self.options.get("sheet"))[0]
        from ggmcat.io.tables.parquet import parquet_frame

        frame = parquet_frame(self.path)
        return [list(frame.columns), *frame.astype(object).where(frame.notna(), "").to_numpy()]

    def _of_cells(self, text: str, separator: str | None) -> Iterator[Reading]:
        """A matrix, an edge list, or a table with a column named graph6."""
        header_row, skipped = self.options.get("header_row"), self.options.get("skip_rows", ())
        texts = [
            (number, line)
            for number, line in enumerate(text.split("\n"), 1)
            if line.strip() and number >= (header_row or 0) and number not in skipped
        ]
        split = partial(split_lines, separator=separator, known=self.names)
        top = split(dict(texts[:_TELLING_LINES]))
        if top and "graph6" in top[0].fields:
            header, *rows = split(dict(texts))
            column = header.fields.index("graph6")
            graphs = ["".join(row.fields[column : column + 1]) for row in rows]
            yield from graph6_lists.read_graph6_lines(graphs, [row.number for row in rows])
        elif _is_matrix(top):
            yield self._matrix(text)
        else:
            has_header = None if header_row is None else header_row > 0
            blanks = self.options.get("na", ())
            read = partial(read_edge_list, known=self.names, has_header=has_header, blanks=blanks)
            if len(texts) > 4 * _LINES_THAT_SHOW_SIZE:
                _refuse_if_too_large(read, split(dict(texts[:_LINES_THAT_SHOW_SIZE])))
            if lines := split(dict(texts)):
                yield read(lines)

    def _matrix(self, text: str) -> Reading:
        from ggmcat.graphs.forms.matrices import read_matrices
        from ggmcat.io.tables.square import parse_matrix, read_matrix

        if self.is_sheet:
            matrix = read_matrix(self.path, **self.options)
        else:
            matrix = parse_matrix(text, self.source, **self.options)
        return next(read_matrices([matrix.values], self.tolerance, matrix.names))


def _refuse_if_too_large(read: Callable[[list[Line]], Reading], start: list[Line]) -> None:
    """A network with millions of edges need not be read to its end to be refused."""
    try:
        if start:
            read(start)
    except TooManyVertices:
        raise
    except GgmcatError:
        pass  # the later lines may settle a doubt


def _next_block(stream: IO[bytes]) -> bytes:
    return stream.read(_BLOCK_BYTES) + stream.readline()


def _is_matrix(lines: list[Line]) -> bool:
    """Whether the first lines are those of a matrix, and not of an edge list."""
    if not lines or named_ends(lines):
        return False
    corner, *names = lines[0].fields
    row_names = [line.fields[0] for line in lines[1:]]
    if not corner and len(names) > 2 and row_names == names[: len(row_names)] and row_names:
        return True
    # A matrix has rows of numbers, each after one name at most.
    numbers = [[field for field in line.fields if is_value(field)] for line in lines]
    rows = [
        row
        for row, line in zip(numbers, lines, strict=True)
        if len(row) > _WEIGHTED_EDGE + 1 or (row and len(line.filled) <= len(row) + 1)
    ]
    width = max(map(len, rows), default=0)
    if width > _WEIGHTED_EDGE:
        return True
    # Rows as short as edges must make a square, perhaps under a header of numbers.
    if width < 2 or len(rows) not in (width, width + 1):
        return False
    if len(rows) > width and 0 < len(numbers[0]) < len(lines[0].filled):
        return False  # the extra row has a name too, so it is no header
    has_row_names = all(line.filled and not is_value(line.filled[0]) for line in lines[-width:])
    return has_row_names or not _could_be_edges(rows)


def _could_be_edges(rows: list[list[str]]) -> bool:
    """Whether rows of two or three numbers are distinct edges, and no symmetric matrix of three."""
    pairs = {frozenset(row[:2]) for row in rows if all(end.isdigit() for end in row[:2])}
    are_distinct = len(pairs) == len(rows) and all(len(pair) == 2 for pair in pairs)
    has_zero_weight = any(not weight.strip("0.,") for row in rows for weight in row[2:])
    is_symmetric = len(rows) > 2 and rows == list(map(list, zip(*rows, strict=False)))
    return are_distinct and not (has_zero_weight or is_symmetric)


def _as_text(rows: Sequence[Sequence[Any]]) -> str:
    """Rows as lines with tabs, so that there is one grammar for all edge lists."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [" ".join(spelled(cell).split()) for cell in row] for row in rows
    )
    return text.getvalue()
