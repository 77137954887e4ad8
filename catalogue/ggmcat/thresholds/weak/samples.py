"""Samples at which the MLE exists, which bound the weak MLT from above.

The MLE exists at data X when XXᵀ, on the diagonal and the edges, has a positive definite
completion. That then holds near X too, so one such X with n columns proves that the weak MLT is at
most n.

Floating point only proposes X and its completion, which are rounded and checked in integers.

Gross and Sullivant (2018), The maximum likelihood threshold of a graph.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

MAX_SAMPLE_VERTICES = 30
"""With `_LARGEST_ENTRY` and `_FACTOR_SCALE`, this keeps the exact check within 64 bits."""

_LARGEST_ENTRY = 2**20  # of a completion
_FACTOR_SCALE = 2**16  # a Cholesky factor is multiplied by this before it is rounded
_DATA_SCALE = 50  # the length of a variable's vector, before it is rounded
_SWEEPS = 12  # over the vertices, to make neighbours nearly orthogonal
_STEP = 0.45  # the share of two neighbours' overlap that one turn removes
_LEAST_EIGENVALUE = 0.1 * _DATA_SCALE**2  # that a completion aims for, so as to survive rounding

_ROUNDS = [(1, 0), (1, 0), (1, 4), (4, 8), (16, 16), (64, 32)]
"""For the graphs that are still unsolved: how many random starts, and steps of completion."""


class Samples(NamedTuple):
    """Integer data at which the MLE exists, for some graphs of a batch."""

    graphs: Ints
    """Their places in the batch."""
    data: Ints
    """For each, a row for each vertex and a column for each sample."""
    completions: Ints


def find_samples(adjacency: Bools, size: int, *, briefly: bool = False) -> Samples:
    """Search for data of `size` samples for each of a stack of graphs.

    Variables that are joined are made nearly orthogonal. The completion with zeros at the
    non-edges is then close to diagonal, and nearly always positive definite as it stands.
    `briefly` leaves out the last two rounds, which take nearly all the time of a search that fails.
    """
    count, order, _ = adjacency.shape
    data, completions = np.zeros((count, order, size), int), np.zeros((count, order, order), int)
    is_found, rng = np.zeros(count, bool), np.random.default_rng(0)
    for starts, steps in _ROUNDS[:-2] if briefly else _ROUNDS:
        if is_found.all():
            break
        # All graphs share the starts, so that no result depends on the rest of the batch.
        graphs = np.repeat(np.flatnonzero(~is_found), starts)
        points = np.resize(rng.standard_normal((starts, order, size)), (len(graphs), order, size))
        _orthogonalise(adjacency[graphs], points)
        tried = np.rint(_DATA_SCALE * points).astype(int)
        completed = _completed(adjacency[graphs], tried, steps)
        (good,) = np.nonzero(are_completions(adjacency[graphs], tried, completed))
        solved, first = np.unique(graphs[good], return_index=True)
        is_found[solved] = True
        data[solved], completions[solved] = tried[good[first]], completed[good[first]]
    return Samples(np.flatnonzero(is_found), data[is_found], completions[is_found])


def zero_completions(adjacency: Bools, data: Ints) -> Ints:
    """Each XXᵀ, with zeros at its graph's non-edges."""
    return (data @ data.mT) * (adjacency | np.eye(adjacency.shape[-1], dtype=bool))


def are_completions(adjacency: Bools, data: Ints, completions: Ints) -> Bools:
    """Whether each is positive definite, and equals XXᵀ on the diagonal and the edges. Exact.

    A matrix is positive definite if, for some L, it exceeds LLᵀ by a symmetric matrix whose
    diagonal strictly dominates each row. Any L will do, so a rounded Cholesky factor is safe.
    """
    identity = np.eye(adjacency.shape[-1], dtype=bool)
    factors = np.rint(_FACTOR_SCALE * _cholesky(completions - identity)).astype(int)
    excess = _FACTOR_SCALE**2 * completions - factors @ factors.mT
    holds = (completions == completions.mT) & _is_within(completions, _LARGEST_ENTRY)
    holds &= (completions == data @ data.mT) | ~(adjacency | identity)
    holds &= (2 * excess[:, identity] > np.abs(excess).sum(axis=2))[:, None]
    return holds.all(axis=(1, 2)) & _is_within(data, _LARGEST_ENTRY).all(axis=(1, 2))


def _is_within(values: Ints, limit: int) -> Bools:
    return (-limit <= values) & (values <= limit)


def _cholesky(matrices: Ints) -> Floats:
    """The factor of each positive definite matrix. The others get entries of the same size."""
    rest, factors = np.moveaxis(matrices, 0, -1).astype(float, order="C"), np.zeros(matrices.shape)
    for column in range(len(rest)):
        entries = rest[column, column:] / np.sqrt(np.maximum(rest[column, column], 1))
        entries = entries.clip(-(_LARGEST_ENTRY**0.5), _LARGEST_ENTRY**0.5)
        rest[column:, column:] -= entries[:, None] * entries
        factors[:, column:, column] = entries.T
    return factors


def _completed(adjacency: Bools, data: Ints, steps: int) -> Ints:
    """Alternately raise the small eigenvalues and restore the entries that the data fix."""
    known = zero_completions(adjacency, data)
    is_known, matrices = adjacency | np.eye(adjacency.shape[-1], dtype=bool), known
    for _ in range(steps):
        values, vectors = np.linalg.eigh(matrices)
        reflected = _LEAST_EIGENVALUE + np.abs(values - _LEAST_EIGENVALUE)
        matrices = np.where(is_known, known, (vectors * reflected[:, None]) @ vectors.mT)
    return np.rint((matrices + matrices.mT) / 2).astype(int)


@jit(allocates=False, arithmetic="fused")
def _orthogonalise(adjacency: Bools, points: Floats) -> None:
    """Turn each vertex's vector away from its neighbours' in turn, and leave it of length 1."""
    count, order, size = points.shape
    for graph in range(count):
        vectors = points[graph]
        for turn in range(_SWEEPS * order):
            vertex = turn % order
            for other in range(order if turn >= order else vertex):  # those of length 1
                if adjacency[graph, vertex, other]:
                    overlap = 0.0
                    for axis in range(size):
                        overlap += vectors[vertex, axis] * vectors[other, axis]
                    for axis in range(size):
                        vectors[vertex, axis] -= _STEP * overlap * vectors[other, axis]
            length = 0.0
            for axis in range(size):
                length += vectors[vertex, axis] ** 2
            for axis in range(size):
                vectors[vertex, axis] /= length**0.5
