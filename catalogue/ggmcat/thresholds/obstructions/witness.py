"""Integer data sets that prove a lower bound on the MLT of a rigidity circuit.

A circuit has one stress, up to scale, at generic data X. If at some X it is still the only one, is
positive semidefinite and has its generic rank, then it stays so near X: the MLE fails on an open
set of data, and the MLT exceeds the number of samples in X. Floating point only proposes an X.

X has a row for each vertex, in the normal form of `rigidity.stresses`: unit vectors for the hubs,
and a last entry of 1 for the inner vertices.
"""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ggmcat.runtime.arrays import Bools, Ints

_SCALE = 1000  # smaller integers are too often degenerate
_CHECKS_PER_ROUND = 2  # in exact arithmetic, which is slow
_ROUNDING = 1e-10  # an eigenvalue of the wrong sign but this small may really be zero


def find_witness(circuit: Bools, dimension: int, rounds: int = 50) -> Ints | None:
    """A witness of dimension + 1 samples for a circuit with no isolated vertex, or None."""
    labels = circuit.sum(axis=1).argsort(kind="stable")
    form = _NormalForm(circuit[np.ix_(labels, labels)], dimension)
    rng = np.random.default_rng(0)
    for round_ in range(rounds):
        shape = 32 << min(round_, 3), form.inner, dimension  # most succeed within a few draws
        points = np.rint(_SCALE * rng.standard_normal(shape) * rng.lognormal(size=shape))
        for candidate in points[form.look_semidefinite(points, rng)][:_CHECKS_PER_ROUND]:
            data = _data(candidate.astype(np.int64))[labels.argsort()]
            if is_witness(circuit, data):
                return data
    return None


def is_witness(circuit: Bools, data: Ints) -> bool:
    """Whether `data` proves that the MLT exceeds its number of columns, in exact arithmetic.

    The generic ranks are taken at random 64-bit integers, with a chance of error below 1e-16.
    """
    dimension = data.shape[1] - 1
    labels = np.argsort(np.where(data[:, -1] == 1, -1, data.argmax(axis=1)), kind="stable")
    points = data[labels[: len(data) - dimension], :-1]
    if not np.array_equal(_data(points), data[labels]):
        return False
    form = _NormalForm(circuit[np.ix_(labels, labels)], dimension)
    rng = random.Random(0)
    generic_points = np.array([[rng.getrandbits(64) for _ in row] for row in points], object)
    stress, generic = form.only_stress(points.astype(object)), form.only_stress(generic_points)
    return (
        stress is not None
        and generic is not None
        and _is_semidefinite(stress if stress.trace() > 0 else -stress)
        and len(_left_kernel(stress)) == len(_left_kernel(generic))
    )


def _data(points: Ints) -> Ints:
    inner, dimension = points.shape
    hubs = np.eye(dimension, dimension + 1, dtype=np.int64)
    return np.vstack([np.column_stack([points, np.ones(inner, np.int64)]), hubs])


class _NormalForm:
    """The stresses of a graph whose hubs come last, at points of any number type.

    A stress is given by its block on the inner vertices, which has its rank and its signs.
    """

    def __init__(self, adjacency: Bools, dimension: int) -> None:
        self.inner = inner = len(adjacency) - dimension
        self.tails, self.heads = np.nonzero(np.triu(adjacency[:inner, :inner]))
        unit = np.eye(inner, dtype=np.int64)
        self.incidence = unit[self.tails] - unit[self.heads]
        self.gap_vertices, gap_hubs = np.nonzero(np.triu(~adjacency, 1)[:, inner:])
        self.gap_hubs = gap_hubs + inner

    def conditions(self, points: NDArray[Any]) -> NDArray[Any]:
        on_hubs = points[..., self.heads, :] - points[..., self.tails, :]
        on_inner = np.broadcast_to(self.incidence, (*on_hubs.shape[:-1], self.inner))
        dependencies = np.concatenate([on_inner, on_hubs], axis=-1)
        return dependencies[..., self.gap_vertices] * dependencies[..., self.gap_hubs]

    def stress(self, weights: NDArray[Any]) -> NDArray[Any]:
        return (self.incidence.T * weights[..., None, :]) @ self.incidence

    def only_stress(self, points: NDArray[np.object_]) -> NDArray[np.object_] | None:
        """The exact stress, or None unless there is just one up to scale."""
        weights = _left_kernel(self.conditions(points))
        return self.stress(weights[0]) if len(weights) == 1 else None

    def look_semidefinite(self, points: NDArray[np.float64], rng: np.random.Generator) -> Bools:
        """For each set of points, whether the circuit's stress is semidefinite but for rounding."""
        # The conditions have rank edges − 1, so that many random mixtures have the same kernel.
        mixtures = rng.standard_normal((len(self.gap_hubs), len(self.tails) - 1))
        weights = np.linalg.qr(self.conditions(points) @ mixtures, "complete").Q[..., -1]
        eigenvalues = np.linalg.eigvalsh(self.stress(weights))
        return np.minimum(-eigenvalues[:, 0], eigenvalues[:, -1]) < _ROUNDING


def _left_kernel(matrix: NDArray[np.object_]) -> NDArray[np.object_]:
    """A basis of the integer vectors v with v @ matrix = 0, by Bareiss's elimination."""
    rows, previous = np.hstack([matrix, np.eye(len(matrix), dtype=object)]), 1
    for _ in range(matrix.shape[1]):
        column, rows = rows[:, 0], rows[:, 1:]
        if column.any():
            pivot = np.flatnonzero(column)[0]
            rows = (rows * column[pivot] - np.outer(column, rows[pivot])) // previous
            rows, previous = np.delete(rows, pivot, axis=0), column[pivot]
    return rows


def _is_semidefinite(matrix: NDArray[np.object_]) -> bool:
    """Whether a symmetric integer matrix is positive semidefinite, by its Schur complements."""
    previous = 1
    while len(matrix):
        pivot, row, matrix = matrix[0, 0], matrix[0, 1:], matrix[1:, 1:]
        if pivot > 0:
            matrix, previous = (matrix * pivot - np.outer(row, row)) // previous, pivot
        elif pivot < 0 or row.any():
            return False
    return True
