"""Proofs of independence and of global rigidity for a graph that is too large to eliminate.

Lanczos's method works in any field. For a symmetric matrix A it finds vectors w₁, w₂, … with
wᵢᵀAwⱼ = 0 for i ≠ j and wᵢᵀAwᵢ ≠ 0, so their number is at most the rank of A. If A is scaled by a
random diagonal matrix, the number is nearly always the rank itself. The method needs only products
with A, so a sparse matrix stays sparse and the memory is that of the graph.

The prime is 2³¹ − 1 and the coordinates are small, so that products fit machine integers. A rank
that is full is a proof all the same. One that is not full is only a hint.

Eberly and Kaltofen (1997), On randomized Lanczos algorithms.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.progress import progress
from ggmcat.thresholds.bounds import full_rank

_PRIME = 2**31 - 1
_COORDINATES = 2**19  # times a residue, and summed over 5,000 neighbours, this is below 2⁶³
_STEPS_A_REPORT = 256


class LargeFramework:
    """A stand-in for `Framework`, of which only two answers are sure.

    They are `stress_count == 0` and a true `is_globally_rigid()`.
    """

    is_conclusive = False

    def __init__(self, adjacency: Bools, dimension: int) -> None:
        self.adjacency, self.dimension = adjacency, dimension
        self._rng = rng = np.random.default_rng(dimension)
        self._ends = ends = np.argwhere(np.triu(adjacency)).astype(np.uint32, order="C")
        points = rng.integers(_COORDINATES, size=(len(adjacency), dimension), dtype=np.int32)
        bars = points[ends[:, 0]] - points[ends[:, 1]]
        forces, motions = np.empty(points.shape, np.int64), np.empty_like(points)
        times_gram_matrix = partial(_stretch_by_forces, ends, bars, forces, motions)
        rank, self._weights = _rank_and_null_vector(times_gram_matrix, len(ends), rng)
        self.stress_count = len(ends) - rank
        self.is_rigid = rank == full_rank(len(adjacency), dimension)

    def is_globally_rigid(self) -> bool:
        """Whether it is rigid with a stress of rank order − dimension − 1 ≥ 1."""
        if not (self.is_rigid and self.stress_count):
            return False
        times_stress = partial(_times_laplacian, self._ends, self._weights)
        rank, _ = _rank_and_null_vector(times_stress, len(self.adjacency), self._rng)
        return rank == len(self.adjacency) - self.dimension - 1

    def stressed_diagonal(self) -> Bools:
        """The vertices at which a random stress has a non-zero diagonal entry."""
        diagonal = np.zeros(len(self.adjacency), np.int64)
        np.add.at(diagonal, self._ends, self._weights[:, None])
        return diagonal % _PRIME != 0


def _rank_and_null_vector(
    multiply: Callable[[Ints, Ints], None], size: int, rng: np.random.Generator
) -> tuple[int, Ints]:
    """A lower bound on a symmetric matrix's rank and, if that is its rank, a random null vector.

    `multiply(vector, product)` writes the product of the matrix and the vector.
    """
    scale, rest = rng.integers(1, _PRIME, (2, size), np.int32)
    scaled, image, direction, last_image, last_direction = np.zeros((5, size), np.int32)

    def write_image(vector: Ints, image: Ints) -> None:
        _scale(vector, scale, scaled)
        multiply(scaled, image)
        _scale(image, scale, image)

    write_image(rest, direction)
    rank = last_inverse = 0
    while True:
        if rank % _STEPS_A_REPORT == 0:
            progress("Finding a rank for the MLT", rank, size)
        write_image(direction, image)
        if not (length := _dot(direction, image)):
            return rank, (rest.astype(np.int64) * scale % _PRIME).astype(np.int32)
        rank, inverse = rank + 1, pow(length, -1, _PRIME)
        _subtract(rest, _dot(rest, image) * inverse % _PRIME, direction, rest)
        # The next direction is the image, made conjugate to the last two directions.
        along_last = _dot(image, last_image) * last_inverse % _PRIME
        _subtract(image, along_last, last_direction, scaled)
        _subtract(scaled, _dot(image, image) * inverse % _PRIME, direction, last_direction)
        direction, last_direction, last_inverse = last_direction, direction, inverse
        image, last_image = last_image, image


@jit(allocates=False)
def _residue(value: int) -> int:
    """`value % _PRIME`, by steps that vectorise, using 2³¹ ≡ 1."""
    value = (value & _PRIME) + (value >> 31) + 4 * _PRIME
    value = (value & _PRIME) + (value >> 31)
    return value - _PRIME if value >= _PRIME else value


@jit(allocates=False)
def _scale(vector: Ints, factors: Ints, result: Ints) -> None:
    for index in range(len(vector)):
        result[index] = _residue(vector[index] * factors[index])


@jit(allocates=False)
def _dot(first: Ints, second: Ints) -> int:
    total = 0
    for index in range(len(first)):
        product = first[index] * second[index]
        total += (product & _PRIME) + (product >> 31)
    return _residue(total)


@jit(allocates=False)
def _subtract(vector: Ints, factor: int, other: Ints, result: Ints) -> None:
    for index in range(len(vector)):
        result[index] = _residue(vector[index] - factor * other[index])


@jit(allocates=False)
def _stretch_by_forces(
    ends: Ints, bars: Ints, forces: Ints, motions: Ints, tensions: Ints, stretches: Ints
) -> None:
    """Multiply by RRᵀ, where the rigidity matrix R has ±`bars[edge]` at each edge's two ends."""
    order, dimension = forces.shape
    for vertex in range(order):
        for axis in range(dimension):
            forces[vertex, axis] = 0
    for edge in range(len(ends)):
        u, v, tension = ends[edge, 0], ends[edge, 1], tensions[edge]
        for axis in range(dimension):
            forces[u, axis] += tension * bars[edge, axis]
        for axis in range(dimension):
            forces[v, axis] -= tension * bars[edge, axis]
    for vertex in range(order):
        for axis in range(dimension):
            motions[vertex, axis] = _residue(forces[vertex, axis])
    for edge in range(len(ends)):
        u, v, stretch = ends[edge, 0], ends[edge, 1], 0
        for axis in range(dimension):
            stretch += bars[edge, axis] * np.int32(motions[u, axis] - motions[v, axis])
        stretches[edge] = _residue(stretch)


@jit(allocates=False)
def _times_laplacian(ends: Ints, weights: Ints, vector: Ints, product: Ints) -> None:
    for vertex in range(len(product)):
        product[vertex] = 0
    for edge in range(len(ends)):
        u, v = ends[edge, 0], ends[edge, 1]
        flow = weights[edge] * (vector[u] - vector[v])
        product[u], product[v] = _residue(product[u] + flow), _residue(product[v] - flow)
