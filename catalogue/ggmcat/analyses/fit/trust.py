"""How far a chosen graph can be trusted: which edges may be false, and what may be missing.

Each variable is regressed on its neighbours, which gives a test of every pair. How those tests are
spread shows how many pairs are edges and how strong they are (Efron 2004, "Large-scale simultaneous
hypothesis testing"). An edge is false if it is chance, or stands in for one to a similar variable.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, chdtrc

from ggmcat.analyses.fit.result import Mle
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.analyses.fit.selectors.stepwise import mean_prices, price_for_tails, rows_for_edges
from ggmcat.data.sample.preparation import Sample
from ggmcat.likelihood.inference import deviance_p_value
from ggmcat.likelihood.mle import Estimate
from ggmcat.runtime.arrays import Bools, Floats

DOUBTFUL = 0.2
"""An edge is doubtful if its chance of being false is greater than this."""

_SIZES = np.array([0, 1.5, 2.5, 3.5, 5, 7, 10, 14, 20])  # of true z statistics; 0 is no edge
_SPREADS = np.maximum(1, _SIZES / 4)  # so that the large sizes cover the gaps between them
# These four were tuned on simulated sparse, dense, collinear and empty graphs.
_OWN_VOTE = 3.0  # a pair's pull on the shares, directly and through the pairs like it
_LEAST_VOTE = 0.02
_CHANCE_WEIGHT = 0.75
_RIVAL_WEIGHT = 0.7
_BLIND = 0.5  # rows that would miss a partial correlation this strong are too few
_MOSTLY_GUESSED = 0.3  # so are rows that miss half that, and leave this share of edges false
_STEPS = 60  # of EM, for the share of the pairs that has each size
_BIN = 0.05  # z statistics are counted in bins this wide, so that many pairs cost no more than few


class Trust(NamedTuple):
    """`FitResult` explains all but the first."""

    chances_false: Floats | None = None
    expected_false: float | None = None
    left_out_p_value: float | None = None
    weakest_found: float | None = None
    too_few_rows: bool | None = None


class PairTests(NamedTuple):
    z: Floats
    """[i, j]: the size of the evidence for that edge, in standard errors."""
    rivals: Floats
    """[i, j]: for an edge, the odds of the best one that shares an end and could replace it."""


def trust_in(
    sample: Sample, adjacency: Bools, fitted: Estimate, mle: Mle | None, selector: Selector
) -> Trust:
    """The judgement of a graph that was chosen from this very sample."""
    size, edges, K = len(adjacency), int(adjacency.sum()) // 2, fitted.precision
    if size < 2:
        return Trust()
    rows = rows_for_edges(sample, K)
    chances = _chances_false(pair_tests(sample, adjacency, rows), adjacency)
    # What one more edge would have cost in the default search.
    freedom = sample.rows - sample.recipe.center
    prices = mean_prices(sample.rows, freedom, size, float(selector.gamma))
    last = min(edges + 1, len(prices) - 1)
    price = last * prices[last] - (last - 1) * prices[last - 1] if prices[last] < np.inf else np.inf
    price *= price_for_tails(sample) / sample.tail_factor
    weakest = np.sqrt(-np.expm1(-price / np.median(rows[np.triu_indices(size, 1)])))
    p_value = None
    if mle and K is not None and selector.name == "stepwise":
        p_value = _left_out_p_value(sample, adjacency, K, mle.deviance, price)
    false = float(np.nansum(chances) / 2)
    too_few = weakest > _BLIND or (false > _MOSTLY_GUESSED * edges and weakest > _BLIND / 2)
    return Trust(chances, false, p_value, float(weakest), bool(too_few))


def pair_tests(sample: Sample, adjacency: Bools, pair_rows: Floats) -> PairTests:
    """Each pair's test, given the other neighbours of one end, averaged over the two ends."""
    S = sample.correlations
    squares, rivals, swaps = np.zeros_like(S), np.zeros_like(S), []
    for i, is_neighbour in enumerate(adjacency):
        neighbours = np.flatnonzero(is_neighbour)
        inverse = np.linalg.inv(S[np.ix_(neighbours, neighbours)] + 1e-10 * np.eye(len(neighbours)))
        slopes = inverse @ S[neighbours]
        # What is left of each covariance with i and of each variance: in the first row with all the
        # neighbours held fixed, and in the others with one of them left free.
        freed = np.vstack([np.zeros(len(S)), slopes / np.sqrt(inverse.diagonal())[:, None]])
        covariances = S[i] - S[i, neighbours] @ slopes + freed[:, [i]] * freed
        variances = np.maximum(1 - (S[neighbours] * slopes).sum(axis=0) + freed**2, 1e-12)
        explained = np.minimum(covariances**2 / (variances[:, [i]] * variances), 1 - 1e-12)
        tests = -np.maximum(pair_rows[i] - len(neighbours) - 2, 0) * np.log1p(-explained)
        squares[i] = tests[0]
        squares[i, neighbours] = tests[1 + np.arange(len(neighbours)), neighbours]
        squares[i, i] = 0
        swaps.append(tests[1:])
    for i, is_neighbour in enumerate(adjacency):
        # Moving an edge i–j to i–k changes the regressions of all three, each of which counts half.
        is_rival = ~is_neighbour & (np.arange(len(S)) != i)
        gained = (swaps[i] + squares[:, i])[:, is_rival] / 2
        lost = (squares[i] + squares[:, i])[is_neighbour, None] / 2
        rivals[i, is_neighbour] = np.exp(np.minimum(gained - lost, 20) / 2).max(axis=1, initial=0)
    return PairTests(np.sqrt((squares + squares.T) / 2), np.maximum(rivals, rivals.T))


