"""Check a user's graph, δ and scale matrix."""

import os
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.source import GraphSource, load_graph
from ggmcat.linalg.covariance import checked_covariance
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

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
    rows = rows_by_label(graph, getattr(scale, "columns", None))
    return graph if rows is None else graph.subgraph(np.argsort(rows)), delta, matrix


def rows_by_label(graph: Graph, names: Sequence[Hashable] | None) -> list[int] | None:
    """Each vertex's row of a scale matrix with these names; None if vertex i is just row i.

    A label is one of the names, or else a row's number, counted from 0 or from 1.
    """
    if graph.labels is None:
        return None
    labels = [str(label) for label in graph.labels]
    numbers = [str(number) for number in range(graph.order + 1)]
    named = numbers[:-1] if names is None else [str(name) for name in names]
    for choices in named, numbers[:-1], numbers[1:]:
        if len(set(labels)) == len(labels) and set(labels) == set(choices):
            return [choices.index(label) for label in labels]
    if named == numbers[:-1]:
        return None
    stranger = next((label for label in labels if label not in named), labels[0])
    raise GgmcatError(
        f"The vertex {quoted(stranger)} does not name one column of the scale matrix, which has "
        f"{quoted(', '.join(named), 80)}. Use the same names in both."
    )


def checked_delta(delta: Any) -> float:
    if not isinstance(delta, Real) or not delta > 0:  # type: ignore[operator]
        raise GgmcatError(
            f"delta must be a positive number, or the integral diverges; it is {delta!r}."
        )
    if not DELTAS[0] <= delta <= DELTAS[1]:  # type: ignore[operator]
        raise GgmcatError(f"delta must lie between {DELTAS[0]:g} and {DELTAS[1]:g}, not {delta}.")
    return float(delta)
