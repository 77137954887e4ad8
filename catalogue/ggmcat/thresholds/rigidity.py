"""The catalogue's columns that come from the rigidity matroid, for batches of small graphs.

A batch is `rows`, of shape (count, order): the neighbours of each vertex as a bitmask.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import full_rank
from ggmcat.thresholds.stresses import hubs_last, stress_counts


class Rigidity(NamedTuple):
    gcr: Ints
    is_circuit: Bools
    rigid_dimension: Ints
    """0 where it is undefined: for K1 and disconnected graphs."""


def kcore_bounds(rows: Ints) -> Ints:
    """The least k for which the k-core is empty, which is the degeneracy plus 1."""
    count, order = rows.shape
    neighbours = np.ascontiguousarray(rows.T, np.uint16)
    bits = (1 << np.arange(order, dtype=np.uint16))[:, None]
    core = np.full(count, (1 << order) - 1, np.uint16)
    bounds = np.ones(count, np.int64)
    for k in range(1, order):
        while True:
            stays = np.bitwise_count(neighbours & core) >= k
            peeled = core & np.bitwise_or.reduce(stays * bits)
            if np.array_equal(peeled, core):
                break
            core = peeled
        bounds += core != 0
    return bounds


def adjacency_of(rows: Ints) -> Bools:
    """A batch as adjacency matrices, of shape (count, order, order)."""
    order = rows.shape[1]
    bits_of_mask = (np.arange(1 << order)[:, None] >> np.arange(order) & 1).astype(bool)
    return bits_of_mask.take(rows, axis=0)


def rigidity_columns(rows: Ints, kcore_bound: Ints, clique_number: Ints) -> Rigidity:
    """The generic completion rank, and what else the ranks in each dimension tell."""
    adjacency = hubs_last(adjacency_of(rows))
    degrees = np.bitwise_count(np.ascontiguousarray(rows.T))
    edges, min_degree = degrees.sum(axis=0, dtype=np.int64) // 2, degrees.min(axis=0)
    gcr = _completion_ranks(adjacency, edges, kcore_bound, clique_number)
    return Rigidity(
        gcr,
        _are_circuits(adjacency, edges, min_degree, gcr),
        _rigid_dimensions(adjacency, edges, min_degree),
    )


def _completion_ranks(adjacency: Bools, edges: Ints, upper: Ints, lower: Ints) -> Ints:
    """Work down from the upper bound for as long as the edges stay independent."""
    order = adjacency.shape[1]
    gcr = upper.astype(np.int64)
    for dimension in range(order - 2, 0, -1):
        (open_,) = np.nonzero(
            (gcr == dimension + 2) & (gcr > lower) & (edges <= full_rank(order, dimension))
        )
        gcr[open_] -= stress_counts(adjacency[open_], dimension) == 0
    return gcr


def _rigid_dimensions(adjacency: Bools, edges: Ints, min_degree: Ints) -> Ints:
    """Work down from the most that the degrees and the number of edges allow."""
    count, order, _ = adjacency.shape
    rigid_dimension = np.zeros(count, np.int64)
    for dimension in range(order - 1, 0, -1):
        spare = edges - full_rank(order, dimension)
        (open_,) = np.nonzero((rigid_dimension == 0) & (min_degree >= dimension) & (spare >= 0))
        rigid = stress_counts(adjacency[open_], dimension) == spare[open_]
        rigid_dimension[open_[rigid]] = dimension
    return rigid_dimension


def _are_circuits(adjacency: Bools, edges: Ints, min_degree: Ints, gcr: Ints) -> Bools:
    """A circuit is dependent, and independent without any one of its edges."""
    count, order, _ = adjacency.shape
    is_circuit = np.zeros(count, bool)
    for dimension in range(order - 1):
        (open_,) = np.nonzero(
            (gcr == dimension + 2)
            & (min_degree > dimension)
            & (edges <= full_rank(order, dimension) + 1)
        )
        for u, v in zip(*np.triu_indices(order, 1), strict=True):
            holders = open_[adjacency[open_, u, v]]
            without = adjacency[holders]
            without[:, u, v] = without[:, v, u] = False
            open_ = np.setdiff1d(open_, holders[stress_counts(without, dimension) > 0], True)
            if not len(open_):
                break
        is_circuit[open_] = True
    return is_circuit
