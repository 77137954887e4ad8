"""Graphs by name. The number in a family's name always counts all of its vertices."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.graph import Graph, checked_order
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
    "paley9": "0120 3453 6786 0360 1471 2582",
    "petersen": "012340 579685 05 16 27 38 49",
}


def _cycle(order: int) -> Graph:
    return Graph.from_edges(order, pairwise([*range(order), 0]))


def _wheel(order: int) -> Graph:
    spokes = [(0, vertex) for vertex in range(1, order)]
    return Graph.from_edges(order, [*spokes, *pairwise([*range(1, order), 1])])


def _multipartite(sizes: Iterable[int]) -> Graph:
    rows: list[int] = []
    for size in sizes:
        rows += [(1 << len(rows)) - 1] * size
    return Graph.from_rows(rows)


def _grid(height: int, width: int) -> Graph:
    order = checked_order(height * width)
    across = [(cell - 1, cell) for cell in range(order) if cell % width]
    return Graph.from_edges(order, across + [(cell - width, cell) for cell in range(width, order)])


# The letter, the word, the fewest vertices and the maker, in the order that the catalogue prefers.
_FAMILIES: list[tuple[str, str, int, Callable[[int], Graph]]] = [
    ("K", "complete", 1, lambda order: Graph(order, 0).complement()),
    ("E", "empty", 1, lambda order: Graph(order, 0)),
    ("C", "cycle", 3, _cycle),
    ("P", "path", 1, lambda order: _grid(1, order)),
    ("W", "wheel", 4, _wheel),
    ("S", "star", 2, lambda order: _multipartite([1, order - 1])),
]
_NUMBERED = re.compile(r"([a-z]+)([0-9]{1,18}(?:[,x][0-9]{1,18})*)")


def named_graph(name: str) -> Graph | None:
    """The graph of this name, in any letter case, or None if it is no name.

    >>> named_graph("w6").order, named_graph("K3,3").size, named_graph("Dhc")
    (6, 9, None)
    """
    name = name.lower()
    if name in WELL_KNOWN:
        walks = [list(map(int, walk)) for walk in WELL_KNOWN[name].split()]
        edges = [edge for walk in walks for edge in pairwise(walk)]
        return Graph.from_edges(max(map(max, walks)) + 1, edges)
    if not (match := _NUMBERED.fullmatch(name)):
        return None
    family, numbers = match.groups()
    if family == "grid" and re.fullmatch(r"\d+x\d+", numbers):
        return _grid(*map(int, numbers.split("x")))
    if family == "k" and re.fullmatch(r"[1-9]\d*(,[1-9]\d*)+", numbers):
        sizes = list(map(int, numbers.split(",")))
        checked_order(sum(sizes))
        return _multipartite(sizes)
    for letter, word, fewest, make in _FAMILIES:
        if family in (letter.lower(), word) and numbers.isdigit():
            if checked_order(int(numbers)) < fewest:
                raise GgmcatError(f"{name.upper()}: a {word} has at least {fewest} vertices.")
            return make(int(numbers))
    return None


@cache
def names_by_code(order: int) -> dict[int, str]:
    """The preferred name of each named class on this many vertices, by its canonical code."""
    names = [f"{letter}{order}" for letter, _, fewest, _ in _FAMILIES[:-1] if order >= fewest]
    names += ["K" + ",".join(map(str, sizes)) for sizes in _partitions(order) if len(sizes) > 1]
    names += [*WELL_KNOWN, *(f"grid{k}x{order // k}" for k in range(2, order) if k * k <= order)]
    graphs = ((name, named_graph(name)) for name in reversed(names))
    return {canonical(graph).code: name for name, graph in graphs if graph and graph.order == order}


def _partitions(total: int, smallest: int = 1) -> Iterator[list[int]]:
    yield [total]
    for first in range(smallest, total // 2 + 1):
        yield from ([first, *rest] for rest in _partitions(total - first, first))
