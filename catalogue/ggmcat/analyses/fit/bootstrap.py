"""Repeat the choice of a graph, and its MLE, on resampled rows."""

from collections import Counter
from dataclasses import astuple, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.fit.centrality import centralities, nodes_of, order_kept
from ggmcat.analyses.fit.refit import partial_correlations
from ggmcat.analyses.fit.result import LEAST_FITTED_SHARE, Bootstrap, EdgeFrequency, FitResult
from ggmcat.analyses.fit.selectors.choice import Choice
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.data.sample.preparation import Sample
from ggmcat.data.sample.resampling import resamples
from ggmcat.likelihood.mle import mle_on_graph
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers

MAX_RESAMPLES = 1_000_000


class _Outcome(Enum):
    """What became of one resample."""

    CONSTANT_COLUMN = auto()
    UNCONVERGED = auto()
    UNDECIDED = auto()
    NO_MLE = auto()
    TOO_SINGULAR = auto()  # the MLE exists, but could not be computed
    FITTED = auto()


_WITHOUT_ESTIMATE = {None: _Outcome.UNDECIDED, False: _Outcome.NO_MLE, True: _Outcome.TOO_SINGULAR}


class _Tally(NamedTuple):
    """What some resamples found."""

    outcomes: Counter[_Outcome]
    pairs: Ints
    """Each chosen edge of each resample, as its place in a flattened matrix."""
    partials: Floats
    """Its partial correlation in the MLE; NaN without one."""
    centralities: Floats
    """Those of each resample that has an MLE."""


def with_bootstrap(
    result: FitResult,
    sample: Sample,
    selector: Selector | Bools,
    count: int,
    seed: int,
    workers: Workers,
) -> FitResult:
    """The result with how often each edge is chosen, and with intervals for edges and variables.

    `selector` is how each resample chooses its graph, or the one graph that all are given.
    """
    size = len(sample.names)
    # A piece of work has few enough resamples that it is brief and its tables are small.
    step = max(1, min(100, 10**6 // (sample.rows * size), 10**5 // size**3))
    pieces = (range(start, min(start + step, count)) for start in range(0, count, step))
    outcomes, tallies = Counter[_Outcome](), []
    with workers:
        for tally in workers.map(partial(_resample, sample, selector, seed), pieces):
            outcomes.update(tally.outcomes)
            tallies.append(tally)
            progress("Resampling", outcomes.total(), count)

    with_mle = outcomes[_Outcome.FITTED] + outcomes[_Outcome.TOO_SINGULAR]
    used = with_mle + outcomes[_Outcome.NO_MLE] + outcomes[_Outcome.UNDECIDED]
    pairs = np.concatenate([tally.pairs for tally in tallies])
    partials = np.concatenate([tally.partials for tally in tallies])[pairs.argsort()]
    places, counts = np.unique(pairs, return_counts=True)
    names, ends = sample.names, counts.cumsum()
    estimates = outcomes[_Outcome.FITTED] if with_mle >= LEAST_FITTED_SHARE * used else 0
    edges = (
        EdgeFrequency(names[i], names[j], len(values) / used, *_interval(values, estimates))
        for i, j, values in zip(*divmod(places, size), np.split(partials, ends), strict=False)
    )
    nodes, kept = result.nodes, None
    if nodes and estimates:
        own = np.array([astuple(node)[1:4] for node in nodes])
        resampled = np.concatenate([tally.centralities for tally in tallies])
        nodes, kept = nodes_of(names, own, resampled), order_kept(own, resampled)
    bootstrap = Bootstrap(
        resamples=count,
        used=used,
        constant_column=outcomes[_Outcome.CONSTANT_COLUMN],
        unconverged=outcomes[_Outcome.UNCONVERGED],
        undecided=outcomes[_Outcome.UNDECIDED],
        fitted_share=with_mle / used if used else None,
        edges=tuple(edges),
        order_kept=kept,
    )
    return replace(result, nodes=nodes, bootstrap=bootstrap)


def _interval(partials: Floats, estimates: int) -> list[float] | list[None]:
    """The middle 95% of an edge's `estimates`, which are zero where it was not chosen."""
    if not estimates:
        return [None, None]
    values, listed = np.zeros(estimates), partials[~np.isnan(partials)]
    values[: len(listed)] = listed
    return np.quantile(values, [0.025, 0.975]).tolist()


def _resample(whole: Sample, selector: Selector | Bools, seed: int, numbers: range) -> _Tally:
    rng, size = np.random.default_rng([seed, 1, numbers.start]), len(whole.names)
    samples = list(resamples(whole, len(numbers), rng))
    outcomes = Counter({_Outcome.CONSTANT_COLUMN: len(numbers) - len(samples)})
    graphs = np.zeros((len(samples), size, size), bool)
    precisions = np.full(graphs.shape, np.nan)
    for k, sample in enumerate(samples):
        if isinstance(selector, Selector):
            choice = selector.select(sample, rng, roughly=True)
        else:
            choice = Choice(selector)
        if choice.adjacency is None:
            outcomes[_Outcome.UNCONVERGED] += 1
            continue
        graphs[k], K = choice.adjacency, choice.precision
        if K is None:
            verdict, K, _ = mle_on_graph(sample.correlations, choice.adjacency, roughly=True)
        if K is None:
            outcomes[_WITHOUT_ESTIMATE[verdict.exists]] += 1
        else:
            outcomes[_Outcome.FITTED] += 1
            precisions[k] = K
    central = centralities(precisions[~np.isnan(precisions[:, 0, 0])])
    chosen = np.triu(graphs, 1)
    pairs = np.flatnonzero(chosen) % size**2
    return _Tally(outcomes, pairs, partial_correlations(precisions)[chosen], central)
