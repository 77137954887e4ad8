"""Anything that stands for a graph, as a `Graph`. `io.graph_files` does the same for files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ggmcat.graphs import graph6
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.forms.objects import TOLERANCE, read_networks, read_object, read_stack
from ggmcat.graphs.forms.parse import parse_many
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.errors import GgmcatError

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import ArrayLike

GraphLike: TypeAlias = "Graph | str | bytes | nx.Graph | ArrayLike"

_STACK = 1000  # matrices at a time, which stay in the processor's cache


def as_graph(source: GraphLike, tolerance: float = TOLERANCE) -> Graph:
    """From a string, a networkx graph, or an adjacency or precision matrix.

    >>> as_graph("a-b,b-c,d").edges
    [(0, 1), (1, 2)]
    """
    return source if isinstance(source, Graph) else graphs_of(read_object(source, tolerance))[0]


def read_graph(source: Any, tolerance: float = TOLERANCE) -> Reading:
    """`as_graph`, with what the input was taken for."""
    if isinstance(source, Graph):
        return Reading(source.order, [source.code], "a graph", source.labels)
    return read_object(source, tolerance)


def read_graphs(
    sources: Any, tolerance: float = TOLERANCE, read_one: Callable[..., Reading] = read_graph
) -> list[Reading]:
    """`read_one` for each of many, but text, networkx graphs or like arrays are read together."""
    if isinstance(sources, str | bytes | Graph) or hasattr(sources, "is_directed"):
        raise GgmcatError("That is one graph; put it in a list.")
    if getattr(sources, "ndim", 0) != 3:
        sources = list(sources)
        kinds = set(map(type, sources))
        if kinds == {str}:
            return parse_many(sources, lambda text: read_one(text, tolerance))
        if all(hasattr(kind, "is_directed") for kind in kinds):
            return read_networks(sources)
        are_arrays = {kind.__name__ for kind in kinds} == {"ndarray"}
        if not are_arrays or len({array.shape for array in sources}) > 1:
            return [read_one(source, tolerance) for source in sources]
    stacks = (sources[k : k + _STACK] for k in range(0, len(sources), _STACK))
    return [reading for stack in stacks for reading in read_stack(stack, tolerance)]


def graphs_of(reading: Reading) -> list[Graph]:
    return [Graph(reading.order, code, reading.labels) for code in reading.codes]


def inputs_of(reading: Reading) -> Sequence[str]:
    """Each graph as it was written or, if it was not text, under the user's labels."""
    if reading.texts is not None:
        return reading.texts
    if reading.labels is None:
        return graph6.encode(reading.order, reading.codes)
    return [graph.edge_list for graph in graphs_of(reading)]
