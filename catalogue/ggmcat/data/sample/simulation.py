"""Tables that are drawn from a model, and then given the gaps, ties and design of a real one."""

from collections.abc import Iterator

import numpy as np

from ggmcat.data.correlations.ranks import normal_scores
from ggmcat.data.sample.preparation import Sample
from ggmcat.linalg.covariance import correlation
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Floats

_MOST_ROWS = 5000  # past which rows × an estimate's variance hardly changes


def tables_like(
    sample: Sample, correlations: Floats, count: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, int]]:
    """The estimated correlations of each table, and the `rows` that its sample would have."""
    assert sample.values is not None
    recipe, order = sample.recipe, sample.natural_order()
    # With the rows and columns in an order of their own, the file's order changes no draw.
    rows = np.lexsort(sample.values.T[order])
    if sample.design and sample.design.has_people and len(rows) > _MOST_ROWS:
        rows = rows[sample.design.groups[rows].argsort(kind="stable")][:_MOST_ROWS]
    rows = rows[:: 1 + (len(rows) - 1) // _MOST_ROWS]
    design = sample.design and sample.design.of_rows(rows)
    real, ordinal = sample.values[rows], recipe.ordinal(sample.values)
    if recipe.constant(real).any():
        return
    is_missing, in_order = np.isnan(real), np.sort(real, axis=0)
    root = lower_factors(correlations[np.ix_(order, order)])[order.argsort()]
    # What is held fixed keeps its effect, which matters wherever only ranks are used.
    explained = np.where(is_missing, np.nan, 0.0)
    if design and recipe.correlation != "pearson":
        left = design.rescaled(normal_scores).residuals(scores := normal_scores(real))
        explained += (scores - np.nan_to_num(left)) / np.nanstd(left, axis=0)
    for _ in range(count):
        values = explained + rng.standard_normal(real.shape) @ root.T
        if recipe.correlation != "pearson":  # Each column gets the real values, in the drawn order.
            np.put_along_axis(values, values.argsort(axis=0), in_order, axis=0)
        with np.errstate(all="ignore"):
            moments = recipe.estimate(values, ordinal, design).matrix
        yield correlation(moments), len(rows) - (design.rank - 1 if design else 0)
