"""Graphs by name. The number in a family's name counts all its vertices, except in a hypercube."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import prod

from ggmcat.graphs.codes import MAX_VERTICES, checked_order, code_of_edges, code_of_rows
from ggmcat.graphs.graph6 import pair_count
from ggmcat.runtime.errors import GgmcatError

# Each graph is written as walks, in which a digit is a vertex: "012 13" has edges 01, 12 and 13.
WELL_KNOWN = {
    "triangle": "0120",
    "claw": "102 03",
    "paw": "01203",
    "diamond": "012302",
    "banner": "012304",
    "bull": "30120 14",
    "butterfly": "0120340",
    "cricket": "30120 04",
    "dart": "0123024",
    "fork": "1023 04",
    "gem": "012340 203",
    "house": "0123402",
    "kite": "012302 14",
    "domino": "01234503",
    "net": "30120 14 25",
    "octahedron": "0123450 0240 1351",
    "prism": "0120 3453 03 14 25",
    "sun": "0123450 0240",
    "utility": "0123450 03 14 25",
    "moser": "0123 02 13 0456 05 46 36",
    "cube": "01230 45674 04 15 26 37",
    "wagner": "012345670 04 15 26 37",
    "double-banana": "1231 014 024 034 5675 054 064 074",
    "paley9": "0120 3453 6786 0360 1471 2582",
    "petersen": "012340 579685 05 16 27 38 49",
    "grotzsch": "012340 5a6 7a8 9a 154 062 173 284 390",
}
_SPELLINGS = {name.replace("-", ""): name for name in WELL_KNOWN} | {
    "groetzsch": "grotzsch",
    "moserspindle": "moser",
}

Named = tuple[int, int]
"""A graph's order and its code."""


def _of_walks(walks: Sequence[Sequence[int]]) -> Named:
    order = max(map(max, walks)) + 1
    return order, code_of_edges(order, (edge for walk in walks for edge in pairwise(walk)))


def _wheel(order: int) -> Named:
    return _of_walks([[*range(1, order), 1], *([0, vertex] for vertex in range(1, order))])


def _multipartite(sizes: Sequence[int]) -> Named:
    order, rows = checked_order(sum(sizes)), list[int]()
    for size in sizes:
        rows += [(1 << len(rows)) - 1] * size
    return order, code_of_rows(rows)


