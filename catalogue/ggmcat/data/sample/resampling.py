"""Samples drawn from a sample's rows, with replacement."""

from collections.abc import Iterator

import numpy as np

from ggmcat.data.sample.design import Design
from ggmcat.data.sample.preparation import Sample
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints


def resamples(sample: Sample, count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """Draw so many, but pass over any with a constant column or a pair never seen together."""
    assert sample.values is not None
    recipe, rows, design = sample.recipe, sample.rows, sample.design
    ordinal = recipe.ordinal(sample.values)  # a resample has fewer values in each column
    if design is None and sample.is_plain:
        yield from _plain_resamples(sample, sample.values, rng.integers(rows, size=(count, rows)))
        return
    for _ in range(count):
        origins, drawn = _draw(design, rng) if design else (rng.integers(rows, size=rows), None)
        values, spent = sample.values[origins], drawn.rank if drawn else recipe.center
        if len(values) <= spent or recipe.constant(recipe.scores(values, drawn)).any():
            continue
        with np.errstate(all="ignore"):
            moments, estimate, _ = recipe.estimate(values, ordinal, drawn)
        if np.isfinite(moments).all() and not (estimate and estimate.unknown_pairs):
            distinct = np.unique(origins)
            effective = len(distinct) - (design.of_rows(distinct).rank if design else spent)
            yield Sample(
                sample.names,
                len(values) - spent + recipe.center,
                min(max(effective, 1), sample.effective_samples),
                *(moments, correlation(moments), recipe, values, estimate, origins),
                design=drawn,
                tail_factor=sample.tail_factor,
            )


def _plain_resamples(sample: Sample, values: Floats, origins: Ints) -> Iterator[Sample]:
    """Complete rows with Pearson's correlations, whose moments are found all at once."""
    recipe, tables = sample.recipe, values[origins]
    varies = ~recipe.constant(tables).any(axis=1)
    origins, tables = origins[varies], tables[varies]
    distinct = 1 + (np.diff(np.sort(origins)) > 0).sum(axis=1)
    effective = np.minimum(distinct - recipe.center, sample.effective_samples).tolist()
    moments = recipe.products(tables)
    for k, correlations in enumerate(correlation(moments)):
        summary = sample.names, sample.rows, effective[k], moments[k], correlations, recipe
        yield Sample(*summary, tables[k], origins=origins[k], tail_factor=sample.tail_factor)


def _draw(design: Design, rng: np.random.Generator) -> tuple[Ints, Design]:
    """Whole groups where they are many and small, as people are; else rows within each group."""
    sizes, by_group = np.bincount(design.groups), design.groups.argsort(kind="stable")
    starts = sizes.cumsum() - sizes
    if not design.has_people:
        groups = design.groups[by_group]
        origins = by_group[starts[groups] + rng.integers(sizes[groups])]
        return origins, design.of_rows(origins)
    chosen = rng.integers(len(sizes), size=len(sizes))
    origins = np.concatenate([by_group[starts[k] : starts[k] + sizes[k]] for k in chosen])
    return origins, design.of_rows(origins, np.arange(len(sizes)).repeat(sizes[chosen]))
