"""Small dense kernels: a Cholesky factor, and the solve, inverse and determinant that it gives.

Each works on the leading `size` × `size` block of buffers that the caller owns, so that one buffer
serves problems of any size and a hot loop allocates nothing.
"""

import math

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

_kernel = jit(allocates=False, arithmetic="reordered")


@_kernel
def cholesky(matrix: Floats, size: int) -> bool:
    """Overwrite the lower triangle with L, where LLᵀ = matrix; False if it is not definite.

    The strict upper triangle is neither read nor written.
    """
    for j in range(size):
        pivot = matrix[j, j]
        for k in range(j):
            pivot -= matrix[j, k] * matrix[j, k]
        if not pivot > 0.0:
            return False
        matrix[j, j] = math.sqrt(pivot)
        reciprocal = 1.0 / matrix[j, j]
        for i in range(j + 1, size):
            entry = matrix[i, j]
            for k in range(j):
                entry -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = entry * reciprocal
    return True


@_kernel
def solve(factor: Floats, vector: Floats, size: int) -> None:
    """Overwrite `vector` with x, where LLᵀx = vector."""
    for i in range(size):
        entry = vector[i]
        for k in range(i):
            entry -= factor[i, k] * vector[k]
        vector[i] = entry / factor[i, i]
    for i in range(size - 1, -1, -1):
        entry = vector[i] / factor[i, i]
        vector[i] = entry
        for k in range(i):
            vector[k] -= factor[i, k] * entry


@_kernel
def invert(factor: Floats, inverse: Floats, size: int) -> None:
    """Write (LLᵀ)⁻¹, both triangles, to `inverse`, which must not be `factor`."""
    # Row i of Lᵀ(LLᵀ)⁻¹ = L⁻¹ gives row i of the inverse from the rows below it.
    for i in range(size - 1, -1, -1):
        reciprocal = 1.0 / factor[i, i]
        diagonal = reciprocal
        for j in range(i + 1, size):
            entry = 0.0
            for k in range(i + 1, size):
                entry -= factor[k, i] * inverse[j, k]
            entry *= reciprocal
            inverse[i, j] = entry
            inverse[j, i] = entry
            diagonal -= factor[j, i] * entry
        inverse[i, i] = diagonal * reciprocal


@_kernel
def log_det(factor: Floats, size: int) -> float:
    """log det LLᵀ."""
    total = 0.0
    for i in range(size):
        total += math.log(factor[i, i])
    return 2.0 * total
