"""Raise the determinant of a matrix that is given on a graph, one vertex at a time."""

import numpy as np

from ggmcat.linalg.cholesky import cholesky, solve
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit


@jit
def sweep(
    matrix: Floats, adjacency: Bools, vertices: Ints, overshoot: float, ridge: Floats
) -> None:
    """Move each vertex's missing entries to those that its regression on its neighbours implies.

    They move `overshoot` times as far, which still gains if that is below 2. The vertex then takes
    what it can of its `ridge` off the diagonal: at most half of its residual variance.
    """
    order = len(matrix)
    factor, neighbours = np.empty((order, order)), np.empty(order, np.int64)
    weights, implied = np.empty(order), np.empty(order)
    for vertex in vertices:
        degree = 0
        for i in range(order):
            neighbours[degree], implied[i] = i, 0.0
            degree += adjacency[vertex, i] and i != vertex
        for a in range(degree):
            weights[a] = matrix[vertex, neighbours[a]]
            for b in range(a + 1):
                factor[a, b] = matrix[neighbours[a], neighbours[b]]
        if not cholesky(factor, degree):
            continue
        solve(factor, weights, degree)
        for a in range(degree):
            row, weight = matrix[neighbours[a]], weights[a]
            for i in range(order):
                implied[i] += row[i] * weight
        for i in range(order):
            if i != vertex and not adjacency[vertex, i]:
                entry = implied[i] + (overshoot - 1.0) * (implied[i] - matrix[vertex, i])
                matrix[i, vertex] = matrix[vertex, i] = entry
        shed = min(ridge[vertex], max(matrix[vertex, vertex] - implied[vertex], 0.0) / 2)
        matrix[vertex, vertex] -= shed
        ridge[vertex] -= shed
