"""Linear algebra modulo the prime 2⁶¹ − 1. Residues are int64, from 0 to PRIME − 1."""

from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit

PRIME = 2**61 - 1
_LOW_30 = 2**30 - 1
_LOW_31 = 2**31 - 1
_NARROW = 16  # columns, up to which the inverses would take most of the time


@jit(allocates=False)
def subtract(a: int, b: int) -> int:
    difference = a - b
    return difference + PRIME if difference < 0 else difference


@jit(allocates=False)
def multiply(a: int, b: int) -> int:
    """The product, using 2⁶¹ ≡ 1. Products of 31-bit halves cannot overflow, and they vectorise."""
    a_high, a_low = (a >> 31) & _LOW_30, a & _LOW_31
    b_high, b_low = (b >> 31) & _LOW_30, b & _LOW_31
    cross = a_high * b_low + a_low * b_high
    total = 2 * a_high * b_high + (cross >> 30) + ((cross & _LOW_30) << 31) + a_low * b_low
    return subtract((total & PRIME) + (total >> 61), PRIME)


@jit(allocates=False)
def invert(a: int) -> int:
    """The inverse of a non-zero residue, by Euclid's algorithm."""
    b, inverse, other = PRIME, 1, 0
    while a > 1:
        quotient = b // a
        a, b = b - quotient * a, a
        inverse, other = other - quotient * inverse, inverse
    return subtract(inverse, 0)


@jit(allocates=False)
def subtract_multiple(target: Ints, factor: int, source: Ints) -> None:
    for index in range(len(target)):
        target[index] = subtract(target[index], multiply(factor, source[index]))


@jit(allocates=False)
def eliminate(matrix: Ints, width: int, pivot_rows: Ints, start: int, stop: int) -> int:
    """Reduce rows start to stop − 1 by the rows above them, and count the independent ones.

    This is an LU factorisation in place of the first `width` columns. `pivot_rows[c]` becomes the
    row whose pivot is in column c, or −1. A row then holds its multipliers, the inverse of its
    pivot, and the rest of the reduced row. Zeros are skipped, so a good column order saves work.
    """
    if start == 0:
        for column in range(width):
            pivot_rows[column] = -1
    independent = 0
    for index in range(start, stop):
        row = matrix[index]
        for column in range(width):
            if row[column] == 0:
                continue
            if pivot_rows[column] < 0:
                pivot_rows[column] = index
                row[column] = invert(row[column])
                independent += 1
                break
            above = matrix[pivot_rows[column]]
            row[column] = multiply(row[column], above[column])
            subtract_multiple(row[column + 1 : width], row[column], above[column + 1 : width])
    return independent


@jit(allocates=False)
def rank_of(matrix: Ints, width: int, pivot_rows: Ints, height: int) -> int:
    """`eliminate`, for the rank alone. A narrow matrix takes more products, but no inverse."""
    if width > _NARROW:
        return eliminate(matrix, width, pivot_rows, 0, height)
    rank = 0
    for column in range(width):
        pivot_rows[column] = -1
    for index in range(height):
        for column in range(width if rank < width else 0):
            if matrix[index, column] == 0:
                continue
            above = pivot_rows[column]
            if above < 0:
                pivot_rows[column] = index
                rank += 1
                break
            for later in range(column + 1, width):
                scaled = multiply(matrix[index, later], matrix[above, column])
                cancelled = multiply(matrix[index, column], matrix[above, later])
                matrix[index, later] = subtract(scaled, cancelled)
    return rank


@jit(allocates=False)
def cancel_rows(matrix: Ints, pivot_rows: Ints, weights: Ints, owed: Ints) -> None:
    """After `eliminate`, reweight the independent rows so that the original rows sum to zero.

    The dependent rows keep their `weights`. `owed` has a place for each column, and gathers the
    multiple of that column's pivot row that the later rows leave to be cancelled.
    """
    for column in range(len(owed)):
        owed[column] = 0
    for index in range(len(weights) - 1, -1, -1):
        pivot = 0
        while pivot < len(owed) and pivot_rows[pivot] != index:
            pivot += 1
        if pivot < len(owed):
            weights[index] = owed[pivot]
        subtract_multiple(owed[:pivot], weights[index], matrix[index, :pivot])
