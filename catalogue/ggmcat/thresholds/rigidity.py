"""The catalogue's columns that come from the rigidity matroid, for batches of small graphs.

A batch is `rows`, of shape (count, order): the neighbours of each vertex as a bitmask.
"""

import numpy as np
from numba import extending, types
from numba.cpython.unsafe.numbers import leading_zeros

from ggmcat.graphs.bits import popcount
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.thresholds.bounds import full_rank
from ggmcat.thresholds.peeling import k_core
from ggmcat.thresholds.stresses import hubs_last, stress_counts

# numba lacks the two methods of Python's integers that `k_core` uses.
extending.overload_method(types.Integer, "bit_count")(lambda x: lambda x: popcount(x))
extending.overload_method(types.Integer, "bit_length")(lambda x: lambda x: 64 - leading_zeros(x))
_k_core = jit(allocates=False, internal=True)(k_core)


def kcore_bounds(rows: Ints) -> Ints:
    """The least k for which the k-core is empty, which is the degeneracy plus 1."""
    bounds = np.zeros(len(rows), np.int64)
    _raise_until_core_is_empty(rows, bounds, np.empty(rows.shape[1], np.int64))
    return bounds


@jit(allocates=False)
def _raise_until_core_is_empty(rows: Ints, bounds: Ints, removed: Ints) -> None:
    for graph in range(len(rows)):
        core = (1 << rows.shape[1]) - 1
        while core:
            bounds[graph] += 1
            core = _k_core(rows[graph], core, bounds[graph], core, removed)


def adjacency_of(rows: Ints) -> Bools:
    """A batch as adjacency matrices, of shape (count, order, order)."""
    order = rows.shape[-1]
    bits_of_mask = (np.arange(1 << order)[:, None] >> np.arange(order) & 1).astype(bool)
    return bits_of_mask.take(rows, axis=0)


def rigidity_columns(
    rows: Ints, kcore_bound: Ints, clique_number: Ints
) -> tuple[Ints, Bools, Ints]:
    """The columns gcr, is_circuit and rigid_dimension, with 0 where the last is undefined."""
    adjacency = hubs_last(adjacency_of(rows))
    degrees = np.bitwise_count(np.ascontiguousarray(rows.T))
    edges, min_degree = degrees.sum(axis=0, dtype=np.int64) // 2, degrees.min(axis=0)
    gcr = _completion_ranks(adjacency, edges, kcore_bound, clique_number)
    is_circuit = _are_circuits(adjacency, edges, min_degree, gcr)
    return gcr, is_circuit, _rigid_dimensions(adjacency, edges, min_degree)


def _completion_ranks(adjacency: Bools, edges: Ints, upper: Ints, lower: Ints) -> Ints:
    """Work down from the upper bound for as long as the edges stay independent."""
    order = adjacency.shape[1]
    gcr = upper.astype(np.int64)
    for dimension in range(order - 2, 0, -1):
        (in_doubt,) = np.nonzero(
            (gcr == dimension + 2) & (gcr > lower) & (edges <= full_rank(order, dimension))
        )
        gcr[in_doubt] -= stress_counts(adjacency[in_doubt], dimension) == 0
    return gcr


def _rigid_dimensions(adjacency: Bools, edges: Ints, min_degree: Ints) -> Ints:
    """Work down from the most that the degrees and the number of edges allow."""
    count, order, _ = adjacency.shape
    rigid_dimension = np.zeros(count, np.int64)
    for dimension in range(order - 1, 0, -1):
        spare = edges - full_rank(order, dimension)
        (in_doubt,) = np.nonzero((rigid_dimension == 0) & (min_degree >= dimension) & (spare >= 0))
        rigid = stress_counts(adjacency[in_doubt], dimension) == spare[in_doubt]
        rigid_dimension[in_doubt[rigid]] = dimension
    return rigid_dimension


def _are_circuits(adjacency: Bools, edges: Ints, min_degree: Ints, gcr: Ints) -> Bools:
    """A circuit is dependent, and independent without any one of its edges."""
    count, order, _ = adjacency.shape
    is_circuit = np.zeros(count, bool)
    for dimension in range(order - 1):
        (in_doubt,) = np.nonzero(
            (gcr == dimension + 2)
            & (min_degree > dimension)
            & (edges <= full_rank(order, dimension) + 1)
        )
        for u, v in zip(*np.triu_indices(order, 1), strict=True):
            holders = in_doubt[adjacency[in_doubt, u, v]]
            without = adjacency[holders]
            without[:, u, v] = without[:, v, u] = False
            in_doubt = np.setdiff1d(in_doubt, holders[stress_counts(without, dimension) > 0], True)
            if not len(in_doubt):
                break
        is_circuit[in_doubt] = True
    return is_circuit
