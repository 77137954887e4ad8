"""Graphical lasso by columns: the method that works at any size.

It maximises log det W over |W_ij − S_ij| ≤ α one column at a time, which is a lasso regression
of that variable on the rest. A regression sees only the variable's present neighbours. Any other
variable whose bound the new column would break becomes a neighbour for the next time.

Friedman, Hastie and Tibshirani (2008), Sparse inverse covariance estimation with the graphical
lasso.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.lasso.columns.problem import Problem
from ggmcat.lasso.columns.update import Estimate, Span, update_column
from ggmcat.lasso.optimality import ROUNDING, TOLERANCE, column_residual
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.jit import jit

_FAST = 0.15  # while a sweep cuts the change to this share, there is no need to overshoot

_kernel = jit(allocates=False, arithmetic="fused")


class Caution(NamedTuple):
    """How far the method may stray from exact steps, which are slow but sure."""

    slack: float  # the error allowed in a regression, as a share of its unexplained variance
    overshoot: float  # a column moves this many times as far as its regression says
    sweeps: int  # after so many it gives up


@_kernel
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
    S, penalties, unit, size = problem.sample, problem.penalties, problem.unit, len(problem.unit)
    W, slack = estimate.covariance, caution.slack
    worst, stop = 0.0, 0
    while stop < size:
        # The next component, and the penalty at which it would have no edge.
        start, stop, stage = stop, stop + 1, 0.0
        while stop < size and problem.links[stop] > alpha:
            stop, stage = stop + 1, max(stage, problem.links[stop])
        if stop == start + 1:
            continue
        span, stage = (start, stop), min(stage, last)
        goal, change, overshoot, residual = TOLERANCE, np.inf, 1.0, np.inf
        for sweep in range(1, caution.sweeps + 1):
            if stage > alpha:
                # Halving the penalty in stages keeps the neighbourhoods small. Mixing W with S
                # makes it feasible at each stage, and keeps it positive definite.
                share, stage = max(alpha / stage, 0.5), max(alpha, stage / 2)
                _mix(S, W, share, span)
                change = np.inf
            previous, change = change, 0.0
            for j in range(start, stop):
                scale = stage * unit[j]
                moved = update_column(S, penalties, scale, estimate, j, span, slack, overshoot)
                if moved == np.inf or interrupted[0]:
                    return np.inf
                change = max(change, moved)
            if change > _FAST * previous:
                overshoot = caution.overshoot
            if stage == alpha and (change <= goal or sweep == caution.sweeps):
                residual, magnitude = _form_precision(estimate, span)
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
