"""The default selector: the best of the lasso's graphs at their MLEs, improved edge by edge.

docs/methods/selection.md explains the price of an edge, and how it was tuned.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from ggmcat.analyses.fit.selectors.bulk import graphs_along_paths
from ggmcat.analyses.fit.selectors.choice import Choice, ScoredPath, penalties
from ggmcat.data.sample.preparation import Sample
from ggmcat.lasso.path import path_segments
from ggmcat.likelihood.search.climb import Search
from ggmcat.likelihood.search.newton import largeness
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.wording import listed, quoted
from ggmcat.runtime.workers import Progress, no_progress

_STRIDE = 4  # the search starts from the lasso's graph at only one penalty in so many
_GROWTH = 1.5  # on a large path, a graph is scored once its edges have grown by this factor
_LEAP = 2  # a large path ends at a graph with this many times the edges that were awaited
_HOPELESS = 5  # the path ends at a graph that trails the best by the price of so many edges
_SHARE_HELD_FIXED = 0.25  # tuned; with more, binary tables lose their true edges
_LEAST_PRICE = 4.0  # of an edge, which is about a test at the 5% level


def by_search(sample: Sample, gamma: float, roughly: bool, progress: Progress) -> Choice:
    """The search's graph. `roughly` spares it the last digits of the MLE, and the notes."""
    rows = sample.pair_rows()
    search, path = _search(sample, rows, gamma, progress)
    if sample.estimate is not None:
        # Ratings and missing cells lose more information the more variables are held fixed. A
        # sparse graph holds only some fixed, so we take a value between the effective rows of a
        # plain correlation and those of a full partial correlation, and search again.
        rows = rows * (sample.pair_rows(search.best.precision) / rows) ** _SHARE_HELD_FIXED
        search, path = _search(sample, rows, gamma, progress)
    if roughly:
        return _choice(search, path)
    search.finish_fit()
    return _choice(search, path)._replace(notes=_refusals(search, sample))


def by_search_of_each(samples: Sequence[Sample], gamma: float) -> Iterator[Choice]:
    """`by_search`, roughly, for samples that suit `graphs_along_paths`."""
    pair_rows = samples[0].pair_rows()
    for sample, path in zip(samples, graphs_along_paths(samples, _STRIDE), strict=True):
        candidates = [(path.largest, path.graphs)]
        yield _choice(*_search(sample, pair_rows, gamma, no_progress, candidates))


def _search(
    sample: Sample,
    pair_rows: Floats,
    gamma: float,
    progress: Progress,
    candidates: Iterable[tuple[Floats, Bools]] | None = None,
) -> tuple[Search, ScoredPath]:
    order, rows = len(sample.names), sample.rows
    # Repeated rows count as samples too, unless there are fewer distinct rows than variables.
    samples = sample.effective_samples
    freedom = samples if samples < order else rows - sample.recipe.center
    prices = mean_prices(rows, freedom, order, gamma)
    search = Search(sample.correlations, rows, samples, prices, rows / pair_rows)

    stretches: list[tuple[Floats, Bools, Floats]] = []
    margin = _HOPELESS * prices[min(1, len(prices) - 1)]
    for alphas, supports in candidates or _candidates(sample.analysed, bool(largeness(order))):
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


def _choice(search: Search, path: ScoredPath) -> Choice:
    return Choice(search.best.graph, float(path.alphas[path.best]), path, search.best.precision)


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


def _refusals(search: Search, sample: Sample) -> tuple[str, ...]:
    names, refused = sample.names, np.isinf(search.doubts) & ~search.best.graph
    pairs = [f"{quoted(names[j])} and {quoted(names[i])}" for i, j in np.argwhere(refused)]
    if not pairs:
        return ()
    return (
        f"Did not join {listed(pairs, 5)}, as the MLE would then not exist, or be too near to "
        "singular to compute.",
    )
