"""The lasso regression of one variable on a few others, by conjugate gradients.

With the weights' signs fixed the problem is quadratic. A weight that reaches zero is held there.
"""

import math

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, largest, load, repeated, store, total, zeros

# The rows of `work`. The caller sets the first three, and pads the weights with zeros.
WEIGHT = 0  # β
PULL = 1  # s − gram·β, which is minus the gradient without the penalty
PENALTY = 2
_SIGN = 3  # of each weight; 0 for one that is held at zero
_DIRECTION = 4  # of the next step
_PRODUCT = 5  # gram times that direction
WORK_ROWS = 6

_GAIN = 0.2  # a regression stops once its error has fallen to this share
_LEAST_ERROR = 1e-16  # rounding allows no less


@jit(allocates=False, arithmetic="fused")
def regress(gram: Floats, work: Floats, count: int, allowed: float) -> bool:
    """Lower βᵀ·gram·β/2 − sᵀβ + Σ penalty·|β| over `count` weights β.

    The error falls to a fixed share of its first value, or of `allowed` if that is less. False if
    `gram` proves not to be definite. Each row of `gram` holds a strip of that matrix, eight
    columns wide, so that a product reads it in order.
    """
    store(work, _SIGN, max(count - 1, 0) & -LANES, zeros())
    for a in range(count):
        weight, pull, penalty = work[WEIGHT, a], work[PULL, a], work[PENALTY, a]
        sign = math.copysign(1.0, weight or pull) if weight or abs(pull) > penalty else 0.0
        work[_SIGN, a], work[PULL, a] = sign, pull - sign * penalty
    squares = zeros()
    for i in range(0, count, LANES):
        pull = load(work, PULL, i) * abs(load(work, _SIGN, i))
        store(work, PULL, i, pull)
        store(work, _DIRECTION, i, zeros())
        squares += pull * pull
    error, momentum = total(squares), 0.0
    goal = max(_GAIN * _GAIN * min(error, allowed * allowed), _LEAST_ERROR * _LEAST_ERROR)

    for _ in range(10 * count):
        if error <= goal:
            break
        for i in range(0, count, LANES):
            store(work, _DIRECTION, i, load(work, PULL, i) + momentum * load(work, _DIRECTION, i))
        curvature = zeros()
        for i in range(0, count, LANES):
            strip = i // LANES
            w = x = y = z = zeros()  # Four sums run side by side, so that none waits for another.
            for a in range(0, count, 4):
                w += repeated(work, _DIRECTION, a) * load(gram, strip, LANES * a)
                x += repeated(work, _DIRECTION, a + 1) * load(gram, strip, LANES * (a + 1))
                y += repeated(work, _DIRECTION, a + 2) * load(gram, strip, LANES * (a + 2))
                z += repeated(work, _DIRECTION, a + 3) * load(gram, strip, LANES * (a + 3))
            product = ((w + x) + (y + z)) * abs(load(work, _SIGN, i))
            store(work, _PRODUCT, i, product)
            curvature += product * load(work, _DIRECTION, i)
        length = error / total(curvature)
        if not length > 0.0:
            return False

        # Stop short where the first weight would change its sign.
        crossing, held = zeros(), -1
        for i in range(0, count, LANES):
            weight = load(work, WEIGHT, i) + length * load(work, _DIRECTION, i)
            crossing = max(crossing, -1.0 * weight * load(work, _SIGN, i))
        if largest(crossing) > 0.0:
            for a in range(count):
                if (work[WEIGHT, a] + length * work[_DIRECTION, a]) * work[_SIGN, a] < 0.0:
                    length, held = -work[WEIGHT, a] / work[_DIRECTION, a], a
        if held >= 0:
            for row in range(WORK_ROWS):
                work[row, held] = 0.0

        squares = zeros()
        for i in range(0, count, LANES):
            store(work, WEIGHT, i, load(work, WEIGHT, i) + length * load(work, _DIRECTION, i))
            pull = load(work, PULL, i) - length * load(work, _PRODUCT, i)
            store(work, PULL, i, pull)
            squares += pull * pull
        momentum, error = total(squares) / error if held < 0 else 0.0, total(squares)
    return True
