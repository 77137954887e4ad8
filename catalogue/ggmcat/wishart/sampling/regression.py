"""The normal approximation to the posterior of K, as a regression with a variable for each entry.

With many rows K is close to normal, with precision H = (δ + N − 2) Σ ⊗ Σ at Σ = D / (δ + N − 2).
Choosing the graph is then like choosing variables in a regression with Gram matrix H. The sweep
operator keeps that regression. Each sweep changes H by a matrix of rank one. Those changes are
queued and applied in groups, which is several times faster.
"""

import math
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_QUEUE_LENGTH = 16  # a multiple of 4, since the changes are applied four at a time


class Regression(NamedTuple):
    """The swept H. Its variables are the entries K_ij with i > j, and half of each K_ii."""

    ends: Ints
    """[variable]: its i and j."""
    gram: Floats
    """The lower triangle, without the queued changes."""
    queue: Floats
    weights: Floats
    """Queued change k takes weights[k] × queue[k] queue[k]ᵀ from `gram`."""
    variances: Floats
    """The diagonal, which is negative for a variable in the regression."""
    residuals: Floats
    row: Floats
    """The one that `load_row` loaded last."""

    @classmethod
    def empty(cls, order: int) -> "Regression":
        ends = np.column_stack(np.tril_indices(order))
        size = len(ends)
        queue, weights = np.zeros((_QUEUE_LENGTH, size)), np.zeros(_QUEUE_LENGTH)
        return cls(ends, np.zeros((size, size)), queue, weights, *np.zeros((3, size)))


@jit(allocates=False, arithmetic="fused")
def start_afresh(regression: Regression, about: Floats, scale: Floats, shape: float) -> None:
    """Approximate at Σ = `about` / (`shape` − 2), with no variable in the regression."""
    ends, gram = regression.ends, regression.gram
    for f in range(len(ends)):
        i, j = ends[f, 0], ends[f, 1]
        for g in range(f + 1):
            k, m = ends[g, 0], ends[g, 1]
            gram[f, g] = (about[i, k] * about[j, m] + about[i, m] * about[j, k]) / (shape - 2)
        regression.variances[f] = gram[f, f]
        regression.residuals[f] = 2 * about[i, j] - scale[i, j]


@jit(allocates=False, arithmetic="fused")
def shift_entries(
    regression: Regression,
    f: int,
    changes_graph: bool,
    normal: float,
    precision: Floats,
    trial: Floats,
) -> float:
    """Set variable f to 0 if it is in the regression, and else draw it. Shift the others to suit.

    The lower triangle of the new K goes into `trial`. Returns the change in the logarithm of the
    normal approximation, which is −curvature (step − centre)² / 2 along the shift.
    """
    ends, row = regression.ends, regression.row
    variances, residuals = regression.variances, regression.residuals
    inverse = 1 / abs(variances[f])
    if variances[f] < 0:
        curvature, step = inverse, -precision[ends[f, 0], ends[f, 1]]
        centre, slope = residuals[f] + step, -step * inverse
    else:
        curvature, centre = variances[f], residuals[f]
        # While K is redrawn on its own graph, the entries from f on are not yet in the regression.
        for g in range(f, f if changes_graph else len(row)):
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
def load_row(regression: Regression, f: int, queued: int) -> None:
    """Put row f of the swept H, after the `queued` changes, in `regression.row`."""
    gram, queue, row = regression.gram, regression.queue, regression.row
    for g in range(len(row)):
        row[g] = gram[max(f, g), min(f, g)]
    for place in range(queued):
        factor = regression.weights[place] * queue[place, f]
        for g in range(len(row)):
            row[g] -= factor * queue[place, g]


@jit(allocates=False, arithmetic="fused")
def sweep_variable(regression: Regression, f: int, queued: int) -> int:
    """Sweep f, whose row is loaded, in or out. Return how many changes are then queued."""
    _, gram, queue, weights, variances, residuals, row = regression
    inverse, residual = 1 / variances[f], residuals[f]
    for g in range(len(row)):
        variances[g] -= row[g] * row[g] * inverse
        residuals[g] -= row[g] * residual * inverse
        gram[max(f, g), min(f, g)] = row[g] * abs(inverse)
        queue[queued, g] = row[g]
    variances[f] = gram[f, f] = -inverse
    residuals[f], weights[queued] = residual * abs(inverse), inverse
    for place in range(queued + 1):
        queue[place, f] = 0.0
    if queued + 1 < len(weights):
        return queued + 1
    for g in range(len(row)):
        for place in range(0, len(weights), 4):
            a, b, c, d = queue[place], queue[place + 1], queue[place + 2], queue[place + 3]
            wa, wb = weights[place] * a[g], weights[place + 1] * b[g]
            wc, wd = weights[place + 2] * c[g], weights[place + 3] * d[g]
            for k in range(g + 1):
                gram[g, k] -= wa * a[k] + wb * b[k] + wc * c[k] + wd * d[k]
    return 0
