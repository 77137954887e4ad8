"""One graph of any size at a random framework: its rank, its stresses and its circuits."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.progress import progress
from ggmcat.thresholds.bounds import full_rank
from ggmcat.thresholds.rigidity import stresses
from ggmcat.thresholds.rigidity.modular import cancel_rows, eliminate

_ROWS_PER_CALL = 64  # so that Ctrl-C is heard between calls
_WORTH_TELLING = 10**6  # entries; the rank of a smaller matrix is found too soon to show progress


class Framework:
    """A graph with more vertices than `dimension`, at random points modulo a prime.

    A rank here is at most the generic one. So `stress_count == 0`, `is_rigid` and
    `is_globally_rigid()` are proofs when true, and only very likely to be right when false.
    """

    is_conclusive = True

    def __init__(self, adjacency: Bools, dimension: int) -> None:
        order = len(adjacency)
        self.adjacency, self.dimension = adjacency, dimension
        self._labels = _hubs_last(adjacency)
        self._inner = inner = order - dimension
        self._points = stresses.random_points(inner, dimension)
        adjacency = adjacency.take(self._labels, 0).take(self._labels, 1)
        inner_edges, gaps = _shape(adjacency, adjacency[:inner, :inner])
        self._space = stresses.workspace(inner_edges, gaps)
        stresses.write_conditions(adjacency, order, inner, self._points, self._space)
        rank = _rank(self._space.matrix, self._space.pivot_rows)
        self.stress_count = inner_edges - rank
        self.is_rigid = rank == gaps

    def is_globally_rigid(self) -> bool:
        """Whether it is rigid with a stress of rank order − dimension − 1 ≥ 1."""
        return self.is_rigid and self.stress_count > 0 and self.stress_rank() == self._inner - 1

    def stress_rank(self) -> int:
        """The rank of a random stress, which is that of its block on the inner vertices."""
        laplacian = self._stress(self._random_weights, self._inner)
        return _rank(laplacian, np.empty(self._inner, np.int64))

    def stressed_diagonal(self) -> Bools:
        """The vertices at which some stress has a non-zero diagonal entry."""
        stress = self._stress(self._random_weights, len(self._labels))
        return (stress.diagonal() != 0)[self._labels.argsort()]

    def circuits(self) -> Iterator[Bools]:
        """The adjacency matrix of one circuit for each edge outside a basis."""
        rows, places = np.arange(len(self._space.matrix)), self._labels.argsort()
        for spare in np.setdiff1d(rows, self._space.pivot_rows):
            stress = self._stress(self._balanced(rows == spare), len(places))
            yield (stress != 0)[np.ix_(places, places)] & self.adjacency

    @cached_property
    def _random_weights(self) -> Ints:
        return self._balanced(stresses.random_weights(len(self._space.matrix)))

    def _balanced(self, weights: Ints | Bools) -> Ints:
        """The weights of the stress that has these on the inner edges outside the basis."""
        _, _, matrix, pivot_rows = self._space
        balanced = weights.astype(np.int64)
        cancel_rows(matrix, pivot_rows, balanced, np.empty_like(pivot_rows))
        return balanced

    def _stress(self, weights: Ints, order: int) -> Ints:
        """A stress's block on the first `order` vertices."""
        stress = np.zeros((order, order), np.int64)
        for start in range(0, len(weights), _ROWS_PER_CALL):
            edges, part = self._space.edges[start:], weights[start : start + _ROWS_PER_CALL]
            stresses.write_stress(order, self._inner, self._points, edges, part, stress)
        return stress


def conditions_shape(adjacency: Bools, dimension: int) -> tuple[int, int]:
    """The numbers of rows and columns of the matrix that a `Framework` would eliminate."""
    inner = _hubs_last(adjacency)[: len(adjacency) - dimension]
    return _shape(adjacency, adjacency.take(inner, 0).take(inner, 1))


def _shape(adjacency: Bools, among_inner: Bools) -> tuple[int, int]:
    edges, inner_edges = (int(np.count_nonzero(part)) // 2 for part in (adjacency, among_inner))
    most = full_rank(len(adjacency), len(adjacency) - len(among_inner))
    return inner_edges, most - (edges - inner_edges)


def _hubs_last(adjacency: Bools) -> Ints:
    """The vertices by rising degree. Hubs of high degree leave few gaps, so a small matrix."""
    return adjacency.sum(axis=1).argsort(kind="stable")


def _rank(matrix: Ints, pivot_rows: Ints) -> int:
    (height, width), rank = matrix.shape, 0
    for start in range(0, height, _ROWS_PER_CALL):
        if matrix.size > _WORTH_TELLING:
            progress("Finding a rank for the MLT", start, height)
        rank += eliminate(matrix, width, pivot_rows, start, min(start + _ROWS_PER_CALL, height))
    return rank
