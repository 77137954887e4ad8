"""Add, drop or exchange edges in a block of vertices, while the block's other entries of K shift.

With strongly correlated variables the rest of K pins each column down, so column updates barely
move. Given all of K outside a block B, the matrix A = (Σ_BB)⁻¹ differs from K_BB by a constant, and
has the density of a G-Wishart with the scale D_BB. That density is close to normal, with precision
H = (δ + N − 2) Σ_BB ⊗ Σ_BB. Choosing the block's edges is then like choosing variables in a
regression with Gram matrix H, and the sweep operator keeps that regression.

The regression proposes to flip one edge, or several that come and go together, with their values
and the shift of the other entries. A Metropolis–Hastings step against the true density accepts or
rejects that. The shift is a shear, so its Jacobian is 1.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.cholesky import cholesky, log_det
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.blocks import LARGEST_GROUP, PASSES, Blocks
from ggmcat.wishart.sampling.gibbs import list_neighbours, redraw_column
from ggmcat.wishart.sampling.neighbours import Scratch
from ggmcat.wishart.sampling.prior_ratio import EdgePrior, approximate_odds, discount
from ggmcat.wishart.sampling.state import State

_COUPLING = 0.4  # two edges may flip together if their squared correlation under H is above this


class Regression(NamedTuple):
    """Its variables are the block's entries K_ij with i > j, and half of each K_ii."""

    ends: Ints
    """[variable]: its vertices i and j."""
    swept: Floats
    """H, with the residuals as a last row. A variable that is in has a negative diagonal."""
    values: Floats
    trial: Floats
    """The values that are proposed."""
    offsets: Floats
    """The values of K_BB − A."""
    factor: Floats
    """For the Cholesky factor of A."""
    row: Floats
    """The row that is being swept."""
    flips: Ints
    """The variables that are proposed to flip."""
    corner: Floats
    """Their part of `swept`, with the residuals as one more row."""


@jit(arithmetic="fused")
def shift_block(
    state: State, prior: EdgePrior, blocks: Blocks, rng: Generator, scratch: Scratch
) -> float:
    """Take one of the `blocks` at random, redraw K on it, and then its edges. Return the work."""
    adjacency, (precision, covariance, scale) = state.adjacency, state.posterior
    chosen = int(rng.random() * len(blocks.sizes))
    members = blocks.members[chosen, : blocks.sizes[chosen]]
    order, count = len(scale), len(members)

    # Sweeping the block leaves −A in its place, and elsewhere only what the move does not change.
    for i in members:
        _sweep(covariance, i, scratch.column.old)
    regression = _approximation(state, blocks, members)
    ends, swept, values = regression.ends, regression.swept, regression.values
    size, flips, corner = len(ends), regression.flips, regression.corner
    group = blocks.groups[chosen, : blocks.group_sizes[chosen]]
    done = 1000 + 0.5 * count * order * order + (2 + PASSES) * size * size

    # The shifts by which the entries join the regression are orthogonal under H, so one step along
    # each of them redraws all of K_BB.
    density = _log_density(regression, values, scale, blocks.shape)
    for f in range(size):
        if ends[f, 0] == ends[f, 1] or adjacency[ends[f, 0], ends[f, 1]]:
            log_odds = -_shift(regression, f, values, rng.standard_normal())
            _, density = _decide(regression, scale, blocks.shape, density, log_odds, rng)
            _sweep(swept, f, regression.row)
            done += _flip_work(count)

    # A pass offers each pair of vertices alone, then with each pair that is coupled to it, and
    # after each diagonal entry it offers the block's group. The coupling is the same once both have
    # flipped, as the reverse move needs.
    for visit in range(PASSES * size):
        f = visit % size
        is_diagonal = ends[f, 0] == ends[f, 1]
        for g in range(f if is_diagonal else 0, f + 1):
            if not swept[f, g] ** 2 > _COUPLING * abs(swept[f, f] * swept[g, g]):
                continue
            flips[0], flips[1] = g, f
            offered = len(group) if is_diagonal else (1 + (f != g)) * (ends[g, 0] != ends[g, 1])
            for place in range(offered * is_diagonal):
                flips[place] = group[place]
            done += 25 * offered
            if offered and rng.random() < _chance(swept, flips, offered, blocks.log_odds, corner):
                density, cost = _flip(
                    state, prior, blocks, regression, offered, density, rng, scratch
                )
                done += cost

    for f in range(size):
        i, j, doubling = ends[f, 0], ends[f, 1], 1 + (ends[f, 0] == ends[f, 1])
        precision[i, j] = precision[j, i] = doubling * values[f]
        covariance[i, j] = covariance[j, i] = doubling * (regression.offsets[f] - values[f])
    for i in members:
        _sweep(covariance, i, scratch.column.old)
    return done


