"""Semidefinite stresses that are built from orthogonal vectors, and then given data to fit.

Give each vertex a vector in r dimensions, orthogonal to those of the vertices that it is not joined
to. Their Gram matrix Ω is semidefinite and zero at the non-edges, so it is a stress at any data X
in its kernel. If r is the generic rank of a stress, and X has no more stresses than generic data,
then Ω stays semidefinite as X moves a little. So the MLE fails on an open set of data.

Lovász, Saks and Schrijver (1989), Orthogonal representations and connectivity of graphs.
"""

import numpy as np

from ggmcat.runtime.arrays import Bools, Floats, Ints

_ORDERS = 24  # on the lasso's graphs, about one random order in three works
_NEGLIGIBLE = 1e-9  # a singular value up to this counts as zero
_SAFETY = 1e4  # the factor by which the proof must outweigh rounding errors


def data_with_semidefinite_stress(
    circuit: Bools, dimension: int, stress_rank: int
) -> Floats | None:
    """Data that prove the circuit's MLT to be dimension + 2, if any are found."""
    rng = np.random.default_rng(0)
    support = circuit | np.eye(len(circuit), dtype=bool)
    for _ in range(_ORDERS):
        vectors = _orthogonal_vectors(circuit, rng.permutation(len(circuit)), stress_rank, rng)
        if vectors is None:
            continue
        stress = vectors @ vectors.T * support
        values, directions = np.linalg.eigh(stress)
        kernel = directions[:, :-stress_rank]
        data = np.linalg.qr(kernel @ rng.standard_normal((kernel.shape[1], dimension + 1))).Q
        least = values[-stress_rank]
        if least > _NEGLIGIBLE and least > _SAFETY * _distance_to_exact(support, stress, data):
            return data
    return None


def _orthogonal_vectors(
    adjacency: Bools, order: Ints, rank: int, rng: np.random.Generator
) -> Floats | None:
    """In this order, each is random but for its earlier non-neighbours. None if one has to be 0."""
    vectors = rng.standard_normal((len(adjacency), rank))
    for turn, vertex in enumerate(order):
        earlier = order[:turn]
        _, sizes, basis = np.linalg.svd(vectors[earlier[~adjacency[vertex, earlier]]])
        free = basis[np.count_nonzero(sizes > _NEGLIGIBLE) :]
        if not len(free):
            return None
        projection = free.T @ (free @ vectors[vertex])
        vectors[vertex] = projection / np.linalg.norm(projection)
    return vectors


def _distance_to_exact(support: Bools, stress: Floats, data: Floats) -> float:
    """A bound on how far `stress` is from a true stress at `data`; infinite if there may be two.

    The true one has at most the generic rank. So if that many eigenvalues of `stress` exceed this
    distance, the true one is semidefinite.
    """
    first, second = np.nonzero(np.triu(support))
    entries, products = np.arange(len(first)), np.zeros((len(first), *data.shape))
    products[entries, first], products[entries, second] = data[second], data[first]
    singular = np.linalg.svd(products.reshape(len(entries), -1), compute_uv=False)
    gap = singular[len(entries) - 2]  # the least that is not zero, if there is just one stress
    residual = np.linalg.norm(stress @ data) + len(stress) * np.finfo(float).eps
    return float(2 * residual / gap) if gap > _NEGLIGIBLE else np.inf
