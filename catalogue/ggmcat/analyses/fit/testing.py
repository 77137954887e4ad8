"""The test of a graph that was given in advance, its fit indices, and the edges that it lacks.

Steiger (1990) gave the RMSEA and Bentler (1990) the CFI. Their forms for estimated correlations are
those of Brosseau-Liard and Savalei (2014), "Adjusting incremental fit indices for nonnormality".
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import gammaincc

from ggmcat.analyses.fit.result import MissingEdge, Mle
from ggmcat.analyses.fit.trust import pair_tests
from ggmcat.data.sample.preparation import Sample
from ggmcat.data.sample.simulation import tables_like
from ggmcat.likelihood.inference import deviance_p_value, score_tests
from ggmcat.likelihood.mle import Estimate, mle_on_graph
from ggmcat.linalg.dense import log_dets_or_nan
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.progress import progress

_MOST_TABLES = 200  # that are simulated for a p-value
_FEWEST_TABLES = 20
_SIMULATED_CELLS = 4e6  # in all, which takes a few seconds
_CANDIDATES = 1000  # the missing edges that get an exact test, after a rough one
_LISTED = 20


def gain_of(S: Floats, W: Floats) -> float:
    """log det W − log det S, which is the deviance of one row; NaN if S is singular."""
    fitted, saturated = log_dets_or_nan(np.array([W, S]))
    return float(np.maximum(fitted - saturated, 0))


def tested(mle: Mle, fitted: Estimate, sample: Sample, adjacency: Bools, seed: int) -> Mle:
    """The MLE with all that tells against its graph."""
    _, K, W = fitted
    assert K is not None and W is not None
    mle = replace(mle, missing_edges=_missing_edges(sample, adjacency, K, W))
    rows, size, freedom = sample.rows, len(K), sample.rows - sample.recipe.center
    if mle.deviance is None or freedom < size:
        return mle
    if not mle.df:
        return replace(mle, rmsea=0.0, cfi=1.0)
    gain = mle.deviance / rows / sample.tail_factor
    expected, pairs = float(mle.df), size * (size - 1) / 2  # the deviances of true graphs
    if sample.is_plain:
        p_value = deviance_p_value(gain, K, adjacency, freedom)
    else:
        gains = _simulated_gains(sample, adjacency, W, seed)
        if len(gains) < _FEWEST_TABLES / 2:
            return mle
        # The simulated gains are smoothed by a gamma distribution, which also reaches small p.
        mean, variance = gains.mean(), gains.var(ddof=1) * (1 + 1 / len(gains))
        p_value = float(gammaincc(mean**2 / variance, gain * mean / variance))
        expected = rows * mean
        pairs = float(np.triu(rows / sample.pair_rows(), 1).sum()) / sample.tail_factor
    misfit = max(mle.deviance - expected, 0)
    most_misfit = max(rows * gain_of(sample.correlations, np.eye(size)) - pairs, misfit)
    rmsea, cfi = math.sqrt(misfit / mle.df / rows), 1 - misfit / most_misfit if misfit else 1.0
    return replace(mle, p_value=p_value, rmsea=rmsea, cfi=cfi)


def _simulated_gains(sample: Sample, adjacency: Bools, W: Floats, seed: int) -> Floats:
    """The gains of tables that follow the graph, and have this table's gaps, ties and design."""
    count = int(np.clip(_SIMULATED_CELLS / sample.rows / len(W), _FEWEST_TABLES, _MOST_TABLES))
    gains: list[float] = []
    for S, rows in tables_like(sample, W, count, np.random.default_rng([seed, 2])):
        progress("Simulating tables for the test", len(gains), count)
        covariance = mle_on_graph(S, adjacency, roughly=True).covariance
        gains.append(
            math.nan if covariance is None else gain_of(S, covariance) * rows / sample.rows
        )
    return np.array(gains)[~np.isnan(gains)]


def _missing_edges(
    sample: Sample, adjacency: Bools, K: Floats, W: Floats
) -> tuple[MissingEdge, ...]:
    pairs, rows = np.argwhere(np.tril(~adjacency, -1)), sample.pair_rows(K)
    if len(pairs) > _CANDIDATES:
        rough = pair_tests(sample, adjacency, rows).z[tuple(pairs.T)]
        pairs = pairs[np.argsort(-rough)[:_CANDIDATES]]
    statistics = rows[tuple(pairs.T)] * score_tests(sample.correlations, W, adjacency, pairs)
    worst = [k for k in np.argsort(-statistics)[:_LISTED] if np.isfinite(statistics[k])]
    ends = np.array(sample.names)[pairs[:, ::-1]].tolist()
    return tuple(MissingEdge(ends[k][0], ends[k][1], float(statistics[k])) for k in worst)
