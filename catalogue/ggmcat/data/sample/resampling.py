"""Samples drawn from a sample's rows, with replacement."""

from collections.abc import Iterator

import numpy as np

from ggmcat.data.correlations.result import Correlations
from ggmcat.data.sample.preparation import Sample
from ggmcat.linalg.covariance import correlation


def resamples(sample: Sample, count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """Draw so many, but pass over any with a constant column or a pair never seen together."""
    assert sample.values is not None
    recipe, rows = sample.recipe, sample.rows
    origins = rng.integers(rows, size=(count, rows))
    tables = sample.values[origins]
    varies = ~recipe.constant(tables).any(axis=1)
    origins, tables = origins[varies], tables[varies]
    distinct = 1 + (np.diff(np.sort(origins)) > 0).sum(axis=1)
    effective = np.minimum(distinct - recipe.center, sample.effective_samples).tolist()

    estimates: list[Correlations | None]
    if sample.estimate is None and recipe.correlation == "pearson":
        moments, estimates = recipe.products(tables), [None] * len(tables)
    else:
        ordinal = recipe.ordinal(sample.values)  # a resample has fewer values in each column
        found = [recipe.estimate(table, ordinal) for table in tables]
        moments = np.reshape([each.matrix for each in found], (-1, *sample.moments.shape))
        estimates = [each.estimate for each in found]
    for k, correlations in enumerate(correlation(moments)):
        if not ((estimate := estimates[k]) and estimate.unknown_pairs):
            summary = sample.names, rows, effective[k], moments[k], correlations, recipe
            yield Sample(*summary, values=tables[k], estimate=estimate, origins=origins[k])
