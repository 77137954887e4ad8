"""Edge lists in files: edges written a-b, or in two columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ggmcat.graphs.graph import Graph
from ggmcat.graphs.parse import graph_of_walks, parse_walks, without_loops
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

Lines = dict[int, str]
"""The lines that hold something, by their numbers."""
Fields = dict[int, list[str]]
"""The same lines, split at their separator."""

_END = re.compile(r"from|to|source|target|src|dst|(node|vertex|var|variable|name)[_ ]?[12ab]")
_SEPARATOR = re.compile(r"[\s,;|]+")
_FITTED_EDGES = ["a", "b", "partial_correlation"]  # as `fit --format csv` prints them
_LINES_ABOVE_A_HEADER = 4


def read_edge_list(lines: Lines, rows: Fields, source: str) -> Graph:
    header = edge_header(rows)
    walks: list[tuple[int, list[str]]] = []
    dashed = header is None and _is_dashed(lines, rows, source)
    for number, row in rows.items():
        with located(source, number):
            if dashed:
                walks += [(number, walk) for walk in parse_walks(lines[number])]
            elif header is None:
                walks.append((number, _pair(row)))
            elif number > header[0]:
                if len(row) == 1 and _SEPARATOR.search(row[0]):
                    raise GgmcatError(
                        f"{quoted(row[0])} is not separated as the other lines are. If it is one "
                        "isolated vertex, end the line with their separator."
                    )
                ends = [row[column] for column in header[1] if any(row[column : column + 1])]
                walks.append((number, without_loops(ends)))
    if header is None and not dashed and all(_is_name(line) for line in lines.values()):
        raise GgmcatError(
            f"The lines of {source} could be names of graphs or edges. Give names as arguments, "
            "or put the header from,to above edges."
        )
    uses = Counter(name for _, walk in walks for name in walk)
    if header is None and len(rows) > 1:
        with located(source, walks[0][0]):
            _refuse_a_heading(
                [walk for number, walk in walks if number == walks[0][0]], uses, dashed
            )
    with located(source):
        _refuse_near_twins(uses)
        return graph_of_walks(walk for _, walk in walks)


def edge_header(rows: Fields) -> tuple[int, list[int]] | None:
    """The line of a header such as `from,to`, and the two columns that it names."""
    for number, row in list(rows.items())[: _LINES_ABOVE_A_HEADER + 1]:
        if len(row) == 1:  # a header that was typed in may have its own separator
            row = _SEPARATOR.split(row[0])
        if row[:3] == _FITTED_EDGES:
            return number, [0, 1]
        ends = [column for column, name in enumerate(row) if _END.fullmatch(name.lower())]
        others = [other for line, other in rows.items() if line != number]
        reused = [row[end] for end in ends if any(row[end] in other for other in others)]
        is_edge = len(reused) == 2 or any(name[-1].isdigit() for name in reused)
        is_series = any(name.endswith("3") for name in row)  # var1, var2, var3 head a matrix
        if len(ends) == 2 and not (is_edge or is_series):
            return number, ends
        if sum(map(bool, rows[number])) == 2:  # perhaps an edge, and a header would drop it
            break
    return None


@contextmanager
def located(source: str, line: int | None = None) -> Iterator[None]:
    """Say where an error was found."""
    try:
        yield
    except GgmcatError as fault:
        where = source if line is None else f"{source}, line {line}"
        raise GgmcatError(f"{where}: {fault}") from None


def _is_dashed(lines: Lines, rows: Fields, source: str) -> bool:
    """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
    filled = {number: [field for field in row if field] for number, row in rows.items()}
    with_dash = {number for number in filled if "-" in lines[number]}
    pairs = {number for number, row in filled.items() if len(row) == 2}
    if not with_dash or len(lines) == 1:
        return bool(with_dash)
    if with_dash <= pairs:
        if with_dash < pairs:
            return False
    elif not any(re.search("[,;\t]", lines[number]) for number in pairs - with_dash):
        return True
    raise GgmcatError(
        f"The lines of {source} could be edges written a-b, or pairs of names with dashes. "
        "Give each edge its own line, or put the header from,to above the pairs."
    )


def _is_name(line: str) -> bool:
    return bool(re.fullmatch(r"[kK]\d+(,\d+)+|[A-Za-z]\d+", line))


def _pair(row: list[str]) -> list[str]:
    if any(row[2:]) and row[2:] != ["{}"]:  # networkx writes {} for no attributes
        raise GgmcatError(
            f"{quoted(' '.join(row))} has more than the two ends of an edge. If the rest are "
            "weights, put the header from,to,weight above them."
        )
    return without_loops([name for name in row[:2] if name])


def _refuse_a_heading(first_line: list[list[str]], uses: Counter[str], dashed: bool) -> None:
    """Words on the first line that the rest of the graph never mentions may be no vertices."""
    names = [name for walk in first_line for name in walk]
    has_edge = any(len(walk) > 1 for walk in first_line)
    if has_edge and (dashed or max(uses.values()) == 1):
        return
    if all(uses[name] == 1 and not name.isdigit() for name in names):
        remedy = "move it down" if dashed else "put the header from,to above it"
        raise GgmcatError(
            f"{quoted(' '.join(names))} could be a heading or part of the graph. Start a heading "
            f"with #; if it is not one, {remedy}."
        )


def _refuse_near_twins(names: Counter[str]) -> None:
    """Two spellings of one word would split a vertex. Symbols such as x and X may differ."""
    seen: dict[str, str] = {}
    for name in names:
        word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if len(word) > 2 and seen.setdefault(word, name) != name:
            raise GgmcatError(
                f"{quoted(seen[word])} and {quoted(name)} may be one vertex; spell them alike, "
                "or make them differ in more than letter case."
            )
