"""A small table on which a graph has no MLE, to show what one sample too few does."""

from typing import NamedTuple

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.existence.decision import decide
from ggmcat.linalg.covariance import correlation
from ggmcat.report.plots.network.shapes import walk
from ggmcat.runtime.arrays import Bools, Ints

_DRAWS = 500
_NUDGE = 1e-3  # a table that fails only by an exact tie has an MLE after so small a change


class FailingTable(NamedTuple):
    values: Ints
    """A row for each sample and a column for each vertex. The means are known to be 0."""
    is_responsible: Bools
    """For each vertex, whether it is in the certificate that there is no MLE."""


def failing_table(graph: Graph, samples: int) -> FailingTable | None:
    """Small whole numbers that have no MLE, nor do numbers near them. None if no draw is such."""
    random, adjacency = np.random.default_rng(0), graph.adjacency()
    cycle = walk(graph.rows, (1 << graph.order) - 1)
    for draw in range(_DRAWS):
        largest = 9 if draw < _DRAWS // 5 else 99
        shape = samples, graph.order
        values = random.integers(1, largest + 1, shape) * random.choice([-1, 1], shape)
        if samples == 2:  # a cycle fails when its variables' directions are in its own order
            values[:, cycle] = values[:, np.argsort(values[1] / values[0])]
        tables = (values + _NUDGE * random.normal(size=shape), values.astype(float))
        for table in tables:
            if (verdict := decide(correlation(table.T @ table), adjacency)).exists is not False:
                break
        else:
            if (is_responsible := verdict.matrix.diagonal() > 0).sum() > samples:
                return FailingTable(values, is_responsible)
    return None
