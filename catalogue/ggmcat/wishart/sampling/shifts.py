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
from ggmcat.wishart.sampling.neighbours import State
from ggmcat.wishart.sampling.prior_ratio import discount, eliminate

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
    scales: Floats
    """[variable]: its entry of D."""
    power: float
    """δ + N − 2."""
    log_density: Floats
    """One number: the logarithm of the true density at the `values`."""
    factor: Floats
    """For the Cholesky factor of A."""
    row: Floats
    """The row that is being swept."""


@jit(arithmetic="fused")
def shift_block(state: State, blocks: Blocks, rng: Generator) -> float:
    """Take one of the `blocks` at random, redraw K on it, and then its edges. Return the work."""
    adjacency, (precision, covariance, _) = state.adjacency, state.posterior
    chosen = int(rng.random() * len(blocks.sizes))
    members = blocks.members[chosen, : blocks.sizes[chosen]]
    group = blocks.groups[chosen, : blocks.group_sizes[chosen]]
    pair, path = np.empty(2, np.int64), np.empty(LARGEST_GROUP, np.int64)
    corner = np.empty((LARGEST_GROUP + 1, LARGEST_GROUP + 1))

    # Sweeping the block leaves −A in its place, and elsewhere only what the move does not change.
    for i in members:
        _sweep(covariance, i, state.column.old)
    regression = _approximation(state, blocks, members)
    ends, swept, values = regression.ends, regression.swept, regression.values
    size, flip_work = len(ends), _flip_work(len(members))
    done = 1000 + 0.5 * len(members) * covariance.size + (2 + PASSES) * size * size

    # The shifts by which the entries join the regression are orthogonal under H, so one step along
    # each of them redraws all of K_BB.
    _decide(regression, 0.0, 0.0)  # the first trial is K as it is, whose density this finds
    for f in range(size):
        if ends[f, 0] == ends[f, 1] or adjacency[ends[f, 0], ends[f, 1]]:
            log_odds = -_shift(regression, f, values, rng.standard_normal())
            _decide(regression, log_odds, rng.random())
            _sweep(swept, f, regression.row)
            done += flip_work

    # A pass offers each pair of vertices alone, then with each pair that is coupled to it, and
    # after each diagonal entry it offers the block's group. The coupling is the same once both have
    # flipped, as the reverse move needs.
    for visit in range(PASSES * size):
        f = visit % size
        is_diagonal = ends[f, 0] == ends[f, 1]
        for g in range(f if is_diagonal else 0, f + 1):
            is_coupled = swept[f, g] ** 2 > _COUPLING * abs(swept[f, f] * swept[g, g])
            if is_coupled and (is_diagonal or ends[g, 0] != ends[g, 1]):
                pair[0], pair[1] = g, f
                flips = group if is_diagonal else pair[: 1 + (f != g)]
                done += 25 * len(flips)
                if rng.random() < _chance(swept, flips, blocks.log_odds, corner):
                    done += _flip(state, regression, flips, path, blocks.log_odds, rng)

    for f in range(size):
        i, j, doubling = ends[f, 0], ends[f, 1], 1 + (ends[f, 0] == ends[f, 1])
        precision[i, j] = precision[j, i] = doubling * values[f]
        covariance[i, j] = covariance[j, i] = doubling * (regression.offsets[f] - values[f])
    for i in members:
        _sweep(covariance, i, state.column.old)
    return done


@jit(arithmetic="fused")
def _approximation(state: State, blocks: Blocks, members: Ints) -> Regression:
    """The regression with no variable in it, once the `members` have been swept in Σ."""
    precision, covariance, scale = state.posterior
    about, power, count = blocks.covariance, blocks.shape - 2, len(members)
    size, f = count * (count + 1) // 2, 0
    ends, swept = np.empty((size, 2), np.int64), np.empty((size + 1, size + 1))
    values, trial, offsets, scales = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for a in range(count):
        for b in range(a + 1):
            i, j, share = members[a], members[b], 0.5 if a == b else 1.0
            ends[f, 0], ends[f, 1], scales[f] = i, j, scale[i, j]
            values[f] = trial[f] = share * precision[i, j]
            offsets[f], f = share * (precision[i, j] + covariance[i, j]), f + 1
    for f in range(size):
        i, j = ends[f, 0], ends[f, 1]
        residual = 2 * power * about[i, j] - scale[i, j]
        for g in range(size):
            k, m = ends[g, 0], ends[g, 1]
            swept[f, g] = power * (about[i, k] * about[j, m] + about[i, m] * about[j, k])
            residual += swept[f, g] * offsets[g]
        swept[size, f] = swept[f, size] = residual
    log_density, factor, row = np.empty(1), np.empty((count, count)), np.empty(size + 1)
    swept[size, size], log_density[0] = 0.0, -math.inf
    return Regression(ends, swept, values, trial, offsets, scales, power, log_density, factor, row)


