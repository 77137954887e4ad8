"""Correlations of ordinal columns, each taken to be a latent normal that is cut at thresholds.

The estimate has two steps: each column's thresholds come from its own cells, and then each
correlation by maximum likelihood from the rows that have both columns.

Olsson (1979), "Maximum likelihood estimation of the polychoric correlation coefficient".
Olsson, Drasgow and Dorans (1982), "The polyserial correlation coefficient".
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from ggmcat.data.correlations import latent_pairs
from ggmcat.data.correlations.bivariate import FAR, LARGEST_CORRELATION
from ggmcat.data.correlations.ranks import MISSING, level_counts, levels_of
from ggmcat.data.correlations.result import Correlations, standardized
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.progress import progress

MOST_LEVELS = 11
"""Enough for a scale from 0 to 10."""

# Pairs are solved in batches, which keeps the arrays small and lets Ctrl-C through.
_PAIRS_AT_ONCE = 512
_CELLS_AT_ONCE = 5_000_000
_ROUNDING = 1e-13
_LEAST_LEFT = 0.02  # of a latent variance, whose estimate could otherwise fall below zero


def ordinal_columns(values: Floats) -> Bools:
    """Which columns are ordinal: those with at most `MOST_LEVELS` distinct values.

    In a short table every column has few values, so they must also be whole numbers, or else occur
    twice each on average.
    """
    distinct, seen = levels_of(values).max(axis=1) + 1, ~np.isnan(values)
    is_whole = np.all(values == np.round(values), axis=0, where=seen)
    return (distinct <= MOST_LEVELS) & (is_whole | (2 * distinct <= seen.sum(axis=0)))


def polychoric(values: Floats, ordinal: Bools | None = None) -> Correlations:
    """Polychoric, polyserial or Pearson's correlations, as two, one or no columns are `ordinal`."""
    ordinal = ordinal_columns(values) if ordinal is None else ordinal
    columns, varies = _latent_columns(values, ordinal)
    matrix, effective_rows = np.full_like(columns.rows, np.nan), np.diag(np.diag(columns.rows))
    np.fill_diagonal(matrix, 1)
    batch = np.clip(_CELLS_AT_ONCE // len(values), 1, _PAIRS_AT_ONCE)
    for solve, is_of_kind in (
        (latent_pairs.both_ordinal, np.triu(np.outer(ordinal, ordinal), 1)),
        (latent_pairs.continuous_and_ordinal, np.outer(~ordinal, ordinal)),
        (latent_pairs.both_continuous, np.triu(np.outer(~ordinal, ~ordinal), 1)),
    ):
        pairs = np.array(np.nonzero(is_of_kind & varies & varies.T))
        for start in range(0, pairs.shape[1], batch):
            if start:
                progress("Estimating polychoric correlations", start, pairs.shape[1])
            i, j = pairs[:, start : start + batch]
            rho, information = solve(columns, i, j)
            matrix[i, j] = matrix[j, i] = rho
            rows = columns.rows[i, j] * _efficiency(rho, information)
            effective_rows[i, j] = effective_rows[j, i] = np.maximum(rows, 1)
    noise = len(values) / np.diag(columns.squares) - 1
    return Correlations(matrix, effective_rows, noise, converged=True)


def partialled(
    found: Correlations,
    values: Floats,
    ordinal: Bools | None,
    residuals_of: Callable[[Floats], Floats],
    growth: float,
) -> Correlations:
    """The latent correlations that are left after a regression, whose residuals shrink by `growth`.

    An answer's expected latent value has too small a covariance with any covariate, by the share of
    the latent variance that it has. Divided by that share, it shows what the covariates explain.
    """
    columns = _latent_columns(values, ordinal_columns(values) if ordinal is None else ordinal)[0]
    shares = columns.squares.diagonal() / columns.rows.diagonal()
    scores = np.where(np.isnan(values), np.nan, columns.scores.T / shares)
    whole, left = np.nan_to_num(scores), np.nan_to_num(residuals_of(scores))
    explained = (whole.T @ whole - growth * left.T @ left) / np.maximum(columns.rows, 1)
    covariance = found.matrix - explained
    variances = np.maximum(covariance.diagonal(), _LEAST_LEFT)
    np.fill_diagonal(covariance, variances)
    # The regression takes away some of each column's variance, but none of its noise.
    noise = found.noise / variances
    kept = (1 + found.noise) / (1 + noise)
    matrix = np.clip(correlation(covariance), -LARGEST_CORRELATION, LARGEST_CORRELATION)
    np.fill_diagonal(matrix, 1)
    return Correlations(matrix, found.effective_rows * np.outer(kept, kept), noise, found.converged)


def _efficiency(rho: Floats, information: Floats) -> Floats:
    """The variance of Pearson's correlation, as a share of this estimate's.

    The information takes the thresholds as known. Estimating them is charged what estimating the
    variances costs two continuous columns, which is a little too much for coarse ones.
    """
    square = np.minimum(rho**2, LARGEST_CORRELATION**2)
    if_known = information * (1 - square) ** 2
    return if_known / (1 + if_known * square / (1 + square))


def _latent_columns(values: Floats, ordinal: Bools) -> tuple[latent_pairs.Latents, Bools]:
    """The first step, and at [i, j] whether column i varies among the rows that have column j."""
    seen = np.ascontiguousarray(~np.isnan(values.T), dtype=float)
    levels, scores = np.where(seen, 0, MISSING).astype(np.int32), np.empty(seen.shape)
    levels[ordinal] = levels_of(values[:, ordinal])
    scores[~ordinal] = standardized(values[:, ~ordinal])[0].T
    thresholds = np.full((len(levels), levels.max() + 2), FAR)
    thresholds[:, 0] = -FAR
    for column in np.flatnonzero(ordinal):
        counts = level_counts(levels[column])
        shares = counts / counts.sum()
        thresholds[column, 1 : len(counts)] = ndtri(shares.cumsum()[:-1])
        densities = np.exp(-(thresholds[column, : len(counts) + 1] ** 2) / 2) / np.sqrt(2 * np.pi)
        scores[column] = np.append(-np.diff(densities) / shares, 0)[levels[column]]
    rows, squares = seen @ seen.T, scores**2 @ seen.T
    varies = (scores @ seen.T) ** 2 < (1 - _ROUNDING) * rows * squares
    products = scores @ scores.T
    return latent_pairs.Latents(levels, thresholds, scores, products, squares, rows), varies
