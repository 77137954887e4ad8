"""What is not an edge in a table of edges: its titles, its header and its row names."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ggmcat.io.graph_files.lines import Line, LineError, is_value, is_weight

FIELD_BREAK = re.compile(r"[\s,;|]+")
FIT_HEADER, POSTERIOR_HEADER = ["a", "b", "partial_correlation"], ["a", "b", "probability"]

_NOUN = r"(?:node|vertex|var|variable|name|gene|protein|item|id|label)"
# The heading of the first end, in three parts. That of the second differs only in the middle one.
_FIRST_ENDS = (
    re.compile(rf"((?:{_NOUN}[ _.]?)?)(from|source|src|head|ego|row)((?:[ _.]?{_NOUN})*)"),
    re.compile(rf"({_NOUN}[ _.]?|[vx])([1a])()"),
)
_SECOND_END = {"from": "to", "source": "target", "src": "dst", "head": "tail", "ego": "alter"}
_SECOND_END |= {"row": "col", "1": "2", "a": "b"}
_MOST_TITLES = 10


class Header(NamedTuple):
    place: int
    """How many lines of titles stand above it."""
    columns: list[str]
    ends: tuple[int, int] | None
    """The columns of the edges' ends, if it names them."""


def named_ends(lines: Sequence[Line]) -> Header | None:
    """A header such as `from,to` or `node1,node2`, unless it could be an edge or follow one."""
    for place, line in enumerate(lines[: _MOST_TITLES + 1]):
        # A header that was typed in may have its own separator.
        fields = FIELD_BREAK.split(line.fields[0]) if len(line.fields) == 1 else line.fields
        columns = [field.lower() for field in fields]
        for first, second in _pairs_of_ends(columns):
            others = [field for k, field in enumerate(fields) if k not in (first, second)]
            later = (other.fields for other in lines[place + 1 :] if other.text != line.text)
            below = set().union(*later)
            if not _are_vertices(fields[first], fields[second], below.union(others)):
                follows_an_edge = any(_could_be_edge(line, below) for line in lines[:place])
                return None if follows_an_edge else Header(place, columns, (first, second))
    return None


def _pairs_of_ends(columns: list[str]) -> Iterator[tuple[int, int]]:
    for first, name in enumerate(columns):
        if columns[first : first + 3] in (FIT_HEADER, POSTERIOR_HEADER):
            yield first, first + 1
        for match in filter(None, (pattern.fullmatch(name) for pattern in _FIRST_ENDS)):
            if (other := match[1] + _SECOND_END[match[2]] + match[3]) in columns:
                yield min(first, columns.index(other)), max(first, columns.index(other))


def _are_vertices(first: str, second: str, others: set[str]) -> bool:
    """`source` and `target` are vertices if both come again, and `var1` is if there is a `var3`."""
    stem = first[:-1]
    if stem != second[:-1]:
        return others.issuperset([first, second])
    # V1 is a vertex beside any letter with a number, such as W3.
    sibling = rf"{re.escape(stem)}(\d+|[a-z])" if len(stem) > 1 else r"[a-z]\d+"
    return bool(stem) and any(re.fullmatch(sibling, name, re.IGNORECASE) for name in others)


def _could_be_edge(line: Line, below: set[str]) -> bool:
    """Whether a line above the header is a pair with a vertex that the lines below have too."""
    words = [field for field in line.filled if not is_value(field)]
    return len(line.filled) == 2 and (not below or not below.isdisjoint(words or line.filled))


def other_header(lines: Sequence[Line], known: Collection[str]) -> Header | None:
    """A first line of any words, if the way that it differs from the rest shows it is a header."""
    first, rest = lines[0].fields, lines[1:]
    if not rest or len(lines[0].filled) < 2 or any(name in known for name in first):
        return None

    def holds_numbers(column: int) -> bool:
        cells = [field for line in rest for field in line.fields[column : column + 1] if field]
        return bool(cells) and all(map(is_value, cells))

    if first == list(map(str, range(len(first)))):  # pandas' own names for its columns
        is_header = not any(is_value(end) for line in rest for end in line.fields[:2])
    elif not first[0]:  # the empty corner above row names
        is_header = True
    else:
        # Words stand above numbered ends, weights or R's row numbers, or above known variables.
        is_header = not any(map(is_value, first)) and (
            (holds_numbers(0) and holds_numbers(1))
            or any(map(holds_numbers, range(2, len(first))))
            or (all(len(line.fields) == len(first) + 1 for line in rest) and holds_numbers(0))
            or all(field in known for line in rest for field in line.filled[:2])
        )
    return Header(0, [field.lower() for field in first], None) if is_header else None


def without_row_names(header: Header | None, rows: list[Line]) -> list[Line]:
    """The rows without a first column of the names that R or pandas gave them."""
    if header and header.ends is None and not header.columns[0]:
        has_names = True
    elif header and any(len(row.fields) != len(header.columns) + 1 for row in rows):
        has_names = False  # R's write.table gives the row names no heading
    else:
        has_names = _begin_with_row_names(rows, is_likely=header is not None)
    return [row._replace(fields=row.fields[1:]) for row in rows] if has_names else rows


def _begin_with_row_names(rows: list[Line], is_likely: bool) -> bool:
    """Whether each row is a name and an edge, rather than an edge and a weight."""
    if not rows or any(len(row.fields) < 3 for row in rows):
        return False
    firsts, seconds, thirds = ([row.fields[column] for row in rows] for column in range(3))
    start = int(firsts[0] == "1")
    do_count = firsts == [str(start + place) for place in range(len(rows))]
    is_quoted = all(row.text.startswith('"') for row in rows)
    could_be_names = len(set(firsts)) == len(rows) and (is_quoted or all(map(str.isdigit, firsts)))
    if not (do_count or (is_likely and could_be_names)):
        return False
    if not all(map(is_weight, thirds)):
        return True
    if not all(map(str.isdigit, thirds)):
        return False
    if len(set(thirds)) == 1:  # all weights are 1, unless R has quoted row names under a header
        return is_likely and is_quoted
    if is_quoted or any(map(str.__eq__, firsts, seconds)):  # as edges, those would be loops
        return True
    raise LineError(
        rows[0].number,
        "the first column could number the rows or hold vertices. Put a header such as "
        "id,from,to or from,to,weight above the columns.",
    )
