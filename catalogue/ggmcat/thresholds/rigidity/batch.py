"""What `Framework` tells of one graph, for each of a batch of graphs on at most 63 vertices.

A batch is `rows`, of shape (count, order): the neighbours of each vertex as a bitmask. A rank can
only be too low, and docs/methods/thresholds.md bounds the chance of that.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.thresholds.rigidity import stresses
from ggmcat.thresholds.rigidity.modular import cancel_rows, eliminate, rank_of
from ggmcat.thresholds.rigidity.stresses import Workspace, write_conditions, write_stress

MAX_BITMASK_VERTICES = 63

_WORK_PER_CALL = 4 * 10**11  # at order⁶ for each graph; about 0.2 s, so Ctrl-C is prompt


class Ranks(NamedTuple):
    """For each graph of a batch. The last three are filled in only `with_stress`."""

    stress_count: Ints
    is_rigid: Bools
    is_globally_rigid: Bools
    """False for a graph with no stress, even a complete one."""
    stressed_diagonal: Ints
    """The bitmask of the vertices at which some stress has a non-zero diagonal entry."""
    stressed_edges: Ints
    """The number of edges that lie in a circuit."""


class _Scratch(NamedTuple):
    """Buffers for one graph at a time."""

    labels: Ints  # its vertices, by rising degree
    degrees: Ints  # each times 64, plus the vertex, which breaks ties
    adjacency: Bools  # in the order of `labels`
    weights: Ints  # of a random stress, on the inner edges
    owed: Ints  # as in `cancel_rows`
    stress: Ints


def ranks(
    rows: Ints, dimension: Ints | int, vertices: Ints | int | None = None, with_stress: bool = False
) -> Ranks:
    """The ranks of each graph, or of its subgraph on a bitmask of `vertices`, in its dimension."""
    count, order = rows.shape
    dimensions = np.full(count, dimension, np.int64)
    subsets = np.full(count, 2**order - 1 if vertices is None else vertices, np.int64)
    pairs = order * (order - 1) // 2
    found = Ranks(*(np.zeros(count, kind) for kind in (int, bool, bool, int, int)))
    space = stresses.workspace(pairs, min(pairs, order * int(dimensions.max(initial=0))))
    labels, degrees, weights, owed = np.empty((4, pairs + 1), np.int64)
    adjacency, stress = np.empty((order, order), bool), np.empty((order, order), np.int64)
    scratch = _Scratch(labels, degrees, adjacency, weights, owed, stress)
    random = stresses.random_points(order, order), stresses.random_weights(pairs)
    step = _WORK_PER_CALL // order**6
    for part in (slice(start, start + step) for start in range(0, count, step)):
        graphs = np.ascontiguousarray(rows[part]), subsets[part], dimensions[part]
        results = Ranks._make(column[part] for column in found)
        _examine_each(*graphs, with_stress, random, space, scratch, results)
    return found


@jit(allocates=False)
def _examine_each(
    rows: Ints,
    subsets: Ints,
    dimensions: Ints,
    with_stress: bool,
    random: tuple[Ints, Ints],
    space: Workspace,
    scratch: _Scratch,
    found: Ranks,
) -> None:
    points, random_weights = random
    labels, _, adjacency, weights, owed, stress = scratch
    for graph in range(len(rows)):
        order = _write_by_degree(rows[graph], subsets[graph], scratch)
        inner = order - dimensions[graph]
        if inner < 1:
            continue
        height, width = write_conditions(adjacency, order, inner, points, space)
        if with_stress:
            rank = eliminate(space.matrix, width, space.pivot_rows, 0, height)
        else:
            rank = rank_of(space.matrix, width, space.pivot_rows, height)
        found.stress_count[graph], found.is_rigid[graph] = height - rank, rank == width
        if not with_stress or rank == height:
            continue
        for edge in range(height):
            weights[edge] = random_weights[edge]
        cancel_rows(space.matrix, space.pivot_rows, weights[:height], owed[:width])
        for i in range(order):
            for j in range(order):
                stress[i, j] = 0
        write_stress(order, inner, points, space.edges, weights[:height], stress)
        for i in range(order):
            found.stressed_diagonal[graph] |= (stress[i, i] != 0) << labels[i]
            for j in range(i):
                found.stressed_edges[graph] += stress[i, j] != 0
        if rank == width:
            found.is_globally_rigid[graph] = rank_of(stress, inner, owed, inner) == inner - 1


@jit(allocates=False)
def _write_by_degree(rows: Ints, vertices: int, scratch: _Scratch) -> int:
    """Write the subgraph's labels and adjacency matrix, by rising degree, and give its order."""
    labels, degrees, order = scratch.labels, scratch.degrees, popcount(vertices)
    rest = vertices
    for index in range(order):
        degrees[index] = popcount(rows[lowest(rest)] & vertices) << 6 | lowest(rest)
        rest &= rest - 1
    for index in range(order):
        place = 0
        for other in range(order):
            place += degrees[other] < degrees[index]
        labels[place] = degrees[index] & 63
    for i in range(order):
        for j in range(i + 1, order):
            scratch.adjacency[i, j] = rows[labels[i]] >> labels[j] & 1
    return order
