"""The header of an edge list, and the row names that R and pandas write beside its edges."""

import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from ggmcat.io.graph_files.errors import LineError
from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.numbers import Cell, is_number, is_word, spelled
from ggmcat.runtime.errors import GgmcatError

FIT_HEADINGS = ["a", "b", "partial_correlation"]

_MOST_TITLES = 10
_NOUN = r"(?:node|vertex|var|variable|name|gene|protein|item|id|label)"
# Headings such as from, source_id or node1. That of the second end differs in the middle group.
_FIRST_ENDS = (
    re.compile(rf"((?:{_NOUN}[ _.]?)?)(from|source|src|head|ego|row)((?:[ _.]?{_NOUN})*)"),
    re.compile(rf"({_NOUN}[ _.]?|[vx])([1a])()"),
)
_SECOND_END = {
    "from": "to",
    "source": "target",
    "src": "dst",
    "head": "tail",
    "ego": "alter",
    "row": "col",
    "1": "2",
    "a": "b",
}


class Header(NamedTuple):
    row: int
    headings: list[str]
    """In lower case."""
    ends: tuple[int, int] | None = None
    """The columns of the edges' ends, if the headings name them."""


def header_with_ends(rows: Rows, known: Collection[str]) -> Header | None:
    """A row such as `from,to` or `node1,node2` near the top, unless those words are vertices."""
    for number, row in islice(rows.items(), _MOST_TITLES + 1):
        cells = list(map(spelled, row))
        if len(cells) == 1:  # a header that was typed in may have its own separator
            cells = re.split(r"[\s,;|]+", cells[0])
        headings = [cell.lower().removeprefix("#") for cell in cells]
        if ends := columns_of_ends(headings):
            below = [other for k, other in rows.items() if k > number and other != row]
            if not _are_vertices(cells, ends, below, known):
                return Header(number, headings, ends)
    return None


def _are_vertices(
    cells: list[str], ends: tuple[int, int], below: list[list[Cell]], known: Collection[str]
) -> bool:
    """V1 and V2 are vertices beside V3, and `source` and `target` are if both come again."""
    a, b = (cells[k] for k in ends)
    beside = [cell for k, cell in enumerate(cells) if k not in ends]
    is_sibling = re.compile(rf"(?i){re.escape(a[:-1])}(\d+|[a-z])").fullmatch
    is_series = a[:-1] == b[:-1] != ""
    if (is_series and any(map(is_sibling, beside))) or (
        not cells[0] and {a, b} <= {row[0] for row in below}
    ):
        return True  # they head the columns of a matrix
    if not cells[0] or any(map(is_word, beside)):
        return False  # they stand beside the corner above row names, or another heading
    others = set(known).union(*below)
    return {a, b} <= others or (is_series and any(map(is_sibling, map(str, others))))


def columns_of_ends(headings: list[str]) -> tuple[int, int] | None:
    for first, heading in enumerate(headings):
        if headings[first : first + 3] == FIT_HEADINGS:
            return first, first + 1
        if headings[first : first + 3] == ["a", "b", "probability"]:
            raise GgmcatError(
                "It lists every pair with its probability, which is no one graph. Keep the rows "
                "that are edges, under the header from,to."
            )
        for match in filter(None, (pattern.fullmatch(heading) for pattern in _FIRST_ENDS)):
            if (other := match[1] + _SECOND_END[match[2]] + match[3]) in headings:
                return min(first, headings.index(other)), max(first, headings.index(other))
    return None


def cannot_be_an_edge(rows: Rows, known: Collection[str]) -> bool:
    """Whether the first row must be a header, although it does not name the ends."""
    first, *rest = rows.values()
    if not rest or len(first) < 2:
        return False

    def holds_numbers(*columns: int) -> bool:
        cells = [row[k] for row in rest for k in columns if k < len(row) and row[k] != ""]
        return bool(cells) and all(map(is_number, cells))

    are_words, is_shifted = all(map(is_word, first)), all(len(r) == len(first) + 1 for r in rest)
    if first[0] == "" or (are_words and is_shifted and holds_numbers(0)):
        return True  # it stands above row names
    if any(cell in known for cell in first):
        return False
    if known and all(cell in known for row in rest for cell in row[:2] if cell != ""):
        return True
    if list(map(spelled, first)) == [str(k) for k in range(len(first))]:  # pandas' own headings
        return all(is_word(cell) for row in rest for cell in row[:2] if cell != "")
    return are_words and (holds_numbers(0, 1) or any(map(holds_numbers, range(2, len(first)))))


def has_row_names(rows: Rows, header: Header | None, is_quoted: bool) -> bool:
    """Whether the first column, which has no heading, names the rows and holds no vertices."""
    if header and not header.ends and not header.headings[0]:
        return True
    # R's write.table gives its row names no heading, so the rows are longer than the header.
    is_shifted = header and all(len(row) > len(header.headings) for row in rows.values())
    if header and not is_shifted and (header.ends or header.headings[2:] == ["weight"]):
        return False
    if not rows or any(len(row) < 3 for row in rows.values()):
        return False
    firsts, seconds, thirds = ([spelled(row[k]) for row in rows.values()] for k in range(3))
    if len(set(firsts)) < len(rows) or not all(map(str.isdigit, firsts)):
        return False
    if is_shifted and is_quoted:
        return True
    if all(map(is_word, seconds)) and any(map(is_word, thirds)):
        return True
    if not all(map(str.isdigit, thirds)):
        return False
    if any(map(str.__eq__, firsts, seconds)):  # as the ends of an edge, they would be a loop
        return True
    if set(thirds) == {"1"}:  # the weights of an unweighted graph
        return False
    raise LineError(
        min(rows),
        "the first column could number the rows, or hold vertices. Put a header such as "
        "id,from,to or from,to,weight above the columns. Lists of each vertex's neighbours need "
        "the ending .adjlist.",
    )