@jit(allocates=False, arithmetic="fused", inline=True)
def _chance(swept: Floats, flips: Ints, log_odds: float, corner: Floats) -> float:
    """By the normal approximation, the odds of the graph once these variables have flipped."""
    count = len(flips)
    for a in range(count):
        corner[count, a], corner[count, count] = swept[-1, flips[a]], 0.0
        for b in range(a + 1):
            corner[a, b] = swept[flips[a], flips[b]]
    eliminate(corner, 0, count, count + 1)
    exponent, determinant = -corner[count, count] / 2, 1.0
    for a in range(count):
        exponent += math.copysign(1.0, corner[a, a]) * log_odds
        determinant *= corner[a, a]
    return math.exp(exponent) / math.sqrt(abs(determinant))


@jit(allocates=False, arithmetic="fused")
def _flip(
    state: State, regression: Regression, flips: Ints, path: Ints, assumed: float, rng: Generator
) -> float:
    """Accept or reject the `flips`, whose proposal `assumed` these log odds. Return the work."""
    adjacency, degrees, _, prior_draw, prior, _, column, scratch = state
    ends, swept, count, order = regression.ends, regression.swept, len(flips), len(degrees)
    # Additions go first, and removals in the opposite order, so the reverse move has the same path.
    front, back = 0, count - 1
    for f in flips:
        if swept[f, f] > 0:
            path[front], front = f, front + 1
        else:
            path[back], back = f, back - 1

    # Each flip but the last is made at once, since the next one is computed from it. The last
    # brings the decision, and after a rejection the loop goes on to flip the others back.
    log_odds, done = 0.0, 0.0
    for place in range(2 * count - 1):
        f = path[min(place, 2 * count - 2 - place)]
        i, j = ends[f, 0], ends[f, 1]
        had = adjacency[i, j]
        if place < count:
            common, edge_ends = 0, 0
            for k in range(order):
                common += adjacency[i, k] & adjacency[j, k]
                edge_ends += degrees[k]
            odds = math.sqrt(2 * math.pi) * prior.odds[edge_ends // 2 - had] * prior.ratios[common]
            odds *= discount(prior, prior_draw.covariance, adjacency, i, j, scratch)
            log_odds += (1 - 2 * had) * (math.log(odds) - assumed)
            start = regression.trial if place else regression.values
            log_odds -= _shift(regression, f, start, rng.standard_normal())
            if (swept[f, f] < 0) != had:  # only rounding gives the variance the wrong sign
                log_odds = -math.inf
            done += 0.15 * (max(degrees[i], degrees[j]) + 8) ** 3 + 5 * order
        done += _flip_work(len(regression.factor))
        if place == count - 1 and not _decide(regression, log_odds, rng.random()):
            continue
        _sweep(swept, f, regression.row)
        adjacency[i, j] = adjacency[j, i] = 1 - had
        degrees[i] += 1 - 2 * had
        # The prior's draw must fit the new graph. Its χ² is the same on any, and is kept.
        degrees[j] = list_neighbours(adjacency, j, column.neighbours)
        redraw_column(prior_draw, j, degrees[j], 1 / prior_draw.covariance[j, j], rng, column)
        done += 150 + 0.3 * order * (order + 20)
        if place == count - 1:
            break
    return done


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


@jit(allocates=False, arithmetic="fused")
def _decide(regression: Regression, log_odds: float, uniform: float) -> bool:
    """Accept or reject the trial. `log_odds` has all but the true densities."""
    factor, trial, trace, f = regression.factor, regression.trial, 0.0, 0
    for a in range(len(factor)):
        for b in range(a + 1):
            entry = trial[f] - regression.offsets[f]
            factor[a, b] = 2 * entry if a == b else entry
            trace, f = trace + entry * regression.scales[f], f + 1
    if not cholesky(factor, len(factor)):
        return False
    log_density = regression.power * log_det(factor, len(factor)) / 2 - trace
    if not uniform < math.exp(log_odds + log_density - regression.log_density[0]):
        return False
    regression.log_density[0] = log_density
    for f in range(len(trial)):
        regression.values[f] = trial[f]
    return True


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
