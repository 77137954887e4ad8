"""Graphical lasso by columns: the method that works at any size.

It maximises log det W over |W_ij − S_ij| ≤ α one column at a time, which is a lasso regression
of that variable on the rest. A regression sees only the variable's present neighbours. Any other
variable whose bound the new column would break becomes a neighbour for the next time.

Friedman, Hastie and Tibshirani (2008), Sparse inverse covariance estimation with the graphical
lasso.
"""

import math
from typing import NamedTuple

import numpy as np

from ggmcat.lasso.columns.problem import Problem
from ggmcat.lasso.columns.regression import PENALTY, PULL, WEIGHT, regress
from ggmcat.lasso.lanes import LANES, indices, largest, load, load_down, pick, store, zeros
from ggmcat.lasso.optimality import ROUNDING, TOLERANCE, column_residual, combine_rows
from ggmcat.likelihood.covariance import SINGULAR
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

_MAX_REPEATS = 50
_FAST = 0.15  # while a sweep cuts the change to this share, there is no need to overshoot

_kernel = jit(allocates=False, arithmetic="fused", internal=True)

Span = tuple[int, int]
"""The variables start ≤ j < stop of one component."""


class Estimate(NamedTuple):
    """The estimate so far. Variable j has its neighbours in the first counts[j] places of a row."""

    covariance: Floats  # W
    counts: Ints
    neighbours: Ints
    weights: Floats  # β, the regression of j on its neighbours
    entries: Floats  # K between j and its neighbours
    variances: Floats  # what each regression leaves unexplained, which is 1/K_jj
    gram: Floats  # a buffer for W among the neighbours of one variable
    work: Floats  # buffers for a regression; after it, the first row takes Wβ


class Caution(NamedTuple):
    """How far the method may stray from exact steps, which are slow but sure."""

    slack: float  # the error allowed in a regression, as a share of its unexplained variance
    overshoot: float  # a column moves this many times as far as its regression says
    sweeps: int  # after so many it gives up


@jit(allocates=False, arithmetic="fused")
def descend(
    problem: Problem,
    estimate: Estimate,
    caution: Caution,
    last: float,
    alpha: float,
    interrupted: Bools,
) -> float:
    """Go from the solution at the penalty `last` to that at `alpha`, which is no larger.

    Returns the residual, infinite on a breakdown. Another thread may set `interrupted[0]`.
    """
    S, W, size = problem.sample, estimate.covariance, len(problem.order)
    worst, stop = 0.0, size - size  # for a literal 0, numba would compile the callees twice
    while stop < size:
        start, stop, stage = stop, stop + 1, 0.0
        while stop < size and problem.links[stop] > alpha:
            stop, stage = stop + 1, max(stage, problem.links[stop])
        if stop == start + 1:
            continue
        stage, goal, change, overshoot, residual = min(stage, last), TOLERANCE, np.inf, 1.0, np.inf
        for sweep in range(1, caution.sweeps + 1):
            if stage > alpha:
                # Halving the penalty in stages keeps the neighbourhoods small. Mixing W with S
                # makes it feasible at each stage, and keeps it positive definite.
                share, stage = max(alpha / stage, 0.5), max(alpha, stage / 2)
                _mix(S, W, share, (start, stop))
                change = np.inf
            previous, change = change, 0.0
            for j in range(start, stop):
                moved = _update_column(
                    S, problem.penalties, stage * problem.unit[j], estimate, j, (start, stop),
                    caution.slack, overshoot,
                )  # fmt: skip
                if moved == np.inf or interrupted[0]:
                    return np.inf
                change = max(change, moved)
            if change > _FAST * previous:
                overshoot = caution.overshoot
            if stage == alpha and (change <= goal or sweep == caution.sweeps):
                residual, magnitude = _form_precision(estimate, (start, stop))
                # An error in W is magnified in K, so aim lower while rounding allows it.
                wanted = min(TOLERANCE, max(TOLERANCE / magnitude, 8 * ROUNDING * magnitude))
                if residual <= wanted or change <= 4 * ROUNDING:
                    break
                goal = max(change * wanted / residual, 4 * ROUNDING)
        worst = max(worst, residual)
    return worst


@_kernel
def _mix(S: Floats, W: Floats, share: float, span: Span) -> None:
    start, stop = np.uint64(span[0]), np.uint64(span[1])
    for i in range(start, stop):
        for j in range(start, stop):
            W[i, j] = S[i, j] + share * (W[i, j] - S[i, j])


