"""Edge lists that fit the grammar but may well mean something else. Each is refused by its line."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import chain, pairwise
from typing import NamedTuple

from ggmcat.graphs.forms.interpretation import loop_error
from ggmcat.graphs.forms.parse import require_no_stray_edge
from ggmcat.io.graph_files.lines import Line, LineError
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

ADD_A_HEADER = "put the header from,to above the edges"

_MISSING = re.compile(r"NA|NaN|nan|<NA>|None|(?i:#?n/a|null)|[-.?*]")
_PUNCTUATION = re.compile(r"""[][(){}<>=;"?~^`\\]|^[*@']|[:,]$""")
_UNIT = re.compile(r"(?<=.)(\([^()]*\)|\[[^][]*])")  # as in "height (cm)"
_GRAPH_NAME = re.compile(r"[kK]\d+(,\d+)+|[A-Za-z]\d+")
_SYMBOL = re.compile(r"[^\W\d]?\d*")  # such as a, x12 or 7
_NOTE = re.compile(r"(?i)(grand )?(total|sum|count)s?|.*(: |=).*|.*\S \S.*[.:]")


class Walk(NamedTuple):
    """An edge, a path such as a-b-c, or a lone vertex; and the line that it is on."""

    line: Line
    names: list[str]


def refuse_other_formats(walks: list[Walk], known: Collection[str], is_dashed: bool) -> None:
    """With no header to vouch for them, names must look like names and lines like edges."""
    for name, line in _first_uses(walks, known).items():
        if _PUNCTUATION.search(_UNIT.sub("", name)):
            raise LineError(
                line.number,
                f"{quoted(line.text)} is not an edge, nor in a format that ggmcat reads. If "
                f"{quoted(name)} is a vertex, {ADD_A_HEADER}.",
            )
    if not any(len(walk.names) > 1 for walk in walks):
        raise GgmcatError(f"No line is an edge. If each is an isolated vertex, {ADD_A_HEADER}.")
    if is_dashed:
        return
    if all(_GRAPH_NAME.fullmatch(walk.line.text) for walk in walks):
        raise GgmcatError(
            "The lines could be names of graphs or edges. Give names as arguments, or "
            f"{ADD_A_HEADER}."
        )
    long = next((line for line, _ in walks if any(line.fields[2:])), None)
    if long and _could_list_neighbours(walks):
        raise LineError(
            long.number,
            f"{quoted(long.text)} could be a weighted edge or a list of neighbours. Put the "
            "header from,to,weight above edges, or give lists of neighbours the ending .adjlist.",
        )


def _could_list_neighbours(walks: list[Walk]) -> bool:
    """Whether each line begins with a vertex of its own, and holds nothing but vertices."""
    if len({walk.line.fields[0] for walk in walks}) < len(walks):
        return False
    vertices = _vertices(walks)
    return all(len(vertices.intersection(line.filled)) == len(line.filled) for line, _ in walks)


def refuse_a_heading(walks: list[Walk], known: Collection[str], is_dashed: bool) -> None:
    """Words on the first line that the rest of the graph never mentions may be no vertices."""
    line, last = walks[0].line, walks[-1].line
    uses = Counter(chain.from_iterable(walk.names for walk in walks))
    first = [walk.names for walk in walks if walk.line is line]
    is_weighted = len(line.filled) == len(last.filled) > 2
    # In a matching no name comes again, so only symbols are sure to be no heading.
    is_matching = all(count == 1 and _SYMBOL.fullmatch(name) for name, count in uses.items())
    is_like_the_rest = is_dashed or is_weighted or is_matching
    if line is last or (is_like_the_rest and any(len(walk) > 1 for walk in first)):
        return
    names = [name for walk in first for name in walk]
    if all(uses[name] == 1 and not name.isdigit() and name not in known for name in names):
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be a heading or part of the graph. Start a heading "
            f"with #; if it is not one, {'move it down' if is_dashed else ADD_A_HEADER}.",
        )


def refuse_counts(walks: list[Walk]) -> None:
    """Many programs begin with the number of vertices, and often that of edges too."""
    (line, first), *rest = walks
    counts, edges = _numbers(first), sum(len(walk.names) > 1 for walk in rest)
    if len(counts) != len(first) or "-" in line.text or edges < 2:
        return
    names = _vertices(rest)
    vertices = max([len(names), *_numbers(names)])
    if len(counts) == 1:
        could_count = counts[0] >= vertices or counts[0] == edges
    else:  # each edge may be listed in both directions
        could_count = any(
            p >= vertices and (edges == m or (edges == 2 * m and _distinct_edges(rest) == m))
            for p, m in (counts, counts[::-1])
        )
    if could_count:
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be counts of vertices and edges, or part of the graph. "
            f"Delete counts, and give each isolated vertex a line; or {ADD_A_HEADER}.",
        )


def refuse_doubtful_names(walks: list[Walk], known: Collection[str]) -> None:
    """Loops, marks for a missing end, notes, and two spellings of one name."""
    for line, names in walks:
        for a, b in pairwise(names):
            if a == b:
                raise LineError(line.number, loop_error(a))
    joined = _vertices([walk for walk in walks if len(walk.names) > 1])
    most_words = max((len(name.split()) for name in joined), default=1)
    spellings: dict[str, str] = {}
    for name, line in _first_uses(walks, known).items():
        # Two spellings of one word would split a vertex. Symbols such as x and X may differ.
        word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        word = word.zfill(20) if word.isdigit() else word  # so that 01 is 1
        if f'"{name}"' not in line.text and _MISSING.fullmatch(name):
            fault = (
                f"{name} could be a missing end or a vertex. Leave the cell empty, or put quotes "
                "around the name."
            )
        elif (
            name not in joined
            and line.text[0] != '"'
            and (_NOTE.fullmatch(name) or len(name.split()) > most_words + 2)
        ):
            fault = (
                f"{quoted(name)} would be an isolated vertex, but looks like a note. Start a note "
                "with #, or put quotes around a vertex."
            )
        elif len(word) > 2 and spellings.setdefault(word, name) != name:
            fault = (
                f"{quoted(spellings[word])} and {quoted(name)} may be one vertex; spell them "
                "alike, or make them differ in more than letter case or zeros."
            )
        else:
            continue
        raise LineError(line.number, fault)
    require_no_stray_edge([names for _, names in walks if names[1:] or names[0] not in known])


def _first_uses(walks: list[Walk], known: Collection[str]) -> dict[str, Line]:
    """The line on which each name first stands, unless it is known to be a vertex."""
    uses: dict[str, Line] = {}
    for line, names in walks:
        for name in names:
            uses.setdefault(name, line)
    return {name: line for name, line in uses.items() if name not in known}


def _vertices(walks: list[Walk]) -> set[str]:
    return {name for walk in walks for name in walk.names}


def _distinct_edges(walks: list[Walk]) -> int:
    return len({frozenset(walk.names) for walk in walks if len(walk.names) > 1})


def _numbers(names: Collection[str]) -> list[int]:
    return [int(name) for name in names if name.isdecimal() and len(name) < 10]