def _grid(sides: Sequence[int]) -> Named:
    """The cells of a box, numbered with the last side running fastest, and joined across faces."""
    order = checked_order(prod(sides))
    steps = [(prod(sides[axis + 1 :]), side) for axis, side in enumerate(sides)]
    edges = [(v - step, v) for step, side in steps for v in range(order) if v // step % side]
    return order, code_of_edges(order, edges)


def _hypercube(dimension: int) -> Named:
    if dimension >= MAX_VERTICES.bit_length():
        raise GgmcatError(
            f"Q{dimension} has 2^{dimension} vertices; the limit is {MAX_VERTICES:,}."
        )
    return _grid([2] * dimension)


# The letter, the word, the fewest vertices and the maker, in the order that the catalogue prefers.
_FAMILIES: list[tuple[str, str, int, Callable[[int], Named]]] = [
    ("K", "complete", 1, lambda order: _multipartite([1] * order)),
    ("E", "empty", 1, lambda order: (order, 0)),
    ("C", "cycle", 3, lambda order: _of_walks([[*range(order), 0]])),
    ("P", "path", 1, lambda order: _grid([order])),
    ("W", "wheel", 4, _wheel),
    ("S", "star", 2, lambda order: _multipartite([1, order - 1])),
]
_NUMBERED = re.compile(r"([a-z]+)([0-9]{1,18}(?:[,x][0-9]{1,18})*)")
# What does not change a name: accents, and a dash or a space between two words.
_NOT_SPELLING = re.compile(r"(?<=[a-z]{3})[-_ ](?=[a-z]{5})|[\u0300-\u036f]")
_SUBSCRIPT = re.compile(r"(?<=[a-z])(?:_?\{([0-9, x]+)\}|_([0-9,x]+))")  # K_4 and K_{3,3}
# Authors agree on the sizes of these three, but not on those of a 4-path, 4-star or 4-wheel.
_NUMBER_FIRST = re.compile(r"([0-9]+)-(cycle|clique|cube)")
_LETTERS = {"cycle": "c", "clique": "k", "cube": "q"}
# The graphs whose edges are all alike, so that it does not matter which one is removed.
_MINUS_AN_EDGE = re.compile(r"(c[0-9]+|k[0-9]+(?:,[0-9]+)?) ?[-−–] ?e")
_GRAPH_WORD = re.compile(
    r"graph|co|anti|complement|complete|clique|cycle|hole|antihole|path|star|wheel|fan|pan|grid|"
    r"ladder|hypercube|bipartite|regular"
)
_FAMILY_MEMBER = re.compile(r"\d*(([cpwsq]|cycle|path|wheel|star|complete)\d+|(k|grid)\d[\d,x]*)")


def named_graph(name: str) -> Named | None:
    """The graph of this name, in any letter case, or None if it is no name.

    >>> named_graph("w6")[0], named_graph("Grötzsch")[0], named_graph("Dhc")
    (6, 11, None)
    >>> named_graph("4-cycle") == named_graph("C_4")
    True
    """
    name = _without_subscripts(name.lower())
    if name.startswith("co-"):
        found = _plain_graph(name[3:])
        return (found[0], found[1] ^ (1 << pair_count(found[0])) - 1) if found else None
    if (match := _MINUS_AN_EDGE.fullmatch(name)) and (found := _plain_graph(match[1])):
        order, code = found
        return (order, code & code - 1) if code else None  # without its last edge
    if match := _NUMBER_FIRST.fullmatch(name):
        name = _LETTERS[match[2]] + match[1]
    return _plain_graph(name)


def resembles_a_name(text: str) -> bool:
    """Whether text with dashes may be meant as a graph's name, as `K5-P3` and `5-wheel` are.

    >>> list(map(resembles_a_name, ["K3,3-2e", "4-pan", "age-income", "q1-q2", "C4-x,x-y"]))
    [True, True, False, False, False]
    """
    parts = [part.strip() for part in _without_subscripts(text.lower()).split("-")]
    if not all(parts) or any("," in part and not _FAMILY_MEMBER.fullmatch(part) for part in parts):
        return False  # only an edge list has two dashes in a row, or a comma between items
    stems = {part.rstrip("0123456789") for part in parts}
    if len(stems) == 1 and stems != {"k"}:
        return False  # variables are often numbered q1, q2, …
    return bool(
        parts[0] in _SPELLINGS
        or _FAMILY_MEMBER.fullmatch(parts[0])
        or any(map(_GRAPH_WORD.fullmatch, parts))
        or re.fullmatch(r"\d+-[A-Za-z]{3,}", text)
    )


def _without_subscripts(name: str) -> str:
    return _SUBSCRIPT.sub(lambda match: (match[1] or match[2]).replace(" ", ""), name)


def _plain_graph(name: str) -> Named | None:
    """A well-known graph, or a member of a family."""
    if known := _SPELLINGS.get(_NOT_SPELLING.sub("", unicodedata.normalize("NFD", name))):
        return _of_walks([[int(digit, 36) for digit in walk] for walk in WELL_KNOWN[known].split()])
    if not (match := _NUMBERED.fullmatch(name)):
        return None
    family, numbers = match.groups()
    if family == "grid" and re.fullmatch(r"\d+(x\d+){1,20}", numbers):
        return _grid(list(map(int, numbers.split("x"))))
    if family == "k" and re.fullmatch(r"[1-9]\d*(,[1-9]\d*)+", numbers):
        return _multipartite(list(map(int, numbers.split(","))))
    if family in ("q", "hypercube") and numbers.isdigit():
        return _hypercube(int(numbers))
    for letter, word, fewest, make in _FAMILIES:
        if family in (letter.lower(), word) and numbers.isdigit():
            if checked_order(int(numbers)) < fewest:
                raise GgmcatError(f"{name.upper()}: a {word} has at least {fewest} vertices.")
            return make(int(numbers))
    return None


def named_graphs(order: int) -> Iterator[tuple[str, int]]:
    """The name and code of each named graph on `order` vertices. Preferred names come first."""
    names = [f"{letter}{order}" for letter, _, fewest, _ in _FAMILIES[:-1] if order >= fewest]
    names += ["K" + ",".join(map(str, sizes)) for sizes in _partitions(order) if len(sizes) > 1]
    names += [*WELL_KNOWN, f"Q{order.bit_length() - 1}"]
    sides = range(2, order)
    names += [f"grid{a}x{order // a}" for a in sides if a * a <= order]
    names += [
        f"grid{a}x{b}x{order // a // b}" for a in sides for b in sides if a <= b <= order // a // b
    ]
    for name in names:
        if (found := named_graph(name)) and found[0] == order:
            yield name, found[1]


def _partitions(total: int, smallest: int = 1) -> Iterator[list[int]]:
    yield [total]
    for first in range(smallest, total // 2 + 1):
        yield from ([first, *rest] for rest in _partitions(total - first, first))
