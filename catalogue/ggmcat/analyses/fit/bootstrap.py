"""Repeat the choice of a graph, and its MLE, on resampled rows."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.fit.refit import partial_correlations
from ggmcat.analyses.fit.result import LEAST_FITTED_SHARE, Bootstrap, EdgeFrequency
from ggmcat.analyses.fit.selectors.choice import Choice
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.data.resampling import resamples
from ggmcat.data.sample import Sample
from ggmcat.likelihood.existence.decision import exists_for_each
from ggmcat.likelihood.search.newton import fit_graph
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.workers import Progress, Workers

MAX_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class _Job:
    sample: Sample
    selector: Selector | Bools
    """How each resample chooses its graph, or the one graph that all are given."""
    seed: int


class _Tally(NamedTuple):
    """What some resamples found."""

    outcomes: Counter[bool | str | None]
    """Whether the MLE exists, or why there is no graph; and how many MLEs were `computed`."""
    pairs: Ints
    """Each chosen edge of each resample, as its place in a flattened matrix."""
    partials: Floats
    """Its partial correlation in the MLE; NaN without one."""


def run_bootstrap(
    sample: Sample,
    selector: Selector | Bools,
    count: int,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Bootstrap:
    """How often each edge is chosen, its interval, and how often the resample's MLE exists."""
    size = len(sample.names)
    step = max(1, min(100, 10**6 // (sample.rows * size), 10**5 // size**3))
    pieces = (range(start, min(start + step, count)) for start in range(0, count, step))
    outcomes, tallies = Counter[bool | str | None](), []
    with workers:
        for tally in workers.map(partial(_resample, _Job(sample, selector, seed)), pieces):
            outcomes.update(tally.outcomes)
            tallies.append(tally)
            progress("Resampling", outcomes.total() - outcomes["computed"], count)

    used = outcomes[True] + outcomes[False] + outcomes[None]
    pairs = np.concatenate([tally.pairs for tally in tallies])
    partials = np.concatenate([tally.partials for tally in tallies])[pairs.argsort()]
    places, counts = np.unique(pairs, return_counts=True)
    names, ends = sample.names, counts.cumsum()
    estimates = outcomes["computed"] if outcomes[True] >= LEAST_FITTED_SHARE * used else 0
    edges = (
        EdgeFrequency(names[i], names[j], len(values) / used, *_interval(values, estimates))
        for i, j, values in zip(*divmod(places, size), np.split(partials, ends), strict=False)
    )
    return Bootstrap(
        resamples=count,
        used=used,
        constant_column=outcomes["constant"],
        unconverged=outcomes["unconverged"],
        undecided=outcomes[None],
        fitted_share=outcomes[True] / used if used else None,
        edges=tuple(edges),
    )


def _interval(partials: Floats, estimates: int) -> list[float] | list[None]:
    """The middle 95% of so many estimates, of which those not listed are zero."""
    if not estimates:
        return [None, None]
    values, listed = np.zeros(estimates), partials[~np.isnan(partials)]
    values[: len(listed)] = listed
    return np.quantile(values, [0.025, 0.975]).tolist()


def _resample(job: _Job, numbers: range) -> _Tally:
    rng, size = np.random.default_rng([job.seed, 1, numbers.start]), len(job.sample.names)
    samples = list(resamples(job.sample, len(numbers), rng))
    if isinstance(job.selector, Selector):
        choices = [job.selector.select(sample, rng, roughly=True) for sample in samples]
    else:
        choices = [Choice(job.selector)] * len(samples)
    solved = [k for k, choice in enumerate(choices) if choice.adjacency is not None]
    shape = (len(solved), size, size)
    matrices = np.reshape([samples[k].correlations for k in solved], shape)
    graphs = np.array([choices[k].adjacency for k in solved], bool).reshape(shape)

    precisions = np.full(shape, np.nan)
    if solved and choices[solved[0]].precision is not None:
        precisions[:], verdicts = [choices[k].precision for k in solved], [True] * len(solved)
    else:
        verdicts = exists_for_each(matrices, graphs)  # type: ignore[assignment]
        for k in np.flatnonzero(verdicts):
            if fit_graph(matrices[k], graphs[k], K := np.eye(size)) is not None:
                precisions[k] = K

    outcomes = Counter[bool | str | None](verdicts)
    outcomes.update(
        constant=len(numbers) - len(samples),
        unconverged=len(samples) - len(solved),
        computed=int(np.isfinite(precisions[:, 0, 0]).sum()),
    )
    chosen = np.triu(graphs, 1)
    pairs = np.flatnonzero(chosen) % size**2
    return _Tally(outcomes, pairs, partial_correlations(precisions)[chosen])
