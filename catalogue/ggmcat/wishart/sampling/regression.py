"""The normal approximation to the posterior of K, as a regression with a variable for each entry.

With many rows K is close to normal, with precision H = (δ + N − 2) Σ ⊗ Σ at Σ = D / (δ + N − 2).
Choosing the graph is then like choosing variables in a regression with Gram matrix H. The sweep
operator keeps that regression. Its updates of rank one wait and are applied in groups, which is
several times faster.
"""

import math
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_MOST_WAITING = 16  # a multiple of 4


class Regression(NamedTuple):
    """The swept H. Its variables are the entries K_ij with i > j, and half of each K_ii."""

    ends: Ints
    """[variable]: its i and j."""
    gram: Floats
    """The lower triangle, but for the updates that wait."""
    waiting: Floats
    weights: Floats
    """Each update that waits takes weight × row × rowᵀ from `gram`."""
    variances: Floats
    """The diagonal, which is negative for a variable in the regression."""
    residuals: Floats
    row: Floats

    @classmethod
    def empty(cls, order: int) -> "Regression":
        ends = np.column_stack(np.tril_indices(order))
        size = len(ends)
        waiting, weights = np.zeros((_MOST_WAITING, size)), np.zeros(_MOST_WAITING)
        return cls(ends, np.zeros((size, size)), waiting, weights, *np.zeros((3, size)))


@jit(allocates=False, arithmetic="fused")
def start_afresh(regression: Regression, about: Floats, scale: Floats, shape: float) -> None:
    """Approximate at Σ = `about` / (`shape` − 2), with no variable in the regression."""
    ends, gram, _, _, variances, residuals, _ = regression
    for f in range(len(ends)):
        i, j = ends[f, 0], ends[f, 1]
        for g in range(f + 1):
            k, m = ends[g, 0], ends[g, 1]
            gram[f, g] = (about[i, k] * about[j, m] + about[i, m] * about[j, k]) / (shape - 2)
        variances[f], residuals[f] = gram[f, f], 2 * about[i, j] - scale[i, j]


@jit(allocates=False, arithmetic="fused")
def shift_entries(
    regression: Regression, f: int, changes_graph: bool, normal: float, precision: Floats,
    trial: Floats,
) -> float:  # fmt: skip
    """Set variable f to 0 if it is in the regression, and else draw it. Shift the others to suit.

    The lower triangle of the new K goes into `trial`. Returns the change in the logarithm of the
    normal approximation, which is −curvature (step − centre)² / 2 along the shift.
    """
    ends, _, _, _, variances, residuals, row = regression
    inverse = 1 / abs(variances[f])
    if variances[f] < 0:
        curvature, step = inverse, -precision[ends[f, 0], ends[f, 1]]
        centre, slope = residuals[f] + step, -step * inverse
    else:
        curvature, centre = variances[f], residuals[f]
        for g in range(f, f if changes_graph else len(row)):  # entries that are yet to be swept in
            k, m = ends[g, 0], ends[g, 1]
            centre -= row[g] * precision[k, m] * (0.5 if k == m else 1.0)
        centre *= inverse
        step = centre + normal * math.sqrt(inverse)
        slope = -step
    for g in range(len(row)):
        k, m = ends[g, 0], ends[g, 1]
        change = step if g == f else slope * row[g] * (variances[g] < 0)
        trial[k, m] = precision[k, m] + (2 * change if k == m else change)
    return curvature * step * (centre - step / 2)


@jit(allocates=False, arithmetic="fused")
def load_row(regression: Regression, f: int, count: int) -> None:
    """Put row f of the swept H, with the `count` updates that wait, in `regression.row`."""
    _, gram, waiting, weights, _, _, row = regression
    for g in range(len(row)):
        row[g] = gram[max(f, g), min(f, g)]
    for place in range(count):
        factor = weights[place] * waiting[place, f]
        for g in range(len(row)):
            row[g] -= factor * waiting[place, g]


@jit(allocates=False, arithmetic="fused")
def sweep_variable(regression: Regression, f: int, count: int) -> int:
    """Sweep f, whose row is loaded, in or out. Return how many updates then wait."""
    _, gram, waiting, weights, variances, residuals, row = regression
    inverse, residual = 1 / variances[f], residuals[f]
    for g in range(len(row)):
        variances[g] -= row[g] * row[g] * inverse
        residuals[g] -= row[g] * residual * inverse
        gram[max(f, g), min(f, g)] = row[g] * abs(inverse)
        waiting[count, g] = row[g]
    variances[f] = gram[f, f] = -inverse
    residuals[f], weights[count] = residual * abs(inverse), inverse
    for place in range(count + 1):
        waiting[place, f] = 0.0
    if count + 1 < len(weights):
        return count + 1
    for g in range(len(row)):
        for place in range(0, len(weights), 4):
            a, b, c, d = waiting[place], waiting[place + 1], waiting[place + 2], waiting[place + 3]
            wa, wb = weights[place] * a[g], weights[place + 1] * b[g]
            wc, wd = weights[place + 2] * c[g], weights[place + 3] * d[g]
            for k in range(g + 1):
                gram[g, k] -= wa * a[k] + wb * b[k] + wc * c[k] + wd * d[k]
    return 0
