"""The linear equations of a Newton step on log det, and two ways to solve them.

They say that M·X·M has given entries at some pairs, where the symmetric X is zero at all others.
With a covariance as M, their matrix is also that of Fisher's information.
"""

import math
from collections.abc import Callable

import numpy as np

from ggmcat.linalg.dense import factor_in_panels
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import interpreted, jit


@jit(allocates=False)
def fill_hessian(matrix: Floats, pairs: Ints, count: int, hessian: Floats) -> None:
    """The lower triangle of the map X ↦ matrix·X·matrix, on symmetric X free only at `pairs`."""
    for a in range(count):
        i, j = pairs[a, 0], pairs[a, 1]
        for b in range(a + 1):
            k, m = pairs[b, 0], pairs[b, 1]
            hessian[a, b] = matrix[i, k] * matrix[j, m] + matrix[i, m] * matrix[j, k]


def hessian_factor(matrix: Floats, pairs: Ints) -> Floats:
    """The Cholesky factor of that map; LinAlgError if rounding leaves it none."""
    hessian = np.zeros((len(pairs), len(pairs)))
    # The catalogue's build needs only the two pairs of a 4-cycle, and is spared the compilation.
    fill = fill_hessian if len(pairs) > 2 else interpreted(fill_hessian)
    fill(matrix, np.ascontiguousarray(pairs), len(pairs), hessian)
    return factor_in_panels(hessian)


def conjugate_gradients(
    operator: Callable[[Floats], Floats],
    right_side: Floats,
    steps: int,
    tolerance: float,
    preconditioner: Callable[[Floats], Floats] = np.copy,
) -> tuple[Floats, bool]:
    """Solve operator(X) = right_side, and say whether `steps` were enough.

    Each step raises X·right_side. They end once the rise that is left, as the preconditioner
    judges it, is at most `tolerance` times the rise so far.
    """
    solution, direction = np.zeros_like(right_side), np.zeros_like(right_side)
    residual, gain, previous = right_side.copy(), 0.0, math.inf
    for _ in range(steps):
        guess = preconditioner(residual)
        size = float(np.vdot(residual, guess))
        if size <= tolerance * gain:
            return solution, True
        direction = guess + size / previous * direction
        image = operator(direction)
        if not (curvature := float(np.vdot(direction, image))) > 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * image
        gain, previous = gain + size * size / curvature, size
    return solution, False
