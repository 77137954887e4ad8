"""The prior: how many edges to expect, how strong they are, and on what scale.

The standard prior takes every variable's residual variance to be about as large as its variance,
and edges to be few and strong. The fitted prior takes all three from the graph that `fit` finds.
docs/methods/posterior.md has the reasons for its rules.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from ggmcat.data.sample.preparation import Sample
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arguments import at_most_one, positive_number, require_choice
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.wishart.inputs import checked_delta

_STANDARD_DELTA = 3.0
_STANDARD_NEIGHBOURS = 3  # that a variable expects under the standard prior, from 7 variables up
_LARGEST_FITTED_DELTA = 60  # an edge's partial correlation is then about ±0.13
_BARELY_FOUND = 16  # an edge with a smaller deviance, or 4 standard errors, could have been missed
_LARGEST_SHAPE = 1e12


class Prior(NamedTuple):
    """K is G-Wishart(`delta`, diag(`scale`)), and graphs of one size are equally likely."""

    delta: float
    scale: Floats
    edge_probability: float
    beta: tuple[float, float] | None
    """The shapes of a beta distribution, if `edge_probability` is only the mean of that."""

    @property
    def odds(self) -> Floats:
        """[k]: the prior odds of an edge when the graph has k others."""
        others = np.arange(math.comb(len(self.scale), 2))
        if self.beta:
            return (self.beta[0] + others) / (self.beta[1] + others[::-1])
        return np.full(len(others), self.edge_probability / (1 - self.edge_probability))


class PriorOptions:
    """What the user asked for. None leaves a part to the kind of prior."""

    def __init__(
        self,
        kind: str | None,
        standardize: bool,
        delta: float | None,
        edge_prior: float | None,
        beta: Sequence[float] | str | None,
    ) -> None:
        self.kind = kind or ("fitted" if standardize else "standard")
        require_choice("prior", self.kind, ("fitted", "standard"))
        self.is_fitted = self.kind == "fitted"
        if self.is_fitted and not standardize:
            raise GgmcatError(
                f"The fitted prior finds each variable's scale, so {option('standardize', False)} "
                f"would change nothing. Drop it, or use {option('prior', 'standard')}."
            )
        at_most_one(edge_prior=edge_prior, beta_binomial=beta)
        if edge_prior is not None:
            edge_prior = positive_number(edge_prior, option("edge_prior"), below=1)
        self.edge_probability = edge_prior
        self.delta = None if delta is None else checked_delta(delta)
        self.beta = None if beta is None else _checked_shapes(beta)

    def prior_for(self, sample: Sample) -> Prior:
        order = len(sample.names)
        delta, scale, beta = self.delta or _STANDARD_DELTA, np.ones(order), self.beta
        if self.is_fitted:
            fitted_delta, residual_variances, fitted_beta = _fitted_parts(sample)
            delta, beta = self.delta or fitted_delta, self.beta or fitted_beta
            scale = delta * residual_variances
        if self.edge_probability:
            return Prior(delta, scale, self.edge_probability, None)
        usual = min(0.5, _STANDARD_NEIGHBOURS / (order - 1))
        return Prior(delta, scale, beta[0] / sum(beta) if beta else usual, beta)


def _checked_shapes(beta: Sequence[float] | str) -> tuple[float, float]:
    try:
        a, b = map(float, beta.split(",") if isinstance(beta, str) else beta)
    except (TypeError, ValueError):
        a = b = math.nan
    if not all(1 / _LARGEST_SHAPE <= shape <= _LARGEST_SHAPE for shape in (a, b)):
        raise GgmcatError(
            f"{option('beta_binomial')} takes two numbers from 1e-12 to 1e12, such as 1,1, "
            f"not {beta!r}."
        )
    return a, b


def _fitted_parts(sample: Sample) -> tuple[float, Floats, tuple[float, float]]:
    """δ, each variable's residual variance, and the shapes of the beta prior on the density."""
    from ggmcat.analyses.fit.selectors.selector import Selector  # the standard prior needs none

    choice = Selector().select(sample, np.random.default_rng(0), roughly=True)
    assert choice.adjacency is not None and choice.precision is not None
    order = len(sample.names)
    pairs = np.triu_indices(order, 1)
    rows, is_found = sample.pair_rows()[pairs], choice.adjacency[pairs]
    squares = correlation(choice.precision)[pairs][is_found] ** 2

    # An edge that `fit` missed most likely joins a correlated pair. P-values average a half for the
    # uncorrelated pairs and about 0 for the others, so their sum counts those. The more of the
    # edges were barely found, the more of the correlated pairs we take for missed edges.
    p_values = chdtrc(1, _deviances(sample.correlations[pairs] ** 2, rows))
    correlated, found = len(rows) - 2 * p_values.sum(), len(squares)
    barely = np.mean(_deviances(squares, rows[is_found]) < _BARELY_FOUND) if found else 1
    expected = found + barely * max(correlated - found, 0)

    # Under the prior an edge's squared partial correlation is about 1/δ. The edges that were found
    # are the strongest, and stand in for those that were not, so they overstate it.
    delta = 1 / squares.mean() if found else _STANDARD_DELTA
    delta *= math.sqrt((expected + 1) / (found + 1))
    delta = np.clip(round(delta), _STANDARD_DELTA, _LARGEST_FITTED_DELTA)

    # The expected density counts as so many pairs seen, which is few beside all the pairs.
    weight = order - 2
    present = round(weight * float(expected) / len(rows), 1)
    shapes = round(1 + present, 1), round(1 + weight - present, 1)
    return float(delta), 1 / choice.precision.diagonal(), shapes


def _deviances(squares: Floats, rows: Floats) -> Floats:
    """Against 0, for squared correlations. Without a correlation each is about χ² on 1 degree."""
    return -np.maximum(rows - 2.5, 0) * np.log1p(-squares.clip(max=1 - 1e-15))
