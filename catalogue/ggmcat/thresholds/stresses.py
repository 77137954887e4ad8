"""Stresses of a graph at a random framework, modulo a prime.

A stress in dimension d is a symmetric matrix Ω, zero at the graph's non-edges, with ΩX = 0 for a
generic X of d + 1 columns. The edges are independent in the rigidity matroid when there is none.

Call the last d vertices hubs and the others inner. A change of coordinates puts hub a at the unit
vector e_a and inner vertex u at (y_u, 1). Then each inner edge uv has the linear dependency
w = e_u − e_v + (y_v − y_u on the hubs), and the stresses are the sums of weight × wwᵀ over the
inner edges that vanish at the gaps: the non-edges that touch a hub. So the inner edges × gaps
matrix of conditions replaces the rigidity matrix, and is far smaller if the hubs have high degree.
Its rows are independent when the graph is independent, and its columns when the graph is rigid.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.thresholds.modular import PRIME, eliminate, multiply, subtract

_SEED = 2210_11081
_POOL_SIZE = 2**15


@cache
def random_residues() -> Ints:
    """Two fixed rows of random residues: one for coordinates, one for the weights of stresses."""
    return np.random.default_rng(_SEED).integers(PRIME, size=(2, _POOL_SIZE))


def random_points(order: int, dimension: int) -> Ints:
    """The coordinates y, with a row for each vertex. The hubs' rows go unused."""
    return random_residues()[0, : order * dimension].reshape(order, dimension)


class Workspace(NamedTuple):
    """The arrays that hold the conditions of one graph at a time."""

    edges: Ints
    gaps: Ints
    matrix: Ints
    pivot_rows: Ints


def workspace(edges: int, gaps: int) -> Workspace:
    """Arrays for at most this many inner edges and gaps."""
    shapes = (edges + 1, 2), (gaps + 1, 2), (edges, gaps), gaps
    return Workspace(*(np.empty(shape, np.int64) for shape in shapes))


@jit(allocates=False)
def dependency(points: Ints, u: int, v: int, vertex: int) -> int:
    """One entry of the dependency w of the inner edge uv."""
    hub = vertex - (points.shape[0] - points.shape[1])
    if hub >= 0:
        return subtract(points[v, hub], points[u, hub])
    return (vertex == u) + (vertex == v) * (PRIME - 1)


@jit(allocates=False)
def write_conditions(adjacency: Bools, points: Ints, space: Workspace) -> tuple[int, int]:
    """List the inner edges and the gaps, fill in their matrix, and return its shape."""
    edges, gaps, matrix, _ = space
    order, inner = len(points), len(points) - points.shape[1]
    height = width = 0
    for u in range(order):
        for v in range(u + 1, order):
            # Write every pair and keep some: a branch on the edge would be mispredicted.
            if v < inner:
                edges[height, 0], edges[height, 1] = u, v
                height += adjacency[u, v]
            else:
                gaps[width, 0], gaps[width, 1] = u, v
                width += not adjacency[u, v]
    for row in range(height):
        u, v = edges[row, 0], edges[row, 1]
        for column in range(width):
            matrix[row, column] = multiply(
                dependency(points, u, v, gaps[column, 0]), dependency(points, u, v, gaps[column, 1])
            )
    return height, width


@jit(allocates=False)
def write_stress(points: Ints, edges: Ints, weights: Ints, stress: Ints) -> None:
    """Subtract weight × wwᵀ from `stress` for each inner edge."""
    order, dimension = points.shape
    for row in range(len(weights)):
        u, v = edges[row, 0], edges[row, 1]
        for first in range(order - dimension - 2, order):
            i = _end_or_hub(u, v, first, order - dimension)
            scale = multiply(weights[row], dependency(points, u, v, i))
            for second in range(order - dimension - 2, order):
                j = _end_or_hub(u, v, second, order - dimension)
                stress[i, j] = subtract(stress[i, j], multiply(scale, dependency(points, u, v, j)))


@jit(allocates=False)
def _end_or_hub(u: int, v: int, place: int, inner: int) -> int:
    """The vertices at which w is not zero, numbered as if u and v came just before the hubs."""
    return place if place >= inner else u if place == inner - 2 else v


def hubs_last(adjacency: Bools) -> Bools:
    """A batch of graphs, each relabelled in order of rising degree."""
    by_degree = np.argsort(adjacency.sum(axis=2, dtype=np.int16), axis=1, kind="stable")
    batch = np.arange(len(adjacency))[:, None]
    return np.ascontiguousarray(adjacency[batch, by_degree].swapaxes(1, 2)[batch, by_degree])


def stress_counts(adjacency: Bools, dimension: int) -> Ints:
    """For each of a batch of small graphs, its edges less the rank of its rigidity matrix.

    A count can only be too high. docs/methods/thresholds.md bounds the chance of that.
    """
    count, order, _ = adjacency.shape
    counts = np.empty(count, np.int64)
    pairs = order * (order - 1) // 2
    _count_stresses(adjacency, random_points(order, dimension), workspace(pairs, pairs), counts)
    return counts


@jit(allocates=False)
def _count_stresses(adjacency: Bools, points: Ints, space: Workspace, counts: Ints) -> None:
    for graph in range(len(adjacency)):
        height, width = write_conditions(adjacency[graph], points, space)
        counts[graph] = height - eliminate(space.matrix, width, space.pivot_rows, 0, height)