@jit(arithmetic="fused")
def _approximation(state: State, blocks: Blocks, members: Ints) -> Regression:
    """The regression with no variable in it, once the `members` have been swept in Σ."""
    precision, covariance, scale = state.posterior
    about, power, count = blocks.covariance, blocks.shape - 2, len(members)
    size = count * (count + 1) // 2
    ends, swept = np.empty((size, 2), np.int64), np.empty((size + 1, size + 1))
    values, offsets, f = np.empty(size), np.empty(size), 0
    for a in range(count):
        for b in range(a + 1):
            i, j, share = members[a], members[b], 0.5 if a == b else 1.0
            ends[f, 0], ends[f, 1], values[f] = i, j, share * precision[i, j]
            offsets[f], f = share * (precision[i, j] + covariance[i, j]), f + 1
    for f in range(size):
        i, j = ends[f, 0], ends[f, 1]
        residual = 2 * power * about[i, j] - scale[i, j]
        for g in range(size):
            k, m = ends[g, 0], ends[g, 1]
            swept[f, g] = power * (about[i, k] * about[j, m] + about[i, m] * about[j, k])
            residual += swept[f, g] * offsets[g]
        swept[size, f] = swept[f, size] = residual
    swept[size, size] = 0.0
    trial, factor, row = np.empty(size), np.empty((count, count)), np.empty(size + 1)
    flips, corner = np.empty(LARGEST_GROUP, np.int64), np.empty((LARGEST_GROUP + 1, LARGEST_GROUP))
    return Regression(ends, swept, values, trial, offsets, factor, row, flips, corner)


@jit(allocates=False, arithmetic="fused", inline=True)
def _chance(swept: Floats, flips: Ints, count: int, log_odds: float, corner: Floats) -> float:
    """By the normal approximation, the odds of the graph after the first `count` of `flips`."""
    exponent, determinant = 0.0, 1.0
    for a in range(count):
        residual = swept[-1, flips[a]]
        for b in range(a + 1):
            corner[a, b] = swept[flips[a], flips[b]]
            for c in range(b):
                corner[a, b] -= corner[a, c] * corner[b, c] / corner[c, c]
            if b < a:
                residual -= corner[a, b] * corner[-1, b] / corner[b, b]
        variance, corner[-1, a] = corner[a, a], residual
        exponent += residual * residual / variance / 2 + math.copysign(1.0, variance) * log_odds
        determinant *= variance
    return math.exp(exponent) / math.sqrt(abs(determinant))


