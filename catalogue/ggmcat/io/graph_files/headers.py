"""The header of an edge list, and the row names that R and pandas write beside its edges."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ggmcat.io.graph_files.errors import ADD_A_HEADER, LineError
from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.numbers import Cell, is_number, is_word, spelled
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

FIT_HEADINGS = ["a", "b", "partial_correlation"]

_ENDS = (["from", "to"], ["source", "target"], ["row", "col"], FIT_HEADINGS)
_AFFIX = re.compile(r"^#|[ _.]?(node|id|name)")  # as in source_id or FromNodeId
# Such as V1,V2 from R and 0,1 from pandas.
_NUMBERED_ENDS = re.compile(r"((?:v|x|var|variable|node|vertex)[ _.]?)1,\1[2]|0,1")


class Header(NamedTuple):
    row: int
    headings: list[str]
    """In lower case."""
    ends: list[int] | None = None
    """The columns of the edges' ends, if the headings name them."""


def without_row_names(rows: Rows, text: str) -> Rows | None:
    """The rows less their names, if the first row is a header that has no cell for those."""
    top, *body = rows.values()
    # R's write.table leaves the cell out. Its quotes tell that from `from,to` above weighted edges.
    is_short = all(len(row) == len(top) + 1 and spelled(row[0]).isdigit() for row in body)
    if body and (top[0] == "" or (is_short and text.lstrip().startswith('"'))):
        return {k: row if row is top and top[0] != "" else row[1:] for k, row in rows.items()}
    return None


def named_header(rows: Rows) -> Header | None:
    """A first row such as `from,to`, which may have titles of one cell above it."""
    for number, row in rows.items():
        cells = [spelled(cell).lower() for cell in row]
        if len(cells) == 1:  # a header that was typed in may have its own separator
            cells = re.split(r"[\s,;|]+", cells[0])
        if cells[:3] == ["a", "b", "probability"]:
            raise GgmcatError(
                "It lists every pair with its probability, which is no one graph. Keep the rows "
                "that are edges, under the header from,to."
            )
        headings = [_AFFIX.sub("", cell) for cell in cells]
        for ends in (ends for ends in _ENDS if set(ends) <= set(headings)):
            return Header(number, cells, sorted(map(headings.index, ends[:2])))
        if len(row) - row.count("") > 1:
            break
    return None


def begins_with_header(rows: Rows, known: Collection[str]) -> bool:
    """Whether the first row is a header, although not one like `from,to`. A doubt is an error."""
    top, *body = rows.values()
    first = list(map(spelled, top))
    if not body or len(first) < 2:
        return False
    below = {spelled(cell) for cell in {cell for row in body for cell in row[:2]}}
    is_apart = below.isdisjoint(first[:2]) and not any(name in known for name in first)
    is_doubtful = is_apart and not any(map(is_number, first[2:]))
    if numbered := _NUMBERED_ENDS.fullmatch(",".join(first[:2]).lower()):
        # V1,V2 may be an edge if other vertices are numbered in the same way.
        is_sibling = re.compile(rf"(?i){numbered[1] or ''}\d+").fullmatch
        if any(map(is_word, first[2:])) or not any(map(is_sibling, (*below, *known))):
            return True
    if all(map(str.isdecimal, first[:2])):
        is_doubtful = _could_be_counts(first, body, len(below)) or _could_be_numbered([top, *body])
        is_doubtful |= first == ["0", "1"] and is_apart and "2" not in below
        is_doubtful |= first == ["0", "1", "2"] and all("." in str(row[2:]) for row in body)
    elif numbered:
        is_doubtful = not first[2:]
    elif is_doubtful and not below.isdisjoint(known):
        return True
    if is_doubtful:
        raise doubt_about_line(min(rows))
    return False


def _could_be_counts(first: list[str], body: list[list[Cell]], vertices: int) -> bool:
    """Many programs begin with the numbers of vertices and edges, and may list each edge twice."""
    orders = (first, first[::-1]) if len(first) == 2 and len(body) > 1 else ()
    counts = [int(edges) for order, edges in orders if int(order) >= vertices]
    if len(body) in counts:
        return True
    return len(body) / 2 in counts and len(set(map(frozenset, body))) in counts


def _could_be_numbered(rows: list[list[Cell]]) -> bool:
    """Whether three whole numbers may be a row's number and two ends. Weights of 1 are not ends."""
    if len({row[0] for row in rows}) < len(rows):
        return False
    thirds = {"".join(map(spelled, row[2:])) for row in rows}
    return thirds != {"1"} and all(map(str.isdigit, thirds))


def doubt_about_line(number: int) -> LineError:
    return LineError(
        number,
        "this could be a heading, counts, a graph's name, or part of the graph. Start a title or "
        f"counts with #, or {ADD_A_HEADER} (id,from,to if the rows are numbered), or give "
        f"{option('header_row', number)} for a header and {option('header_row', 0)} for none.",
    )
