"""Tables whose true correlations are known, for the tests of the correlation estimators."""

import numpy as np


def chain(columns, neighbours):
    """The correlations of a Markov chain, in which only neighbours have a partial correlation."""
    return neighbours ** np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))


def draw(rng, rows, correlations, missing=0.0, thresholds=()):
    """Gaussian rows. Each list of `thresholds` cuts one of the first columns into levels."""
    values = rng.standard_normal((rows, len(correlations))) @ np.linalg.cholesky(correlations).T
    for column, cuts in enumerate(thresholds):
        values[:, column] = np.digitize(values[:, column], cuts)
    return np.where(rng.random_sample(values.shape) < missing, np.nan, values)


def seeded(seed):
    """The generator whose stream numpy never changes, so that frozen figures stay valid."""
    return np.random.RandomState(seed)


def above_diagonal(matrix):
    return matrix[np.triu_indices(len(matrix), 1)]
