"""The default selector: the best of the lasso's graphs at their MLEs, improved edge by edge.

docs/methods/selection.md explains the price of an edge, and how it was tuned.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from ggmcat.analyses.fit.selectors.choice import Choice, ScoredPath, penalties
from ggmcat.data.sample.preparation import Sample
from ggmcat.lasso.path import path_segments
from ggmcat.likelihood.search.climb import Search
from ggmcat.likelihood.search.newton import largeness
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import listed, quoted

_STRIDE = 4  # the search starts from the lasso's graph at only one penalty in so many
_GROWTH = 1.5  # on a large path, a graph is scored once its edges have grown by this factor
_LEAP = 2  # a large path ends at a graph with this many times the edges that were awaited
_HOPELESS = 5  # the path ends at a graph that trails the best by the price of so many edges
_SHARE_HELD_FIXED = 0.25  # tuned; with more, binary tables lose their true edges
_WIDEST_UNSORTED = 12  # variables in a resample, whose columns are then left in their order
_GRAIN = 2.0**44  # correlations are rounded to multiples of its inverse
_LEAST_PRICE = 4.0  # of an edge, which is about a test at the 5% level


def by_search(sample: Sample, gamma: float, roughly: bool) -> Choice:
    """The search's graph. `roughly` spares it the last digits of the MLE, and the notes."""
    # The search breaks ties by position, so it gets the columns in an order of the data's own.
    # A small resample has no ties that matter, and is spared the time.
    is_plain = roughly and len(sample.names) <= _WIDEST_UNSORTED
    order = np.arange(len(sample.names)) if is_plain else sample.natural_order()
    rows = sample.pair_rows()
    search, path = _search(sample, rows, gamma, None if is_plain else order)
    if sample.estimate is not None:
        rows = rows_for_edges(sample, _arranged(search.best.precision, order.argsort()))
        search, path = _search(sample, rows, gamma, order)
    if not roughly:
        search.finish_fit()
    graph, precision = search.best.graph, search.best.precision
    if not is_plain:
        places = order.argsort()
        graph, precision = _arranged(graph, places), _arranged(precision, places)
        path = path._replace(supports=_arranged(path.supports, places))
    notes = () if roughly else _refusals(search, [sample.names[k] for k in order])
    return Choice(graph, float(path.alphas[path.best]), path, precision, notes)


def rows_for_edges(sample: Sample, precision: Floats | None) -> Floats:
    """[i, j]: the complete Gaussian rows that would test that edge of a sparse graph as well.

    Ratings and missing cells lose more information the more variables are held fixed. A sparse
    graph holds only some fixed, so we take a value between the effective rows of a plain
    correlation and those of a full partial correlation.
    """
    rows = sample.pair_rows()
    return rows * (sample.pair_rows(precision) / rows) ** _SHARE_HELD_FIXED


def price_for_tails(sample: Sample) -> float:
    """The factor by which heavy tails raise the price of each edge.

    They make the largest chance correlations larger than even their variance says, so it is a
    power of the tail factor. That power was tuned on rows from t distributions.
    """
    return sample.tail_factor**1.4


def _arranged(matrices: Any, order: Ints) -> Any:
    return np.ascontiguousarray(matrices[..., order[:, None], order])


def _search(
    sample: Sample, pair_rows: Floats, gamma: float, columns: Ints | None
) -> tuple[Search, ScoredPath]:
    order, rows, S, R = len(sample.names), sample.rows, sample.analysed, sample.correlations
    if columns is not None:
        # The last digits depend on the order in which the sums were taken, so they are dropped.
        R = _arranged(np.round(R * _GRAIN) / _GRAIN, columns)
        S = R if sample.recipe.standardize else _arranged(S, columns)
        pair_rows = _arranged(pair_rows, columns)
    # Repeated rows count as samples too, unless there are fewer distinct rows than variables.
    samples = sample.effective_samples
    freedom = samples if samples < order else rows - sample.recipe.center
    prices = mean_prices(rows, freedom, order, gamma)
    # The rows of each pair already allow for the tail factor itself.
    weights = rows / pair_rows * price_for_tails(sample) / sample.tail_factor
    search = Search(R, rows, samples, prices, weights)

    stretches: list[tuple[Floats, Bools, Floats]] = []
    margin = _HOPELESS * prices[min(1, len(prices) - 1)]
    for alphas, supports in _candidates(S, bool(largeness(order))):
        progress("Scoring the lasso's graphs", len(stretches), 0)
        scores = search.score_graphs(supports, margin)
        stretches.append((alphas[: len(scores)], supports[: len(scores)], scores))
        if scores[-1] >= search.score + margin:
            break
    for rounds in count():
        progress("Adding and dropping edges", rounds, 0)
        if search.climb():
            break
    joined = map(np.concatenate, zip(*stretches, strict=True))
    return search, ScoredPath(*(joined if len(stretches) > 1 else stretches[0]))


def _candidates(S: Floats, is_large: bool) -> Iterator[tuple[Floats, Bools]]:
    """Penalties with their supports, a stretch at a time. The search finds the graphs in between.

    A large path can leap from a promising graph to one that is hopeless and slow to fit, so it
    takes short steps, passes over the graphs that have not grown much, and ends at a leap.
    """
    alphas, wanted = penalties(S)[:: _STRIDE // 2 if is_large else _STRIDE], 0.0
    for fits in path_segments(S, alphas):
        if not is_large:
            yield alphas[fits.places], fits.supports()
            continue
        for alpha, support in zip(alphas[fits.places], fits.supports(), strict=True):
            edges = (np.count_nonzero(support) - len(S)) // 2
            if edges > _LEAP * max(wanted, len(S)):
                return
            if edges >= wanted:
                wanted = _GROWTH * edges + 1
                yield np.array([alpha]), support[None]


@lru_cache(maxsize=16)
def mean_prices(rows: int, freedom: int, order: int, gamma: float) -> Floats:
    """[k]: the mean of the prices of the first k edges, in units of −2 log-likelihood.

    `freedom` is the number of samples that are left once the mean is estimated.
    """
    pairs = order * (order - 1) // 2
    k = np.arange(1, pairs + 1)
    # Among many pairs the first edges cost most. Each one found makes the next more credible.
    prices = math.log(rows) - 2 + 4 * gamma * np.log((pairs + 3) / (k + 2))
    # With few rows the likelihood gains more by chance, and more so as the degrees grow.
    spare = freedom - 1.5 - 2 * (k - 1) / order
    with np.errstate(divide="ignore"):
        prices = np.maximum(prices, _LEAST_PRICE) * (rows + 3) / np.maximum(spare, 0)
    return np.append(0.0, np.cumsum(prices) / k)


def _refusals(search: Search, names: list[str]) -> tuple[str, ...]:
    refused = np.isinf(search.doubts) & ~search.best.graph
    pairs = [f"{quoted(names[j])} and {quoted(names[i])}" for i, j in np.argwhere(refused)]
    if not pairs:
        return ()
    return (
        f"Did not join {listed(pairs, 5)}, as the MLE would then not exist, or be too near to "
        "singular to compute.",
    )
