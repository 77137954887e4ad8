"""The likelihood of one correlation between latent normals, for each kind of pair of columns.

The columns' own thresholds, means and variances are held fixed. Each function takes many pairs of
one kind, as the arrays of columns `first` and `second`, and returns their correlations and the
Fisher information of one row.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ggmcat.data.correlations.bivariate import FAR, LARGEST_CORRELATION, cell_probabilities
from ggmcat.data.correlations.ranks import MISSING
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

# As in lavaan, a less likely cell counts as this likely, so one stray answer cannot ruin a pair.
_LEAST_PROBABILITY = 2.0**-26
_TOLERANCE = 1e-7
_SECANT_STEPS = 16
_STRIDE = 0.4  # the largest step, as a share of the way to ±1
# Empty cells can leave the likelihood flat all the way to ±1. This picks the end nearer to 0.
_TILT = 1e-8
_LARGEST_POLYSERIAL = 0.995  # as in lavaan
# For its information, a continuous column is as good as one that is cut at these thresholds.
_FINE_THRESHOLDS = np.array([-FAR, *np.linspace(-3, 3, 31), FAR])


@dataclass(frozen=True)
class Latents:
    """A table with each column on the scale of its latent normal. Columns are the first axis."""

    levels: Ints
    thresholds: Floats
    """Level k lies between thresholds k and k + 1. A row starts at −FAR and is padded with FAR."""
    scores: Floats
    """The latent value's expectation given the cell, and 0 where that is missing."""
    products: Floats
    """[i, j]: the sum of the products of the scores."""
    squares: Floats
    """[i, j]: the sum of the squares of column i's scores, over the rows that have column j."""
    rows: Floats
    """[i, j]: the number of rows that have both columns."""


