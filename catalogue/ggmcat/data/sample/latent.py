"""Draws of the Gaussian values that gaps and ratings hide, given a model and the other cells."""

import numpy as np
from scipy.special import ndtr, ndtri

from ggmcat.data.correlations.ranks import latent_intervals, levels_of
from ggmcat.data.correlations.result import standardized
from ggmcat.data.sample.preparation import Sample
from ggmcat.runtime.arrays import Floats

_SETTLING_SWEEPS = 10


def latent_draws(sample: Sample, precision: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draws × rows × variables, standardised, by Gibbs sampling under this precision matrix."""
    assert sample.values is not None and sample.scores is not None
    values = standardized(sample.scores, sample.recipe.center)[0]
    is_missing = np.isnan(sample.scores)
    low, high = np.where(is_missing, -np.inf, values), np.where(is_missing, np.inf, values)
    # What is left of a rating once something is held fixed has no thresholds, so it stays as it is.
    ordinal = None if sample.design else sample.recipe.ordinal(sample.values)
    for k in [] if ordinal is None else np.flatnonzero(ordinal).tolist():
        low[:, k], high[:, k] = latent_intervals(levels_of(sample.values[:, [k]])[0]).T
    hidden = [np.flatnonzero(column) for column in (low < high).T]

    draws, deviations = [], 1 / np.sqrt(precision.diagonal())
    for _ in range(_SETTLING_SWEEPS + count):
        for k, rows in enumerate(hidden):
            means = values[rows, k] - values[rows] @ precision[k] / precision[k, k]
            ends = (ndtr((end[rows, k] - means) / deviations[k]) for end in (low, high))
            drawn = means + deviations[k] * ndtri(rng.uniform(*ends).clip(1e-15, 1 - 1e-15))
            values[rows, k] = drawn.clip(low[rows, k], high[rows, k])
        draws.append(values.copy())
    return np.array(draws[_SETTLING_SWEEPS:])
