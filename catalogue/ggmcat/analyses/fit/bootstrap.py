"""Repeat the choice of a graph on resampled rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ggmcat.analyses.fit.result import Bootstrap, EdgeFrequency
from ggmcat.analyses.fit.selection import Selector, held_out_scores, information_path, penalties
from ggmcat.data.recipe import Recipe
from ggmcat.data.sample import Sample
from ggmcat.lasso.path import path_segments
from ggmcat.likelihood.covariance import correlation
from ggmcat.likelihood.existence.decision import exists_for_each
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Progress, Workers

MAX_RESAMPLES = 1_000_000

_LARGEST_THREADED = 60  # a wider resample can take seconds, and only the main thread hears Ctrl-C


@dataclass(frozen=True)
class _Job:
    values: Floats
    recipe: Recipe
    choice: Selector | Bools
    """How each resample chooses its graph, or the one graph that all are given."""
    seed: int


def check_resamples(resamples: int, sample: Sample) -> None:
    """Refuse a bootstrap that cannot be run."""
    whole_number(resamples, option("bootstrap"), 0, MAX_RESAMPLES)
    if resamples and sample.values is None:
        raise GgmcatError("A bootstrap resamples rows, so it needs the table and not its matrix.")


def run_bootstrap(
    sample: Sample,
    choice: Selector | Bools,
    resamples: int,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Bootstrap:
    """How often each edge is chosen, and how often the MLE exists for the resample itself."""
    assert sample.values is not None
    size = len(sample.names)
    job = _Job(np.ascontiguousarray(sample.values), sample.recipe, choice, seed)
    step = max(1, min(100, 10**6 // sample.values.size, 10**5 // size**3))
    pieces = (range(start, min(start + step, resamples)) for start in range(0, resamples, step))
    chosen, outcomes = np.zeros((size, size), np.int64), Counter[bool | str | None]()
    with workers:
        spread = workers.map if size <= _LARGEST_THREADED else map
        for counts, tally in spread(partial(_resample, job), pieces):
            chosen += counts
            outcomes += tally
            progress("Resampling", outcomes.total(), resamples)
    used = outcomes[True] + outcomes[False] + outcomes[None]
    return Bootstrap(
        resamples=resamples,
        used=used,
        constant_column=outcomes["constant"],
        unconverged=outcomes["unconverged"],
        undecided=outcomes[None],
        fitted_share=outcomes[True] / used if used else None,
        edges=tuple(
            EdgeFrequency(sample.names[i], sample.names[j], float(chosen[i, j] / used))
            for i, j in np.argwhere(np.triu(chosen, 1))
        ),
    )


def _resample(job: _Job, numbers: range) -> tuple[Ints, Counter[bool | str | None]]:
    """For some resamples, how many chose each edge, and how many had each outcome."""
    rng = np.random.default_rng([job.seed, 1, numbers.start])
    rows, size = job.values.shape
    tables = job.values[rng.integers(rows, size=(len(numbers), rows))]
    tables = tables[~job.recipe.constant(tables).any(axis=1)]
    moments = job.recipe.moments(tables)
    supports = np.array(list(_supports(job, tables, moments, rng)), bool).reshape(-1, size, size)
    solved = supports.any(axis=(1, 2))
    graphs = supports[solved] & ~np.eye(size, dtype=bool)
    outcomes = Counter[bool | str | None](exists_for_each(correlation(moments[solved]), graphs))
    outcomes.update(constant=len(numbers) - len(tables), unconverged=len(tables) - len(graphs))
    return graphs.sum(axis=0), outcomes


def _supports(
    job: _Job, tables: Floats, moments: Floats, rng: np.random.Generator
) -> Iterator[Bools]:
    """The support of each table's chosen estimate: all False where no estimate was found."""
    selector, matrices = job.choice, job.recipe.analysed(moments)
    for table, S, alphas in zip(tables, matrices, penalties(matrices), strict=True):
        if not isinstance(selector, Selector):
            yield selector | np.eye(len(S), dtype=bool)
        elif selector.alpha is not None:
            yield _support_at(S, selector.alpha)
        elif selector.criterion == "cv":
            scores, _ = held_out_scores(table, job.recipe, alphas, rng)
            yield _support_at(S, alphas[scores.argmin()]) & np.isfinite(scores.min())
        else:
            path = information_path(S, alphas, len(table), selector)
            yield path.supports[path.best]


def _support_at(S: Floats, alpha: float) -> Bools:
    [estimate] = path_segments(S, [alpha])
    return estimate.supports()[0] & estimate.converged[0]
