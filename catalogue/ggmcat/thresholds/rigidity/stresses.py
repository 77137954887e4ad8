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

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.thresholds.rigidity.modular import PRIME, multiply, subtract

_SEED = 2210_11081  # any fixed number would do
_USUAL_COUNT = 2**15  # residues drawn at least, so that one cached draw serves most graphs


@lru_cache(4)
def _random_residues(count: int, stream: int) -> Ints:
    """The start of a fixed sequence of random residues. It must not be written to."""
    return np.random.default_rng([_SEED, stream]).integers(PRIME, size=count)


def random_points(inner: int, dimension: int) -> Ints:
    """The coordinates y, with a row for each inner vertex."""
    count = inner * dimension
    return _random_residues(max(count, _USUAL_COUNT), 0)[:count].reshape(inner, dimension)


def random_weights(edges: int) -> Ints:
    return _random_residues(max(edges, _USUAL_COUNT), 1)[:edges]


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
def dependency(points: Ints, inner: int, u: int, v: int, vertex: int) -> int:
    """One entry of the dependency w of the inner edge uv."""
    if vertex >= inner:
        return subtract(points[v, vertex - inner], points[u, vertex - inner])
    return (vertex == u) + (vertex == v) * (PRIME - 1)


@jit(allocates=False)
def write_conditions(
    adjacency: Bools, order: int, inner: int, points: Ints, space: Workspace
) -> tuple[int, int]:
    """List the inner edges and the gaps, fill in their matrix, and return its shape."""
    edges, gaps, matrix, _ = space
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
            first = dependency(points, inner, u, v, gaps[column, 0])
            second = dependency(points, inner, u, v, gaps[column, 1])
            matrix[row, column] = multiply(first, second) if first else 0
    return height, width


@jit(allocates=False)
def write_stress(
    order: int, inner: int, points: Ints, edges: Ints, weights: Ints, stress: Ints
) -> None:
    """Subtract weight × wwᵀ for each inner edge from the first `order` rows and columns."""
    for row in range(len(weights)):
        u, v = edges[row, 0], edges[row, 1]
        for first in range(inner - 2, order):
            i = _end_or_hub(u, v, first, inner)
            scale = multiply(weights[row], dependency(points, inner, u, v, i))
            for second in range(inner - 2, order):
                j = _end_or_hub(u, v, second, inner)
                term = multiply(scale, dependency(points, inner, u, v, j))
                stress[i, j] = subtract(stress[i, j], term)


@jit(allocates=False)
def _end_or_hub(u: int, v: int, place: int, inner: int) -> int:
    """The vertices at which w is not zero, numbered as if u and v came just before the hubs."""
    return place if place >= inner else u if place == inner - 2 else v
