"""Bounds on the MLT of many graphs of one order, at a few microseconds for a sparse one."""

from collections.abc import Sequence

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES, Effort
from ggmcat.thresholds.rigidity.batch import MAX_BITMASK_VERTICES, ranks
from ggmcat.thresholds.rigidity.columns import completion_ranks, peel_each


def bounds_of_many(
    graphs: Ints | Bools | Sequence[Graph], effort: Effort = Effort.WITNESSES
) -> tuple[Ints, Ints, Ints]:
    """The lower bounds, the upper bounds and the gcr (0 where it is unknown) of each graph.

    `graphs` is a list of graphs, a stack of adjacency matrices, or an array with a row of
    neighbour bitmasks for each graph. Those that the batch's ranks leave undecided, and any with
    more than 63 vertices, go to `mlt_bounds` with this `effort`.

    >>> from ggmcat.graphs.convert import as_graph
    >>> bounds_of_many([as_graph("petersen"), as_graph("K5,5")])
    (array([3, 4]), array([3, 4]), array([3, 5]))
    """
    found, rows = np.zeros((3, len(graphs)), np.int64), _as_rows(graphs)
    if rows is not None:
        found[:] = _decided_by_ranks(rows)
    for index in np.flatnonzero(found[0] == 0).tolist():
        graph = graphs[index] if rows is None else Graph.from_rows(rows[index].tolist())
        bounds = mlt_bounds(
            graph if isinstance(graph, Graph) else Graph.from_adjacency(graph), effort=effort
        )
        found[:, index] = bounds.lower, bounds.upper, bounds.gcr or 0
    return found[0], found[1], found[2]


def _as_rows(graphs: Ints | Bools | Sequence[Graph]) -> Ints | None:
    """The neighbour bitmasks, if they fit machine integers."""
    if not isinstance(graphs, np.ndarray):
        fit = graphs and graphs[0].order <= MAX_BITMASK_VERTICES
        return np.array([graph.rows for graph in graphs]) if fit else None
    if (order := graphs.shape[1]) > MAX_BITMASK_VERTICES:
        return None
    return graphs.astype(np.int64) if graphs.ndim == 2 else graphs @ (1 << np.arange(order))


def _decided_by_ranks(rows: Ints) -> Ints:
    """Each graph's gcr if a theorem shows that to be its MLT, as in `obstructions`, or else 0."""
    peelings = peel_each(rows)
    gcr = completion_ranks(rows, peelings)
    is_decided = gcr <= np.maximum(peelings.clique, GCR_IS_MLT_RANK)
    (in_doubt,) = np.nonzero(~is_decided)
    vertices = peelings.cores[in_doubt, gcr[in_doubt] - 1]
    while len(in_doubt):
        stresses = ranks(rows[in_doubt], gcr[in_doubt] - 2, vertices, with_stress=True)
        is_small = np.bitwise_count(vertices) <= GCR_IS_MLT_VERTICES
        is_decided[in_doubt] = stresses.is_globally_rigid | is_small & (stresses.stress_count > 0)
        shrinks = ~is_decided[in_doubt] & (stresses.stressed_diagonal != vertices)
        in_doubt, vertices = in_doubt[shrinks], stresses.stressed_diagonal[shrinks]
    return gcr * is_decided
