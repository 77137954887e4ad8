"""The likelihood equations and their derivatives, at eight complex points at once.

Σ equals the data on the diagonal and the edges. Its entries at the non-edges are the unknowns, and
the equations say that K = Σ⁻¹ is zero there. A change dΣ changes K by −K dΣ K.

An array has a row for each entry of a vector, or of a matrix in row order. The row holds that
entry's real part at each of the eight points, and then its imaginary parts. The points share every
instruction, so nothing is pivoted; with random complex data a tiny pivot is rare.
"""

from typing import NamedTuple

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, Lanes, load, store, zeros

Complex = tuple[Lanes, Lanes]

_small = jit(allocates=False, inline=True)


class Equations(NamedTuple):
    order: int
    gaps: Ints
    """The two vertices of each non-edge, the larger first."""
    curve: Floats
    """Three matrices, one after another: the data at time t are A + tB + t²C."""
    precision: Floats
    jacobian: Floats
    """Its factors LDLᵀ: L below the diagonal, 1/D on it, and DLᵀ above."""
    scratch: Floats


@_small
def get(array: Floats, row: int) -> Complex:
    return load(array, row, 0), load(array, row, LANES)


@_small
def put(array: Floats, row: int, value: Complex) -> None:
    store(array, row, 0, value[0])
    store(array, row, LANES, value[1])


@_small
def plus_scaled(a: Complex, real: Lanes, b: Complex) -> Complex:
    return a[0] + real * b[0], a[1] + real * b[1]


@_small
def _times(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@_small
def _minus_product(c: Complex, a: Complex, b: Complex) -> Complex:
    return c[0] - a[0] * b[0] + a[1] * b[1], c[1] - a[0] * b[1] - a[1] * b[0]


@_small
def _reciprocal(a: Complex) -> Complex:
    scale = 1.0 / (a[0] * a[0] + a[1] * a[1])
    return a[0] * scale, 0.0 - a[1] * scale


@jit(allocates=False)
def newton_step(equations: Equations, time: Lanes, point: Floats, step: Floats) -> Lanes:
    """Move `point` towards a solution at this time, and give the squared length of the move."""
    order, gaps, curve, precision, jacobian, scratch = equations
    size, count = order * order, len(gaps)
    for entry in range(size):
        slope = plus_scaled(get(curve, size + entry), time, get(curve, 2 * size + entry))
        put(precision, entry, plus_scaled(get(curve, entry), time, slope))
    for gap in range(count):
        put(precision, gaps[gap, 0] * order + gaps[gap, 1], get(point, gap))
    _invert(precision, order, scratch)
    # The minus sign of dK is in the Jacobian, so the solution is subtracted.
    for gap in range(count):
        i, j = gaps[gap, 0] * order, gaps[gap, 1] * order
        put(step, gap, get(precision, i + gaps[gap, 1]))
        for other in range(gap + 1):
            a, b = gaps[other, 0], gaps[other, 1]
            value = _minus_product((zeros(), zeros()), get(precision, i + a), get(precision, j + b))
            value = _minus_product(value, get(precision, i + b), get(precision, j + a))
            put(jacobian, gap * count + other, value)
    _factor(jacobian, count)
    _solve(jacobian, count, step)
    length = zeros()
    for gap in range(count):
        real, imaginary = get(step, gap)
        put(point, gap, plus_scaled(get(point, gap), zeros() - 1.0, (real, imaginary)))
        length += real * real + imaginary * imaginary
    return length


@jit(allocates=False)
def find_velocity(equations: Equations, time: Lanes, velocity: Floats) -> None:
    """How fast the solution moves with the data, where the last Newton step began."""
    order, gaps, curve, precision, jacobian, scratch = equations
    size = order * order
    for entry in range(size):
        rate = plus_scaled(get(curve, size + entry), 2.0 * time, get(curve, 2 * size + entry))
        put(scratch, entry, rate)
    for gap in range(len(gaps)):
        i, j = gaps[gap, 0] * order, gaps[gap, 1] * order
        if gap == 0 or gaps[gap, 0] != gaps[gap - 1, 0]:  # a row of −K dΣ serves all its gaps
            for a in range(order):
                value = zeros(), zeros()
                for b in range(order):
                    value = _minus_product(
                        value, get(precision, i + b), get(scratch, a * order + b)
                    )
                put(scratch, size + a, value)
        value = zeros(), zeros()
        for a in range(order):
            value = _minus_product(value, get(scratch, size + a), get(precision, j + a))
        put(velocity, gap, value)
    _solve(jacobian, len(gaps), velocity)


@_small
def _invert(matrix: Floats, order: int, column: Floats) -> None:
    """Replace a symmetric matrix, given by its lower triangle, with its inverse, by sweeping."""
    for pivot in range(order):
        for i in range(order):
            put(column, i, get(matrix, max(i, pivot) * order + min(i, pivot)))
        reciprocal = _reciprocal(get(column, pivot))
        for i in range(order):
            ratio = _times(get(column, i), reciprocal)
            for j in range(i + 1):
                entry = i * order + j
                put(matrix, entry, _minus_product(get(matrix, entry), ratio, get(column, j)))
            put(column, order + i, ratio)
        for i in range(order):
            put(matrix, max(i, pivot) * order + min(i, pivot), get(column, order + i))
        put(matrix, pivot * order + pivot, (0.0 - reciprocal[0], 0.0 - reciprocal[1]))
    for i in range(order):  # the sweeps leave minus the inverse
        for j in range(i + 1):
            real, imaginary = get(matrix, i * order + j)
            put(matrix, i * order + j, (0.0 - real, 0.0 - imaginary))
            put(matrix, j * order + i, (0.0 - real, 0.0 - imaginary))


@_small
def _factor(matrix: Floats, size: int) -> None:
    for j in range(size):
        for i in range(j, size):
            value = get(matrix, i * size + j)
            for k in range(j):
                value = _minus_product(value, get(matrix, i * size + k), get(matrix, k * size + j))
            if i == j:
                put(matrix, j * size + j, _reciprocal(value))
            else:
                put(matrix, j * size + i, value)
                put(matrix, i * size + j, _times(value, get(matrix, j * size + j)))


@jit(allocates=False)
def _solve(factors: Floats, size: int, vector: Floats) -> None:
    for i in range(size):
        value = get(vector, i)
        for k in range(i):
            value = _minus_product(value, get(factors, i * size + k), get(vector, k))
        put(vector, i, value)
    for i in range(size - 1, -1, -1):
        value = get(vector, i)
        for k in range(size - 1, i, -1):
            value = _minus_product(value, get(factors, i * size + k), get(vector, k))
        put(vector, i, _times(value, get(factors, i * size + i)))
