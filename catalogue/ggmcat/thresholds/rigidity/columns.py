"""The columns that come from the rigidity matroid, for batches of graphs as in `batch`."""

from collections.abc import Callable
from types import FunctionType
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.bits import bit_length, popcount
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.thresholds.bounds import full_rank
from ggmcat.thresholds.peeling import k_core, large_clique
from ggmcat.thresholds.rigidity.batch import ranks


def _compiled(function: Callable[..., int]) -> Callable[..., int]:
    """A copy of a function on Python's integers, compiled for machine integers."""
    # With this module's name, the cached code is renewed when anything that we import changes.
    scope = {"__name__": __name__, "popcount": popcount, "bit_length": bit_length}
    return jit(allocates=False)(FunctionType(function.__code__, scope))


_k_core = _compiled(k_core)
_large_clique = _compiled(large_clique)
_full_rank = _compiled(full_rank)


class Peelings(NamedTuple):
    """What counting shows of each graph of a batch."""

    cores: Ints
    """`cores[graph, k]` is the k-core, as a bitmask."""
    kcore_bound: Ints
    clique: Ints
    """The size of a clique, which may not be the largest."""
    least_gcr: Ints
    """With a smaller gcr, some core would have more edges than can be independent."""


def peel_each(rows: Ints) -> Peelings:
    count, order = rows.shape
    cores = np.zeros((count, order + 1), np.int64)
    cores[:, 0] = 2**order - 1
    found = Peelings(cores, *np.ones((3, count), np.int64))
    _peel_each(np.ascontiguousarray(rows), found, np.empty(order, np.int64))
    return found


@jit(allocates=False)
def _peel_each(rows: Ints, found: Peelings, removed: Ints) -> None:
    for graph in range(len(rows)):
        cores, gcr = found.cores[graph], found.least_gcr[graph]
        for k in range(1, len(cores)):
            core = cores[k] = _k_core(rows[graph], cores[k - 1], k, cores[k - 1], removed)
            if not core:
                found.kcore_bound[graph] = k
                break
            degrees = 0
            for vertex in range(rows.shape[1]):
                degrees += (core >> vertex & 1) * popcount(rows[graph, vertex] & core)
            while degrees // 2 > _full_rank(popcount(core), gcr - 1):
                gcr += 1
        found.clique[graph] = popcount(_large_clique(rows[graph], cores))
        found.least_gcr[graph] = max(gcr, found.clique[graph])


def completion_ranks(rows: Ints, peelings: Peelings) -> Ints:
    """Work up from the least gcr that counting allows, until the edges are independent."""
    gcr = peelings.least_gcr.copy()
    (in_doubt,) = np.nonzero(gcr < peelings.kcore_bound)
    while len(in_doubt):
        # A vertex with fewer than gcr neighbours lies in no circuit of dimension gcr − 1.
        cores = peelings.cores[in_doubt, gcr[in_doubt]]
        in_doubt = in_doubt[ranks(rows[in_doubt], gcr[in_doubt] - 1, cores).stress_count > 0]
        gcr[in_doubt] += 1
        in_doubt = in_doubt[gcr[in_doubt] < peelings.kcore_bound[in_doubt]]
    return gcr


def are_circuits(rows: Ints, gcr: Ints) -> Bools:
    """A circuit has just one stress in dimension gcr − 2, and that is zero at no edge."""
    (edges, min_degree), dimension = _edges_and_min_degrees(rows), gcr - 2
    found = (gcr > 1) & (min_degree > dimension)
    found &= edges <= full_rank(rows.shape[1], dimension) + 1
    stresses = ranks(rows[found], dimension[found], with_stress=True)
    found[found] = (stresses.stress_count == 1) & (stresses.stressed_edges == edges[found])
    return found


def rigid_dimensions(rows: Ints, connectivity: Ints) -> tuple[Ints, Ints]:
    """The largest dimensions in which each graph is rigid and globally rigid; 0 if there is none.

    The search works down from the most that the vertex connectivity and the number of edges allow.
    A graph that is rigid in one dimension is globally rigid in the one below (Tanigawa 2015), so a
    stress has only to choose between those two. On a line the connectivity decides both.
    """
    order, edges = rows.shape[1], _edges_and_min_degrees(rows)[0]
    is_global = connectivity == order - 1  # a complete graph needs no stress
    rigid = np.where(is_global, order - 1, 0)
    for dimension in range(min(order - 2, connectivity.max(initial=0)), 1, -1):
        spare = edges - full_rank(order, dimension)
        in_doubt = (rigid == 0) & (connectivity >= dimension) & (spare >= 0)
        may_be_global = in_doubt & (connectivity > dimension) & (spare > 0)
        stresses = ranks(rows[may_be_global], dimension, with_stress=True)
        is_global[may_be_global] = stresses.is_globally_rigid
        rigid[may_be_global] = dimension * stresses.is_rigid
        in_doubt ^= may_be_global
        rigid[in_doubt] = dimension * ranks(rows[in_doubt], dimension).is_rigid
    on_a_line = (rigid == 0) & (connectivity > 0)
    rigid[on_a_line], is_global[on_a_line] = 1, connectivity[on_a_line] > 1
    return rigid, np.where(is_global, rigid, np.maximum(rigid - 1, 0))


def _edges_and_min_degrees(rows: Ints) -> tuple[Ints, Ints]:
    degrees = np.bitwise_count(np.ascontiguousarray(rows.T))
    return degrees.sum(axis=0, dtype=np.int64) // 2, degrees.min(axis=0)
