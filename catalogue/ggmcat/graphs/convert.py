"""Anything that stands for a graph, as a `Graph`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from ggmcat.graphs.graph import Graph, checked_order
from ggmcat.graphs.parse import loop_error, parse_graph, parse_many
from ggmcat.graphs.reading import Reading
from ggmcat.runtime.errors import GgmcatError

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import ArrayLike

GraphLike: TypeAlias = "Graph | str | nx.Graph | ArrayLike"

TOLERANCE = 1e-8
"""Inverting a covariance leaves rounding: smaller partial correlations are no edges."""

_STACK = 1000  # matrices at a time, which stay in the processor's cache


def as_graph(source: GraphLike, tolerance: float = TOLERANCE) -> Graph:
    """From a string, a networkx graph, or an adjacency or precision matrix.

    >>> as_graph("a-b,b-c,d").edges
    [(0, 1), (1, 2)]
    """
    return source if isinstance(source, Graph) else read_graph(source, tolerance).graphs()[0]


def read_graph(source: Any, tolerance: float = TOLERANCE) -> Reading:
    """`as_graph`, with what the input was taken for."""
    if isinstance(source, str):
        return parse_graph(source)
    if isinstance(source, Graph):
        return Reading.of(source, "a graph")
    if hasattr(source, "is_directed"):
        return _from_networkx(source)
    if hasattr(source, "columns"):
        return _read_stack([_aligned(source).to_numpy()], tolerance, list(source.columns))[0]
    return _read_stack([source.toarray() if hasattr(source, "toarray") else source], tolerance)[0]


def read_graphs(sources: Any, tolerance: float = TOLERANCE) -> list[Reading]:
    """`read_graph` for each of many. Strings, and arrays of one shape, are read together."""
    if isinstance(sources, str | Graph) or hasattr(sources, "is_directed"):
        raise GgmcatError("That is one graph; put it in a list.")
    if getattr(sources, "ndim", 0) != 3:
        sources = list(sources)
        kinds = {kind.__name__ for kind in set(map(type, sources))}
        if kinds == {"str"}:
            return parse_many(sources, parse_graph)
        if kinds != {"ndarray"} or len({array.shape for array in sources}) > 1:
            return list(_in_runs(read_graph(source, tolerance) for source in sources))
    stacks = (sources[k : k + _STACK] for k in range(0, len(sources), _STACK))
    return [reading for stack in stacks for reading in _read_stack(stack, tolerance)]


def _read_stack(stack: Any, tolerance: float, labels: list[Any] | None = None) -> list[Reading]:
    from ggmcat.graphs.matrices import read_matrices  # numpy, which a lookup can do without

    return list(read_matrices(stack, tolerance, labels))


def _aligned(frame: Any) -> Any:
    """A data frame with its rows in the order of its columns, if they have the same names."""
    rows = list(getattr(frame, "index", ()))
    same = len(rows) == len(set(rows)) and set(rows) == set(frame.columns)
    return frame.loc[list(frame.columns)] if same else frame


def _from_networkx(graph: nx.Graph) -> Reading:
    if graph.is_directed():
        raise GgmcatError("The graph is directed; pass graph.to_undirected().")
    neighbours = dict(graph.adjacency())
    order = checked_order(len(neighbours))
    bit, labels = _bits_by_number(order), None
    if neighbours.keys() != bit.keys():
        labels = tuple(neighbours)
        bit = dict(zip(labels, bit.values(), strict=True))
    code, bit_of = 0, bit.__getitem__
    for earlier, name in enumerate(bit):
        if name in (adjacent := neighbours[name]):
            raise loop_error(name)
        code = code << earlier | sum(map(bit_of, adjacent)) >> order - earlier
    return Reading(order, [code], "a networkx graph", labels)


@lru_cache(64)
def _bits_by_number(order: int) -> dict[Any, int]:
    """The first vertex is the highest bit, as in a code."""
    return {vertex: 1 << order - 1 - vertex for vertex in range(order)}


def _in_runs(readings: Iterable[Reading]) -> Iterator[Reading]:
    """Join neighbours that differ only in their edges."""
    for (order, form, labels, texts), run in groupby(
        readings, attrgetter("order", "form", "labels", "texts")
    ):
        codes = [code for reading in run for code in reading.codes]
        yield Reading(order, codes, form, labels, texts and [texts[0]] * len(codes))