def both_ordinal(columns: Latents, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Polychoric correlations, from each pair's table of counts."""
    a, b = columns.thresholds[first], columns.thresholds[second]
    counts = np.zeros((len(first), a.shape[1] - 1, b.shape[1] - 1))
    _count(columns.levels, first, second, counts)

    is_binary = (a[:, 2] == FAR) & (b[:, 2] == FAR)
    is_empty = (counts[:, :2, :2] == 0) & is_binary[:, None, None]
    empty_cells, diagonal = is_empty.sum(axis=(1, 2)), np.array([[1, -1], [-1, 1]])
    direction = np.sign((is_empty * diagonal).sum(axis=(1, 2)))
    # One empty cell in a 2 × 2 table would give ±1. It gets half a row, and the margins are kept.
    counts[:, :2, :2] += np.multiply.outer(direction * (empty_cells == 1) / 2, diagonal)

    def slopes(rho: Floats, pairs: Ints) -> Floats:
        return _weighted_slopes(counts[pairs], *cell_probabilities(rho, a[pairs], b[pairs]))

    rho = _maximize(slopes, columns, first, second)
    return np.where(empty_cells == 2, -direction, rho), _information(rho, a, b)


def continuous_and_ordinal(columns: Latents, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Polyserial correlations, from the probability of each level given the continuous value."""
    table = columns.scores, columns.levels, columns.thresholds

    def slopes(rho: Floats, pairs: Ints) -> Floats:
        found = np.zeros(len(pairs))
        _polyserial_slopes(*table, first[pairs], second[pairs], rho, found)
        return found

    rho = _maximize(slopes, columns, first, second).clip(-_LARGEST_POLYSERIAL, _LARGEST_POLYSERIAL)
    fine = np.tile(_FINE_THRESHOLDS, (len(rho), 1))
    return rho, _information(rho, fine, columns.thresholds[second])


def both_continuous(columns: Latents, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Pearson's correlations, or with missing cells the likeliest given each column's variance."""
    rows, products = columns.rows[first, second], columns.products[first, second]
    squares = columns.squares[first, second] + columns.squares[second, first]

    def slopes(rho: Floats, pairs: Ints) -> Floats:
        rest = 1 - rho**2
        return (
            rho * (rest * rows[pairs] - squares[pairs]) + (2 - rest) * products[pairs]
        ) / rest**2

    rho = _maximize(slopes, columns, first, second)
    is_whole = (rows == columns.rows[first, first]) & (rows == columns.rows[second, second])
    return np.where(is_whole, np.clip(products / rows, -1, 1), rho), _gaussian_information(rho)


def _maximize(
    slopes: Callable[[Floats, Ints], Floats], columns: Latents, first: Ints, second: Ints
) -> Floats:
    """The correlations at which the log-likelihoods peak, from their `slopes(rho, pairs)`.

    Each peak stays within a bracket, which is halved wherever secant steps fail, so all converge.
    Far out, where a rare cell counts as `_LEAST_PROBABILITY`, the likelihood has false peaks, of
    either sign. So the search starts near 0, and no step goes far towards ±1.
    """
    rows = columns.rows[first, second]
    curvature = columns.squares[first, second] * columns.squares[second, first] / rows
    rho = np.clip(columns.products[first, second] / curvature, -_STRIDE, _STRIDE)
    low, high = np.multiply.outer([-LARGEST_CORRELATION, LARGEST_CORRELATION], np.ones(len(rho)))
    pairs, peaks = np.arange(len(rho)), np.empty(len(rho))
    last_slope = last_move = np.full(len(rho), np.nan)
    steps = 0
    while len(pairs):
        slope = slopes(rho, pairs) - _TILT * rows[pairs] * rho
        slope /= _gaussian_information(rho)  # which makes it nearly linear in ρ
        low, high = np.where(slope >= 0, rho, low), np.where(slope <= 0, rho, high)
        with np.errstate(divide="ignore", invalid="ignore"):
            secant = (last_slope - slope) / last_move
            curvature = np.where(abs(last_move) > 1e-12, secant, curvature)
            guess = rho + slope / curvature
        is_usable = (low <= guess) & (guess <= high) & (steps < _SECANT_STEPS)
        guess = np.where(is_usable, guess, (low + high) / 2)
        peaks[pairs] = guess = np.clip(guess, rho - _STRIDE * (1 + rho), rho + _STRIDE * (1 - rho))
        # A short step proves nothing unless the curvature behind it was measured nearby.
        goes_on = ~((abs(guess - rho) < _TOLERANCE) & (abs(last_move) < 1e-3))
        state = np.array([guess, low, high, curvature, slope, guess - rho])[:, goes_on]
        rho, low, high, curvature, last_slope, last_move = state
        pairs, steps = pairs[goes_on], steps + 1
    return peaks


def _gaussian_information(rho: Floats) -> Floats:
    return (1 + rho**2) / (1 - rho**2) ** 2


def _information(rho: Floats, first_thresholds: Floats, second_thresholds: Floats) -> Floats:
    probabilities, derivatives = cell_probabilities(rho, first_thresholds, second_thresholds)
    return _weighted_slopes(derivatives, probabilities, derivatives)


def _weighted_slopes(weights: Floats, probabilities: Floats, derivatives: Floats) -> Floats:
    """For each pair, the weighted sum over its cells of the derivative of log probability."""
    divisors = np.where(probabilities > _LEAST_PROBABILITY, probabilities, np.inf)
    return np.einsum("pab,pab->p", weights, derivatives / divisors)


@jit(allocates=False)
def _count(levels: Ints, first: Ints, second: Ints, counts: Floats) -> None:
    for pair in range(len(first)):
        i, j = first[pair], second[pair]
        for row in range(levels.shape[1]):
            if levels[i, row] != MISSING and levels[j, row] != MISSING:
                counts[pair, levels[i, row], levels[j, row]] += 1.0


@jit(allocates=False)
def _polyserial_slopes(
    scores: Floats,
    levels: Ints,
    thresholds: Floats,
    first: Ints,
    second: Ints,
    rho: Floats,
    slopes: Floats,
) -> None:
    """Given the first column's z, the second's latent value is normal about ρz."""
    for pair in range(len(first)):
        i, j, r = first[pair], second[pair], rho[pair]
        scale = 1.0 / math.sqrt(2.0 * (1.0 - r * r))
        for row in range(levels.shape[1]):
            if levels[i, row] == MISSING or levels[j, row] == MISSING:
                continue
            z, probability, derivative = scores[i, row], 0.0, 0.0
            for end in range(2):
                threshold, sign = thresholds[j, levels[j, row] + end], 2.0 * end - 1.0
                if threshold == FAR:
                    probability += 1.0
                elif threshold != -FAR:
                    distance = (threshold - r * z) * scale
                    probability += sign * math.erfc(-distance) / 2.0
                    derivative += sign * math.exp(-distance * distance) * (r * threshold - z)
            if probability > _LEAST_PROBABILITY:
                slopes[pair] += derivative / probability
        slopes[pair] *= 2.0 * scale * scale * scale / math.sqrt(math.pi)
