"""A compiled search for either certificate, for many small problems. What it finds is checked.

Call a symmetric Ω a stress if it is zero off the graph and SΩ = 0. The stresses form a linear
space, usually of few dimensions, and an obstruction is a semidefinite one. Newton's method
maximises log det(I + Ω) over that space. If there is no maximum, its steps turn into an
obstruction. If there is one, they give a positive definite Y that is orthogonal to every stress,
and a completion follows from Y.

The relation between stresses and the MLE is from Bernstein, Dewar, Gortler, Nixon, Sitharam and
Theran (2024), "Maximum likelihood thresholds via graph rigidity".
"""

import math

import numpy as np

from ggmcat.linalg.cholesky import cholesky, log_det
from ggmcat.linalg.covariance import SINGULAR
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

# The kinds of candidate.
NOTHING = 0
COMPLETION = 1
OBSTRUCTION = 2

_MAX_STEPS = 60  # of Newton's method
_LONGEST_STEP = 1000.0  # as a multiple of Newton's step
_LARGEST_MAXIMUM = 1e9  # a maximum at a larger trace than this is an effect of rounding
_DEPENDENT = 1e-11  # a row counts as zero once it is this small beside its weights

_leaf = jit(allocates=False, arithmetic="reordered")


@jit
def propose(
    matrices: Floats,
    spans: Floats,
    which: Ints,
    adjacencies: Bools,
    wanted: Ints,
    candidates: Floats,
    kinds: Ints,
) -> None:
    """Write a candidate and its kind for each `wanted` graph k, whose S is `matrices[which[k]]`.

    The rows of each matrix in `spans` are an orthonormal basis of the range of that S.
    """
    order = matrices.shape[1]
    pairs = np.empty((order * (order + 1) // 2, 2), np.int64)
    buffers, spare = np.empty((4, order, order)), np.empty((order, order))
    for k in wanted:
        S, span = matrices[which[k]], spans[which[k]]
        count = 0
        for i in range(order):
            for j in range(i + 1):
                pairs[count, 0], pairs[count, 1] = i, j
                count += i == j or adjacencies[k, i, j]
        table, pivots = np.empty((count, span.size + count)), np.empty(count, np.int64)
        stresses = np.empty((2 * _eliminate(span, pairs, table, pivots), order, order))
        _write_stresses(pairs, table, pivots, stresses)
        kinds[k] = _maximise(stresses, buffers, candidates[k])
        if kinds[k] == COMPLETION:
            _vanish_on_graph(span, pairs, table, pivots, spare, candidates[k])
            _add_to(S, spare, candidates[k])


@_leaf
def _eliminate(span: Floats, pairs: Ints, table: Floats, pivots: Ints) -> int:
    """Gaussian elimination on the map from Ω's free entries to span·Ω. Returns its nullity.

    A row of the table is an image, and then the weights of the entries that give it. A row whose
    image vanishes is a stress, and gets the pivot −1.
    """
    order, width, nullity = span.shape[1], span.size, 0
    for a in range(len(table)):
        row, i, j = table[a], pairs[a, 0], pairs[a, 1]
        for c in range(len(row)):
            row[c] = c == width + a
        for s in range(len(span)):
            row[s * order + i] += span[s, j]
            row[s * order + j] += span[s, i]
        for b in range(a):
            pivot = pivots[b]
            if pivot >= 0 and row[pivot] != 0.0:
                multiple = row[pivot] / table[b, pivot]
                for c in range(width + b + 1):
                    row[c] -= multiple * table[b, c]
                row[pivot] = 0.0
        largest, best = 0.0, -1
        for c in range(width, len(row)):
            largest = max(largest, _DEPENDENT * abs(row[c]))
        for c in range(width):
            if abs(row[c]) > largest:
                largest, best = abs(row[c]), c
        pivots[a] = best
        nullity += best < 0
    return nullity


@_leaf
def _write_stresses(pairs: Ints, table: Floats, pivots: Ints, stresses: Floats) -> None:
    """Put a basis of the stresses in the even places of the stack."""
    width, place = table.shape[1] - len(table), 0
    for a in range(len(table)):
        if pivots[a] < 0:
            _diagonal(0.0, stresses[place])
            for b in range(a + 1):
                stresses[place, pairs[b, 0], pairs[b, 1]] += table[a, width + b]
                stresses[place, pairs[b, 1], pairs[b, 0]] += table[a, width + b]
            place += 2


@_leaf
def _maximise(stresses: Floats, buffers: Floats, found: Floats) -> int:
    """Raise log det G, where G = I + a stress, and write an obstruction or Y to `found`."""
    G, step, factor, whitening = buffers[0], buffers[1], buffers[2], buffers[3]
    _diagonal(1.0, G)
    for _ in range(_MAX_STEPS):
        if _log_det_along(G, 0.0, G, factor) == -math.inf:
            break
        _invert_triangle(factor, whitening)
        decrement = _newton_step(stresses, whitening, factor, step)
        if _log_det_along(G, -1.1, step, factor) > -math.inf:
            if np.trace(G) > _LARGEST_MAXIMUM:
                break
            # Y = G⁻¹(G − step)G⁻¹ is definite, and Newton's equations make it orthogonal.
            _combine(1.0, G, -1.0, step, found)
            _congruence(whitening, found, factor, found)
            _congruence(whitening.T, found, factor, found)
            return COMPLETION
        _diagonal(np.trace(step) * SINGULAR / (2 * len(G)), found)
        if _log_det_along(found, 1.0, step, factor) > -math.inf:
            _combine(0.0, G, 1.0, step, found)
            return OBSTRUCTION
        length = 1.0 if decrement < 0.5 else 1.0 / 2 ** math.ceil(math.log2(1.0 + decrement))
        value = _log_det_along(G, length, step, factor)
        while length < _LONGEST_STEP:
            longer = _log_det_along(G, 2 * length, step, factor)
            if not longer > value:
                break
            length, value = 2 * length, longer
        _combine(1.0, G, length, step, G)
    _combine(1.0, G, 0.0, G, found)  # it grew along an obstruction, which rounding has blurred
    return OBSTRUCTION


@_leaf
def _newton_step(stresses: Floats, whitening: Floats, buffer: Floats, step: Floats) -> float:
    """Write the step and return its decrement.

    Each stress is followed in the stack by its whitened form. Making those orthonormal solves
    Newton's equations, and loses half as many digits as forming the Hessian would.
    """
    _diagonal(0.0, step)
    squared = 0.0
    for a in range(0, len(stresses), 2):
        stress, whitened = stresses[a], stresses[a + 1]
        _congruence(whitening, stress, buffer, whitened)
        for b in range(0, a, 2):
            overlap = _inner(whitened, stresses[b + 1])
            _combine(1.0, stress, -overlap, stresses[b], stress)
            _combine(1.0, whitened, -overlap, stresses[b + 1], whitened)
        scale = 1.0 / math.sqrt(_inner(whitened, whitened))
        _combine(scale, stress, 0.0, stress, stress)
        _combine(scale, whitened, 0.0, whitened, whitened)
        _combine(1.0, step, np.trace(whitened), stress, step)
        squared += np.trace(whitened) ** 2
    return math.sqrt(squared)


@_leaf
def _vanish_on_graph(
    span: Floats, pairs: Ints, table: Floats, pivots: Ints, M: Floats, Y: Floats
) -> None:
    """Subtract Mᵀ·span and its transpose from Y, with the M that leaves it zero on the graph.

    There is such an M since Y is orthogonal to the stresses. Y stays definite on the kernel of S.
    """
    order, width = len(Y), span.size
    _diagonal(0.0, M)
    for a in range(len(table) - 1, -1, -1):
        pivot = pivots[a]
        if pivot >= 0:
            rest = 0.0
            for b in range(a + 1):
                rest += 2 * table[a, width + b] * Y[pairs[b, 0], pairs[b, 1]]
            for s in range(len(span)):
                for i in range(order):
                    rest -= table[a, s * order + i] * M[s, i]
            M[pivot // order, pivot % order] = rest / table[a, pivot]
    for s in range(len(span)):
        for i in range(order):
            for j in range(order):
                Y[i, j] -= (M[s, i] * span[s, j] + M[s, j] * span[s, i]) / 2


@_leaf
def _add_to(S: Floats, factor: Floats, filling: Floats) -> None:
    """Replace the filling by S + ε·filling, for an ε that is safely small enough to be definite."""
    length = 1.0 / math.sqrt(_inner(filling, filling))
    while length > 1e-18 and _log_det_along(S, 2 * length, filling, factor) == -math.inf:
        length /= 4
    _combine(1.0, S, length, filling, filling)


@_leaf
def _log_det_along(A: Floats, length: float, B: Floats, factor: Floats) -> float:
    """log det(A + length·B), or −∞ if that is not definite. Its Cholesky factor is kept."""
    _combine(1.0, A, length, B, factor)
    return log_det(factor, len(A)) if cholesky(factor, len(A)) else -math.inf


@_leaf
def _invert_triangle(factor: Floats, inverse: Floats) -> None:
    _diagonal(1.0, inverse)
    for i in range(len(factor)):
        for k in range(i):
            for j in range(k + 1):
                inverse[i, j] -= factor[i, k] * inverse[k, j]
        for j in range(i + 1):
            inverse[i, j] /= factor[i, i]


@_leaf
def _congruence(T: Floats, A: Floats, buffer: Floats, out: Floats) -> None:
    """out = T·A·Tᵀ for a symmetric A, which may be `out` itself."""
    for i in range(len(A)):
        for j in range(len(A)):
            total = 0.0
            for k in range(len(A)):
                total += T[i, k] * A[j, k]
            buffer[i, j] = total
    for i in range(len(A)):
        for j in range(i + 1):
            total = 0.0
            for k in range(len(A)):
                total += buffer[i, k] * T[j, k]
            out[i, j] = out[j, i] = total


@_leaf
def _combine(a: float, A: Floats, b: float, B: Floats, out: Floats) -> None:
    for i in range(len(A)):
        for j in range(len(A)):
            out[i, j] = a * A[i, j] + b * B[i, j]


@_leaf
def _inner(A: Floats, B: Floats) -> float:
    total = 0.0
    for i in range(len(A)):
        for j in range(len(A)):
            total += A[i, j] * B[i, j]
    return total


@_leaf
def _diagonal(value: float, out: Floats) -> None:
    for i in range(len(out)):
        for j in range(len(out)):
            out[i, j] = value * (i == j)
