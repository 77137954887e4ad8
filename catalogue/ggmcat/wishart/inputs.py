"""Check a user's graph, δ and scale matrix."""

import os
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.matching import match_vertices
from ggmcat.io.graph_files.source import GraphSource, load_graph
from ggmcat.linalg.covariance import checked_covariance
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import warn

MAX_VERTICES = 1000
DELTAS = (1e-100, 1e12)


def checked_problem(
    graph: GraphSource, delta: float, scale: ArrayLike | PathLike | None
) -> tuple[Graph, float, Floats]:
    """The graph with its vertices in the order of D's rows, δ, and D (by default the identity)."""
    graph, delta = load_graph(graph), checked_delta(delta)
    if graph.order > MAX_VERTICES:
        raise GgmcatError(
            f"The graph has {graph.order:,} vertices; the limit for a G-Wishart constant is "
            f"{MAX_VERTICES:,}."
        )
    if scale is None:
        return graph, delta, np.eye(graph.order)
    if isinstance(scale, str | os.PathLike):
        from ggmcat.io.tables.square import load_matrix  # pandas is slow to import

        scale = load_matrix(scale)
    matrix = checked_covariance(scale, definite=True, what="scale matrix")
    if len(matrix) != graph.order:
        raise GgmcatError(
            f"The scale matrix is {len(matrix)} × {len(matrix)} but the graph has {graph.order} "
            "vertices; give one row and column for each vertex."
        )
    notes: list[str] = []
    rows = match_vertices(graph, names_of(scale), notes)
    for note in notes:
        warn(note)
    is_in_order = rows == sorted(rows)
    return graph if is_in_order else graph.subgraph(np.argsort(rows)), delta, matrix


def names_of(scale: Any) -> list[str] | None:
    """The names of a data frame's columns, unless they are only pandas' own 0, 1, 2, …."""
    names = [str(name) for name in getattr(scale, "columns", ())]
    return None if names == [str(place) for place in range(len(names))] else names


def checked_delta(delta: Any) -> float:
    if not isinstance(delta, Real) or not delta > 0:  # type: ignore[operator]
        raise GgmcatError(
            f"delta must be a positive number, or the integral diverges; it is {delta!r}."
        )
    if not DELTAS[0] <= delta <= DELTAS[1]:  # type: ignore[operator]
        raise GgmcatError(f"delta must lie between {DELTAS[0]:g} and {DELTAS[1]:g}, not {delta}.")
    return float(delta)
