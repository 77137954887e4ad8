"""Add or drop an edge while all the other entries of K shift to make up for it.

With strongly correlated variables the rest of K pins each column down, so column updates barely
move. But the posterior of K is then close to a normal distribution, with precision
H = (δ + N − 2) Σ ⊗ Σ at Σ = D / (δ + N − 2). Choosing the graph is then like choosing variables in
a regression with Gram matrix H, which has one variable for each entry of K. That regression
proposes the edge, its value and the shift of the other entries, and a Metropolis–Hastings step
against the true density accepts or rejects them. The shift is a shear, so its Jacobian is 1.

The sweep operator keeps the regression. Its updates of rank one wait and are applied in groups,
which is several times faster.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.prior_ratio import Index, discount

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


@jit(arithmetic="fused")
def shift_edges(
    adjacency: Ints, precision: Floats, scale: Floats, shape: float, about: Floats,
    prior_odds: Floats, ratios: Floats, rules: Floats, prior_draw: Floats, passes: int,
    rng: Generator, regression: Regression, vertices: Ints, work: Floats,
) -> tuple[float, Index]:  # fmt: skip
    """Redraw K on its graph, then visit each pair `passes` times.

    The normal approximation is made at Σ = `about` / (`shape` − 2). Returns the work done, and how
    many updates of the regression wait.

    The first pass sweeps the graph's entries into the regression. Their shifts are then orthogonal
    under H, so one step along each of them redraws all of K.
    """
    ends, gram, _, _, variances, residuals, _ = regression
    order, size, edges = len(scale), len(ends), 0
    for f in range(size):
        i, j = ends[f, 0], ends[f, 1]
        for g in range(f + 1):
            k, m = ends[g, 0], ends[g, 1]
            gram[f, g] = (about[i, k] * about[j, m] + about[i, m] * about[j, k]) / (shape - 2)
        variances[f], residuals[f] = gram[f, f], 2 * about[i, j] - scale[i, j]
        edges += adjacency[i, j]
    trial, factor = work[3], work[0]
    density = log_density(precision, scale, shape, factor)
    waiting: Index = np.int64(0)
    done = size * (size + 40.0 * passes)

    for visit in range((passes + 1) * size):
        f, changes_graph = visit % size, visit >= size
        i, j = ends[f, 0], ends[f, 1]
        had, variance, ratio = adjacency[i, j], variances[f], 1.0
        if changes_graph:
            if i == j or (variance < 0) != had:  # only rounding gives the variance the wrong sign
                continue
            odds = math.sqrt(2 * math.pi * (-variance if had else 1 / variance))
            odds *= math.exp(residuals[f] * residuals[f] / abs(variance) / 2)
            odds *= prior_odds[edges - had] * ratios[common_neighbours(adjacency, i, j)]
            if not rng.random() < (1 / odds if had else odds):
                continue
            ratio = discount(prior_draw, adjacency, i, j, rules, vertices, work)
        elif not had and i != j:
            continue
        load_row(regression, f, waiting)
        normal = rng.standard_normal()
        expected = shift_entries(regression, f, changes_graph, normal, precision, trial)
        new_density = log_density(trial, scale, shape, factor)
        surprise = math.exp(new_density - density - expected)
        is_accepted = rng.random() < (surprise / ratio if had else surprise * ratio)
        done += 0.1 * order * order * order + 10 * size + 300
        if is_accepted:
            density = new_density
            for k in range(order):
                for m in range(k + 1):
                    precision[k, m] = precision[m, k] = trial[k, m]
            if changes_graph:
                adjacency[i, j] = adjacency[j, i] = 1 - had
                edges += 1 - 2 * int(had)
        if is_accepted or not changes_graph:
            waiting = sweep_variable(regression, f, waiting)
            done += 0.06 * size * size
    return done, waiting


@jit(allocates=False, inline=True)
def common_neighbours(adjacency: Ints, i: int, j: int) -> int:
    common = 0
    for k in range(len(adjacency)):
        common += adjacency[i, k] & adjacency[j, k]
    return common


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


@jit(allocates=False, arithmetic="reordered")
def log_density(precision: Floats, scale: Floats, shape: float, factor: Floats) -> float:
    """The G-Wishart's, from the lower triangle of K; −∞ if K is not positive definite."""
    total = 0.0
    for i in range(len(scale)):
        for k in range(i, len(scale)):
            entry = precision[k, i]
            total -= entry * scale[k, i]
            for m in range(i):
                entry -= factor[k, m] * factor[i, m]
            if k > i:
                factor[k, i] = entry * factor[i, i]
            elif entry > 0:
                factor[i, i] = 1 / math.sqrt(entry)
                total += ((shape - 2) * math.log(entry) + precision[i, i] * scale[i, i]) / 2
            else:
                return -math.inf
    return total


@jit(allocates=False, arithmetic="fused")
def load_row(regression: Regression, f: int, count: Index) -> None:
    """Put row f of the swept H, with the `count` updates that wait, in `regression.row`."""
    _, gram, waiting, weights, _, _, row = regression
    for g in range(len(row)):
        row[g] = gram[max(f, g), min(f, g)]
    for place in range(count):
        factor = weights[place] * waiting[place, f]
        for g in range(len(row)):
            row[g] -= factor * waiting[place, g]


@jit(allocates=False, arithmetic="reordered")
def sweep_variable(regression: Regression, f: int, count: Index) -> Index:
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
