"""Algorithm 1 of *Maximum likelihood thresholds of Gaussian graphical models and graphical lasso*.

It finds the generic completion rank in floating point, and serves only to check the exact ranks.
"""

import numpy as np

from ggmcat.runtime.arrays import Bools


def algorithm_1(adjacency: Bools, rng: np.random.Generator) -> int:
    """One more than the first dimension in which the rigidity matrix has full row rank."""
    tails, heads = np.nonzero(np.triu(adjacency, 1))
    edges = np.arange(len(tails))
    dimension = rank = 0
    while rank < len(edges):
        dimension += 1
        points = rng.uniform(-1, 1, (len(adjacency), dimension))
        matrix = np.zeros((len(edges), *points.shape))
        matrix[edges, tails] = points[tails] - points[heads]
        matrix[edges, heads] = -matrix[edges, tails]
        rank = np.linalg.matrix_rank(matrix.reshape(len(edges), -1))
    return dimension + 1
