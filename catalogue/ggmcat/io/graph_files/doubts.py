"""Edge lists that fit the grammar but may well mean something else. Each is refused by its line."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import chain, takewhile

from ggmcat.graphs.forms.parse import require_no_stray_edge
from ggmcat.io.graph_files.lines import LineError
from ggmcat.io.graph_files.walks import Walks
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

ADD_A_HEADER = "put the header from,to above the edges"

_MISSING = re.compile(r"NA|NaN|nan|<NA>|None|(?i:#?n/a|null)|[-.?*]")
_PUNCTUATION = re.compile(r"""[][(){}<>=;"?~^`\\]|^[*@']|[:,]$""")
_UNIT = re.compile(r"(?<=.)(\([^()]*\)|\[[^][]*])")  # as in "height (cm)"
_GRAPH_NAME = re.compile(r"[kK]\d+(,\d+)+|[A-Za-z]\d+")
_SYMBOL = re.compile(r"[^\W\d]?\d*")  # such as a, x12 or 7
_USUAL_HEADINGS = (["u", "v"], ["i", "j"], ["x", "y"])
_NOTE = re.compile(r"(?i)^(grand )?(total|sum|count)s?$|: |=|^(?=.*\S \S).*[.:]$")


def refuse_other_formats(walks: Walks, known: Collection[str], is_dashed: bool) -> None:
    """With no header to vouch for them, names must look like names and lines like edges."""
    for name in walks.uses:
        if name not in known and _PUNCTUATION.search(_UNIT.sub("", name)):
            raise LineError(
                (line := walks.line_of(name)).number,
                f"{quoted(line.text)} is not an edge, nor in a format that ggmcat reads. If "
                f"{quoted(name)} is a vertex, {ADD_A_HEADER}.",
            )
    if not any(len(walk) > 1 for walk in walks.names):
        raise GgmcatError(f"No line is an edge. If each is an isolated vertex, {ADD_A_HEADER}.")
    if is_dashed:
        return
    if all(_GRAPH_NAME.fullmatch(line.text) for line in walks.lines):
        raise GgmcatError(
            "The lines could be names of graphs or edges. Give names as arguments, or "
            f"{ADD_A_HEADER}."
        )
    long = (line for line in walks.lines if any(line.fields[2:]))
    if _could_list_neighbours(walks) and (first := next(long, None)):
        raise LineError(
            first.number,
            f"{quoted(first.text)} could be a weighted edge or a list of neighbours. Put the "
            "header from,to,weight above edges, or give lists of neighbours the ending .adjlist.",
        )


def _could_list_neighbours(walks: Walks) -> bool:
    """Whether each line begins with a vertex of its own, and holds nothing but vertices."""
    lines, vertices = walks.lines, set(walks.uses)
    return len({tuple(line.fields[:1]) for line in lines}) == len(lines) and all(
        len(vertices.intersection(line.filled)) == len(line.filled) for line in lines
    )


def refuse_a_heading(walks: Walks, known: Collection[str], is_dashed: bool) -> None:
    """The first line may head the columns, or be a title."""
    line = walks.lines[0]
    if line is not walks.lines[-1] and (
        _has_other_words(walks, known, is_dashed) or (not is_dashed and _has_default_names(walks))
    ):
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be a heading or part of the graph. Start a heading "
            f"with #; if it is not one, {'move it down' if is_dashed else ADD_A_HEADER}.",
        )


def _has_other_words(walks: Walks, known: Collection[str], is_dashed: bool) -> bool:
    """Whether the first line has only words that the rest of the graph never mentions."""
    line, uses = walks.lines[0], walks.uses
    first = walks.names[: len(list(takewhile(line.__eq__, walks.lines)))]
    names = list(chain.from_iterable(first))
    if any(uses[name] > 1 or name.isdigit() or name in known for name in names):
        return False
    is_weighted = len(line.filled) == len(walks.lines[-1].filled) > 2
    # In a matching no name comes again, so only symbols are sure to be no heading.
    is_matching = all(count == 1 and _SYMBOL.fullmatch(name) for name, count in uses.items())
    is_like_the_rest = is_dashed or is_weighted or (is_matching and names not in _USUAL_HEADINGS)
    return not (is_like_the_rest and any(len(walk) > 1 for walk in first))


def _has_default_names(walks: Walks) -> bool:
    """Whether the first line is how R or pandas heads unnamed columns, and is an odd edge."""
    first, *rest = walks.lines
    if first.fields == ["V1", "V2"]:  # R puts quotes around its headings
        return first.text[0] == '"' and first.fields not in walks.names[1:]
    if first.fields == ["0", "1", "2"]:  # the only weight that is written as a whole number
        return all("." in "".join(line.fields[2:]) for line in rest)
    # Were 0 and 1 vertices, they would come again, or the numbering would go on.
    uses = walks.uses
    return first.fields == ["0", "1"] and (uses["0"], uses["1"], uses["2"]) == (1, 1, 0)


def refuse_counts(walks: Walks) -> None:
    """Many programs begin with the number of vertices, and often that of edges too."""
    line, (first, *rest) = walks.lines[0], walks.names
    counts, edges = _numbers(first), [walk for walk in rest if len(walk) > 1]
    if len(counts) != len(first) or "-" in line.text or len(edges) < 2:
        return
    names = [name for name, count in walks.uses.items() if count > first.count(name)]
    vertices = max([len(names), *_numbers(names)])

    def could_count_edges(count: int) -> bool:
        """Each edge may be listed in both directions."""
        is_half = len(edges) == 2 * count and len(set(map(frozenset, edges))) == count
        return len(edges) == count or is_half

    if len(counts) == 1:
        could_count = counts[0] >= vertices or counts[0] == len(edges)
    else:
        could_count = any(p >= vertices and could_count_edges(m) for p, m in (counts, counts[::-1]))
    if could_count:
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be counts of vertices and edges, or part of the graph. "
            f"Delete counts, and give each isolated vertex a line; or {ADD_A_HEADER}.",
        )


def refuse_doubtful_names(walks: Walks, known: Collection[str]) -> None:
    """Marks for a missing end, notes, and two spellings of one name."""
    lone = [walk[0] for walk in walks.names if len(walk) == 1]
    joined = set(walks.uses - Counter(lone))
    most_words = max((len(name.split()) for name in joined), default=1)
    spellings: dict[str, str] = {}
    for name in (name for name in walks.uses if name not in known):
        # Two spellings of one word would split a vertex. Symbols such as x and X may differ.
        word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        word = word.zfill(20) if word.isdigit() else word  # so that 01 is 1
        if _MISSING.fullmatch(name) and f'"{name}"' not in walks.line_of(name).text:
            fault = (
                f"{name} could be a missing end or a vertex. Leave the cell empty, or put quotes "
                "around the name."
            )
        elif (
            name not in joined
            and (_NOTE.search(name) or len(name.split()) > most_words + 2)
            and walks.line_of(name).text[0] != '"'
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
        raise LineError(walks.line_of(name).number, fault)
    require_no_stray_edge([name for name in lone if name not in known], joined)


def _numbers(names: Collection[str]) -> list[int]:
    return [int(name) for name in names if name.isdecimal() and len(name) < 10]
