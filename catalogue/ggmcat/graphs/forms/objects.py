"""Graphs from Python objects: text, networkx graphs, arrays and data frames."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ggmcat.graphs.codes import checked_order
from ggmcat.graphs.forms.interpretation import Reading, loop_error
from ggmcat.graphs.forms.parse import parse_graph
from ggmcat.runtime.errors import GgmcatError

if TYPE_CHECKING:
    import networkx as nx

TOLERANCE = 1e-8
"""A smaller partial correlation is no edge, as inverting a covariance leaves such errors."""


def read_object(source: Any, tolerance: float = TOLERANCE) -> Reading:
    """The graph that one object stands for."""
    if isinstance(source, str):
        return parse_graph(source)
    if isinstance(source, bytes):  # as networkx writes graph6
        return parse_graph(source.decode(errors="replace"))
    if hasattr(source, "is_directed"):
        return read_networks([source])[0]
    if isinstance(source, os.PathLike):
        raise GgmcatError("That is a path; `ggmcat.load_graph` reads a graph from a file.")
    if hasattr(source, "columns"):
        return read_stack([_aligned(source).to_numpy()], tolerance, list(source.columns))[0]
    return read_stack([source.toarray() if hasattr(source, "toarray") else source], tolerance)[0]


def read_stack(stack: Any, tolerance: float, labels: list[Any] | None = None) -> list[Reading]:
    """The graphs of some matrices of one shape."""
    from ggmcat.graphs.forms.matrices import read_matrices  # a lookup can do without numpy

    return list(read_matrices(stack, tolerance, labels))


def _aligned(frame: Any) -> Any:
    """A data frame with its rows in the order of its columns, if they have the same names."""
    rows = list(getattr(frame, "index", ()))
    same = len(rows) == len(set(rows)) and set(rows) == set(frame.columns)
    return frame.loc[list(frame.columns)] if same else frame


def read_networks(graphs: Iterable[nx.Graph]) -> list[Reading]:
    """Some networkx graphs. Consecutive ones with the same vertices share a `Reading`."""
    return [
        Reading(order, [code for _, code in run], "a networkx graph", labels)
        for (order, labels), run in groupby(map(_vertices_and_code, graphs), itemgetter(0))
    ]


def _vertices_and_code(graph: nx.Graph) -> tuple[tuple[int, Any], int]:
    if not hasattr(graph, "adjacency"):
        raise GgmcatError("That is not a networkx graph; from igraph, pass graph.to_networkx().")
    if graph.is_directed():
        raise GgmcatError("The graph is directed; pass graph.to_undirected().")
    neighbours = dict(graph.adjacency())
    bit, labels = _bits_by_number(order := len(neighbours)), None
    if neighbours.keys() != bit.keys():
        labels = tuple(neighbours)
        bit = dict(zip(labels, bit.values(), strict=True))
    code = 0
    for earlier, name in enumerate(bit):
        row = 0
        for other in (adjacent := neighbours[name]):
            row += bit[other]
        if name in adjacent:
            raise loop_error(name)
        code = code << earlier | row >> order - earlier
    return (order, labels), code


@lru_cache(64)
def _bits_by_number(order: int) -> dict[Any, int]:
    """The first vertex is the highest bit, as in a code."""
    return {vertex: 1 << order - 1 - vertex for vertex in range(checked_order(order))}
