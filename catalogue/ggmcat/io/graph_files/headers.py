"""The header of an edge list, which says in which two columns the edges' ends are."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ggmcat.io.graph_files.lines import Line, is_number

FIELD_BREAK = re.compile(r"[\s,;|]+")

_NOUN = r"(?:node|vertex|var|variable|name|gene|protein|item|id|label)"
# What the two columns are called. The groups, such as the `_id` of `source_id`, must be alike.
_FIRST_END = re.compile(
    rf"({_NOUN}[ _.]?)?(from|source|src|head|ego|row)([ _.]?{_NOUN}+)?|({_NOUN}[ _.]?)([1a])()"
)
_SECOND_END = {"from": "to", "source": "target", "src": "dst", "head": "tail", "ego": "alter"}
_SECOND_END |= {"row": "col", "1": "2", "a": "b"}
_OUR_WEIGHTS = ("partial_correlation", "probability")  # beside a and b, as ggmcat prints edges
_MOST_TITLES = 10


class Header(NamedTuple):
    place: int
    """How many lines of titles stand above it."""
    columns: list[str]
    ends: tuple[int, int]


def named_ends(lines: Sequence[Line]) -> Header | None:
    """A header such as `from,to` or `node1,node2`, unless it could be an edge or follow one."""
    for place, line in enumerate(lines[: _MOST_TITLES + 1]):
        # A header that was typed in may have its own separator.
        fields = FIELD_BREAK.split(line.fields[0]) if len(line.fields) == 1 else line.fields
        columns = [field.lower() for field in fields]
        for ends in _pairs_of_ends(columns):
            if not _could_be_data([fields[end] for end in ends], columns, lines, place):
                return Header(place, columns, ends)
    return None


def _pairs_of_ends(columns: list[str]) -> Iterator[tuple[int, int]]:
    for first, name in enumerate(columns):
        if name == "a" and columns[first + 1 : first + 3] in (["b", w] for w in _OUR_WEIGHTS):
            yield first, first + 1
        elif match := _FIRST_END.fullmatch(name):
            before, word, after = (
                part or "" for part in match.groups()[3 if match[5] else 0 :][:3]
            )
            if (other := before + _SECOND_END[word] + after) in columns:
                yield min(first, columns.index(other)), max(first, columns.index(other))


def _could_be_data(ends: list[str], columns: list[str], lines: Sequence[Line], place: int) -> bool:
    if ends == ["a", "b"]:
        return False
    below = {field for line in lines[place + 1 :] for field in line.fields}
    if place and (
        not below
        or any(
            below.intersection(line.filled[:2])
            for line in lines[:place]
            if len(line.filled) == 2 and not any(map(is_number, line.filled))
        )
    ):
        return True  # the lines above are edges, not titles
    if ends[0][-1] in "12aAbB" and ends[0][:-1] == ends[1][:-1]:
        # var1 and var2 are vertices if there is a var3, or if either comes again.
        series = re.compile(re.escape(ends[0][:-1]) + r"(\d+|[a-z])", re.IGNORECASE)
        others = below.union(columns) - ({end.lower() for end in ends} - below)
        return any(map(series.fullmatch, others))
    return below.issuperset(ends)


def heads_numbers(first: Line, rest: Sequence[Line]) -> bool:
    """Whether a first line of any words is a header, by the way that it differs from the rest."""
    if not rest:
        return False
    width = max(len(line.fields) for line in rest)
    if len(first.fields) > 2 and not first.fields[0]:
        return True  # the empty corner above the row names of R or pandas
    if first.fields == ["0", "1"]:  # pandas' own names for two columns
        return not any(is_number(field) for line in rest for field in line.fields)
    columns = [
        [field for line in rest for field in line.fields[k : k + 1] if field] for k in range(width)
    ]
    is_numeric = [bool(column) and all(map(is_number, column)) for column in columns]
    if any(map(is_number, first.fields)) or len(first.filled) < 2:
        return False
    # The two ends may be a mix of words and numbers, but a further column may not.
    return (
        all(is_numeric[:2])
        or any(is_numeric[2 : len(first.filled)])
        or (len(first.filled) == width - 1 > 1 and counts_rows(columns[0]))
    )


def counts_rows(column: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …"""
    start = int(column[:1] == ["1"])
    return all(field == str(number) for number, field in enumerate(column, start))