@jit(allocates=False, arithmetic="fused")
def _flip(
    state: State,
    prior: EdgePrior,
    blocks: Blocks,
    regression: Regression,
    count: int,
    density: float,
    rng: Generator,
    scratch: Scratch,
) -> tuple[float, float]:
    """Accept or reject the first `count` of the flips. Return the density then, and the work."""
    adjacency, degrees = state.adjacency, scratch.degrees
    ends, swept, flips = regression.ends, regression.swept, regression.flips
    # Additions go first, and removals in the opposite order, so the reverse move has the same path.
    added = 0
    for place in range(count):
        if swept[flips[place], flips[place]] > 0:
            for back in range(place, added, -1):
                flips[back], flips[back - 1] = flips[back - 1], flips[back]
            added += 1
    for place in range((count - added) // 2):
        near, far = added + place, count - 1 - place
        flips[near], flips[far] = flips[far], flips[near]

    # Each flip but the last is made at once, since the next one is computed from it. The last
    # brings the decision, and after a rejection the loop goes on to flip the others back.
    log_odds, done, is_accepted = 0.0, 0.0, False
    for place in range(2 * count - 1):
        f = flips[min(place, 2 * count - 2 - place)]
        i, j = ends[f, 0], ends[f, 1]
        had = adjacency[i, j]
        if place < count:
            odds = math.sqrt(2 * math.pi) * approximate_odds(prior, adjacency, degrees, i, j)
            odds *= discount(prior, state.prior.covariance, adjacency, i, j, scratch.discount)
            log_odds += (1 - 2 * had) * (math.log(odds) - blocks.log_odds)
            start = regression.trial if place else regression.values
            log_odds -= _shift(regression, f, start, rng.standard_normal())
            if (swept[f, f] < 0) != had:  # only rounding gives the variance the wrong sign
                log_odds = -math.inf
            done += 0.15 * (max(degrees[i], degrees[j]) + 8) ** 3 + 5 * len(degrees)
        done += _flip_work(len(regression.factor))
        if place == count - 1:
            scale = state.posterior.scale
            is_accepted, density = _decide(regression, scale, blocks.shape, density, log_odds, rng)
            if not is_accepted:
                continue
        _sweep(swept, f, regression.row)
        adjacency[i, j] = adjacency[j, i] = 1 - had
        degrees[i] += 1 - 2 * had
        # The prior's draw must fit the new graph. Its χ² is the same on any, and is kept.
        degrees[j] = list_neighbours(adjacency, j, scratch.column.neighbours)
        chi2 = 1 / state.prior.covariance[j, j]
        redraw_column(state.prior, j, degrees[j], chi2, rng, scratch.column)
        done += 150 + 0.3 * len(degrees) * (len(degrees) + 20)
        if is_accepted:
            break
    return density, done


@jit(allocates=False, arithmetic="fused")
def _shift(regression: Regression, f: int, start: Floats, normal: float) -> float:
    """From the values `start`, set f to 0 if it is in the regression, and else draw it.

    The others shift to suit, and all go into `trial`. Returns the change in the logarithm of the
    normal approximation, which is −curvature (step − centre)² / 2 along the shift.
    """
    swept, trial = regression.swept, regression.trial
    inverse = 1 / abs(swept[f, f])
    if swept[f, f] < 0:
        curvature, step = inverse, -start[f]
        centre, slope = swept[-1, f] + step, -step * inverse
    else:
        curvature, centre = swept[f, f], swept[-1, f]
        for g in range(len(trial)):
            centre -= swept[f, g] * start[g] * (swept[g, g] > 0)
        centre *= inverse
        step = centre + normal * math.sqrt(inverse)
        slope = -step
    for g in range(len(trial)):
        trial[g] = start[g] + (step if g == f else slope * swept[f, g] * (swept[g, g] < 0))
    return curvature * step * (centre - step / 2)


@jit(allocates=False)
def _decide(
    regression: Regression,
    scale: Floats,
    shape: float,
    density: float,
    log_odds: float,
    rng: Generator,
) -> tuple[bool, float]:
    """Whether the trial is accepted, and the density then. `log_odds` has all but the densities."""
    new_density = _log_density(regression, regression.trial, scale, shape)
    if not rng.random() < math.exp(log_odds + new_density - density):
        return False, density
    for f in range(len(regression.values)):
        regression.values[f] = regression.trial[f]
    return True, new_density


@jit(allocates=False, arithmetic="fused")
def _log_density(regression: Regression, values: Floats, scale: Floats, shape: float) -> float:
    """The true density at these values, or −∞ if K would not be positive definite."""
    ends, factor, trace, f = regression.ends, regression.factor, 0.0, 0
    for a in range(len(factor)):
        for b in range(a + 1):
            entry = values[f] - regression.offsets[f]
            factor[a, b] = 2 * entry if a == b else entry
            trace, f = trace + entry * scale[ends[f, 0], ends[f, 1]], f + 1
    if not cholesky(factor, len(factor)):
        return -math.inf
    return (shape - 2) * log_det(factor, len(factor)) / 2 - trace


@jit(allocates=False, arithmetic="fused")
def _sweep(matrix: Floats, pivot: int, row: Floats) -> None:
    """The sweep operator on a symmetric matrix, in the form that undoes itself."""
    inverse = 1 / matrix[pivot, pivot]
    for b in range(len(row)):
        row[b] = matrix[pivot, b]
    for a in range(len(row)):
        entry = row[a]
        for b in range(len(row)):
            matrix[a, b] -= entry * row[b] * inverse  # in this order the triangles round alike
    for a in range(len(row)):
        matrix[a, pivot] = matrix[pivot, a] = row[a] * abs(inverse)
    matrix[pivot, pivot] = -inverse


@jit(allocates=False)
def _flip_work(count: int) -> float:
    return 100 + 10 * count + 2 * count**2 + 0.03 * count**4
