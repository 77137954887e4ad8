"""The default selector: the best of the lasso's graphs at their MLEs, improved edge by edge.

docs/methods/selection.md explains the price of an edge, and how it was tuned.
"""

import math
from functools import lru_cache

import numpy as np

from ggmcat.analyses.fit.selectors.choice import Choice, ScoredPath, penalties
from ggmcat.data.sample import Sample
from ggmcat.lasso.path import path_segments
from ggmcat.likelihood.search import climb
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.wording import listed, quoted
from ggmcat.runtime.workers import Progress

_STRIDE = 4  # through the penalties: the search finds the graphs in between
_HOPELESS = 5  # a graph that is this many edges' price behind the best ends the path
_LEAST_PRICE = 4.0  # of an edge, which is about a test at the 5% level
_WIDEST_COMPILED = 30


def by_search(sample: Sample, gamma: float, repeated: bool, progress: Progress) -> Choice:
    """If the search is to be `repeated` on many small samples, it is worth compiling whole."""
    order, rows = len(sample.names), sample.rows
    # Rows that repeat others count, unless the distinct ones are too few for the variables.
    samples = sample.effective_samples
    freedom = samples if samples < order else rows - sample.recipe.center
    prices = mean_prices(rows, freedom, order, gamma)
    weights = rows / sample.pair_rows()
    problem = climb.Problem(sample.correlations, float(rows), samples, prices, weights)
    is_compiled = repeated and order <= _WIDEST_COMPILED
    score_graphs, improve = climb.kernels(is_compiled)
    best, trial = climb.empty_estimate(order), climb.empty_estimate(order)

    alphas = penalties(sample.analysed)[::_STRIDE]
    scores, supports = np.full(len(alphas), np.inf), []
    score, margin, scored = math.inf, _HOPELESS * prices[min(1, len(prices) - 1)], 0
    for fits in path_segments(sample.analysed, alphas):
        progress("Scoring the lasso's graphs", scored, 0)
        supports.append(fits.supports())
        scored += score_graphs(problem, supports[-1], scores[scored:], trial, best, score, margin)
        score = float(scores.min())
        if scores[scored - 1] >= score + margin:
            break
    path = ScoredPath(alphas[:scored], np.concatenate(supports)[:scored], scores[:scored])

    doubts, is_done, rounds = np.zeros((order, order)), False, 0
    while not is_done:
        progress("Adding and dropping edges", rounds, 0)
        score, is_done = improve(problem, best, trial, score, doubts, 100 if is_compiled else 1)
        rounds += 1
    notes = () if repeated else _refusals(np.isinf(doubts) & ~best.graph, sample)
    return Choice(best.graph, float(alphas[path.best]), path, best.precision, notes)


@lru_cache(maxsize=16)
def mean_prices(rows: int, freedom: int, order: int, gamma: float) -> Floats:
    """[k]: the mean of the prices of the first k edges, in units of −2 log-likelihood.

    `freedom` is the number of samples that are left once the mean is estimated.
    """
    pairs = order * (order - 1) // 2
    k = np.arange(1, pairs + 1)
    # Among many pairs the first edges are dear. Each one found makes the next more credible.
    prices = math.log(rows) - 2 + 4 * gamma * np.log((pairs + 3) / (k + 2))
    # With few rows the likelihood gains more by chance, and more so as the degrees grow.
    spare = freedom - 1.5 - 2 * (k - 1) / order
    with np.errstate(divide="ignore"):
        prices = np.maximum(prices, _LEAST_PRICE) * (rows + 3) / np.maximum(spare, 0)
    return np.append(0.0, np.cumsum(prices) / k)


def _refusals(refused: Bools, sample: Sample) -> tuple[str, ...]:
    names = sample.names
    pairs = [f"{quoted(names[j])} and {quoted(names[i])}" for i, j in np.argwhere(refused)]
    if not pairs:
        return ()
    return (
        f"Did not join {listed(pairs, 5)}, as the MLE would then not exist, or be too near to "
        "singular to compute.",
    )