@_kernel
def _update_column(
    S: Floats,
    penalties: Floats,
    scale: float,
    estimate: Estimate,
    j: int,
    span: Span,
    slack: float,
    overshoot: float,
) -> float:
    """Give a column of W its best value. Returns the change, infinite if W is not definite."""
    W, counts, neighbours, weights, _, variances, gram, work = estimate
    row, change = min(j, len(penalties) - 1), zeros()
    error, block = 0.0, j & -LANES
    for repeats in range(_MAX_REPEATS):
        count = counts[j]
        for a in range(count if j > block else 0):
            store(W, neighbours[j, a], block, load_down(W, block, neighbours[j, a]))
        for i in range(0, count, LANES):
            near, fitted = indices(neighbours, j, i), zeros()
            for a in range(count):
                lanes = pick(W, neighbours[j, a], near)
                store(gram, a, i, lanes)
                fitted += weights[j, a] * lanes
            store(work, WEIGHT, i, load(weights, j, i))
            store(work, PULL, i, pick(S, j, near) - fitted)
            store(work, PENALTY, i, scale * pick(penalties, row, near))
        if not regress(gram, work, count, slack * variances[j]):
            return np.inf
        kept = 0
        for a in range(count):
            weights[j, a] = 0.0
            neighbours[j, kept], weights[j, kept] = neighbours[j, a], work[WEIGHT, a]
            kept += work[WEIGHT, a] != 0.0
        combine_rows(W, neighbours[j, :kept], weights[j, :kept], span, work)
        variance = 1.0
        for a in range(kept):
            k = neighbours[j, a]
            variance -= weights[j, a] * work[0, k]
            work[1, a] = S[j, k] - math.copysign(scale * penalties[row, k], weights[j, a])
            error = max(error, abs(work[1, a] - work[0, k]))
            work[0, k] = W[j, k] = S[j, k]
        if not variance > SINGULAR:
            return np.inf
        work[0, j], variances[j], excess = 1.0, variance, zeros()
        for i in range(span[0] & -LANES, span[1], LANES):
            old, new, s = load(W, j, i), load(work, 0, i), load(S, j, i)
            bound = scale * load(penalties, row, i)
            change, excess = max(change, abs(new - old)), max(excess, abs(new - s) - bound)
            store(W, j, i, min(max(old + overshoot * (new - old), s - bound), s + bound))
        for a in range(kept):
            W[j, neighbours[j, a]] = work[1, a]
        if largest(excess) > 0.0:
            for k in range(span[0], span[1]):
                if abs(work[0, k] - S[j, k]) > scale * penalties[row, k]:
                    neighbours[j, kept] = k
                    kept += 1
        counts[j] = kept
        # A small excess can wait for the next sweep, unless it is so small that none would come.
        is_faint = 0.0 < largest(excess) <= TOLERANCE and not repeats
        if largest(excess) <= slack * variance and not is_faint:
            break
    for i in range(block, block + LANES):
        W[i, j] = W[j, i]
    if j + 1 == min(block + LANES, span[1]):
        for i in range(span[0], span[1]):
            store(W, i, block, load_down(W, block, i))
    return max(largest(change), error)


@_kernel
def _form_precision(estimate: Estimate, span: Span) -> tuple[float, float]:
    """Form a symmetric K from the regressions. Returns the residual and the largest K_jj."""
    W, counts, neighbours, weights, entries, variances, _, work = estimate
    residual = magnitude = 0.0
    for j in range(span[0], span[1]):
        variances[j] = 1.0
        for a in range(counts[j]):
            variances[j] -= weights[j, a] * W[j, neighbours[j, a]]
    for j in range(span[0], span[1]):
        count, K_jj = counts[j], 1.0 / variances[j]
        for a in range(count):
            k, b, entries[j, a] = neighbours[j, a], 0, 0.0
            while b < counts[k] and neighbours[k, b] != j:
                b += 1
            if weights[j, a] * weights[k, b] > 0.0:
                entries[j, a] = -(weights[j, a] / variances[j] + weights[k, b] / variances[k]) / 2
        error = column_residual(W, j, K_jj, neighbours[j, :count], entries[j, :count], span, work)
        residual, magnitude = max(residual, error), max(magnitude, K_jj)
    return residual, magnitude