def _chances_false(tests: PairTests, adjacency: Bools) -> Floats:
    """[i, j]: for an edge, about how likely it is to be false."""
    bins = np.rint(np.minimum(tests.z, _SIZES[-1]) / _BIN).astype(int)
    counts = np.bincount(bins[np.triu_indices(len(bins), 1)], minlength=bins.max() + 1)
    z = _BIN * np.arange(len(counts))[:, None]
    densities = sum(np.exp(-(((z - m) / _SPREADS) ** 2) / 2) for m in (_SIZES, -_SIZES)) / _SPREADS
    shares = np.full(len(_SIZES), 1 / len(_SIZES))
    for _ in range(_STEPS):
        shares = shares * ((counts / (densities @ shares + 1e-300)) @ densities)
        shares = (shares + 1e-3) / (counts.sum() + 1e-3 * len(shares))
    # A pair is judged by the other pairs, or one that stands out by chance would vouch for itself.
    own = shares * densities / (densities @ shares)[:, None]
    weights = (np.maximum(counts.sum() * shares - _OWN_VOTE * own, 0) + _LEAST_VOTE) * densities
    weights[:, 0] *= _CHANCE_WEIGHT
    by_chance = (weights[:, 0] / weights.sum(axis=1))[bins]
    odds = _RIVAL_WEIGHT * tests.rivals
    return np.where(adjacency, np.maximum(by_chance, odds / (1 + odds)), np.nan)


def _left_out_p_value(
    sample: Sample, adjacency: Bools, K: Floats, deviance: float | None, price: float
) -> float | None:
    """The chance that pairs with no true edge, which all failed the search, show so much together.

    K is the MLE, and `price` is what an edge's χ² had to pass.
    """
    absent = np.triu(~adjacency, 1)
    if not absent.any():
        return None
    rows = np.median(sample.pair_rows(K)[absent])
    # The largest chance results became edges, so the others have a mean below 1.
    mean = chdtr(3, price) / chdtr(1, price)
    if deviance is not None and rows > 2 * len(K):
        return deviance_p_value(
            deviance / sample.rows / mean, K, adjacency, rows - sample.recipe.center
        )
    # With few rows, the squared correlations of the residuals are added (Schott 2005).
    products = K @ sample.correlations @ K
    squares = (products**2 / np.outer(products.diagonal(), products.diagonal()))[absent]
    return float(chdtrc(len(squares), max(rows - 1, 1) * squares.sum() / mean))
