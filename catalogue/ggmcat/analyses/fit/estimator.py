"""`fit` as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance
from sklearn.utils.validation import check_is_fitted, validate_data

from ggmcat.analyses.fit.pipeline import fit_sample
from ggmcat.analyses.fit.refit import partial_correlations
from ggmcat.analyses.fit.selection import Selector
from ggmcat.data.recipe import Recipe
from ggmcat.data.sample import sample_of
from ggmcat.io.tables.sheets import default_names
from ggmcat.store.catalogue import open_catalogue


class NoMleWarning(UserWarning):
    """The chosen graph has no MLE for these data, so the estimator holds the lasso's estimate."""


class GraphicalLassoMLE(EmpiricalCovariance):
    """Choose a graph by graphical lasso, then refit it by maximum likelihood.

    Every column of X is a variable. The parameters are those of `ggmcat.fit`, except that a
    fixed `alpha` overrides `select`, and `refit=False` keeps the lasso's estimate.

    Attributes
    ----------
    precision_, covariance_ : the MLE on the chosen graph, in the data's units. Where there is
        none they are the lasso's estimate, with a `NoMleWarning`.
    location_ : the mean, or zeros without centring.
    graph_ : a networkx graph on the columns' names or numbers, whose edges carry the
        `partial_correlation` in `precision_`.
    alpha_ : the penalty.
    mlt_ : the graph's maximum likelihood threshold, or None if only bounds are known.
    mle_exists_ : True or False, or None if it is too close to call.
    result_ : all that `ggmcat.fit` returns.
    """

    store_precision = True  # the base class's methods ask for it

    def __init__(
        self,
        alpha: float | None = None,
        *,
        select: str = "ebic",
        gamma: float = 0.5,
        center: bool = True,
        standardize: bool = True,
        correlation: str = "pearson",
        refit: bool = True,
        seed: int = 0,
        catalogue: str | PathLike[str] | None = None,
    ) -> None:
        self.alpha = alpha
        self.select = select
        self.gamma = gamma
        self.center = center
        self.standardize = standardize
        self.correlation = correlation
        self.refit = refit
        self.seed = seed
        self.catalogue = catalogue

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to the rows of X; y is ignored."""
        recipe = Recipe(self.center, self.standardize, self.correlation)
        selector = Selector(self.select if self.alpha is None else "ebic", self.gamma, self.alpha)
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=1 + bool(self.center))
        labels = list(getattr(self, "feature_names_in_", ()))
        sample = sample_of(values, labels or default_names(values.shape[1]), recipe)
        result = fit_sample(sample, selector, None, self.seed, open_catalogue(self.catalogue))
        assert result.precision is not None

        if self.refit and result.mle:
            self.precision_, self.covariance_ = result.mle.precision, result.mle.covariance
        else:
            self.precision_ = result.precision
            self.covariance_ = np.linalg.inv(result.precision).astype(float)
            if self.refit:
                message = "No MLE was found on the chosen graph; keeping the lasso's estimate."
                warnings.warn(message, NoMleWarning, stacklevel=2)
        self.location_ = values.mean(axis=0) if self.center else np.zeros(values.shape[1])
        self.alpha_, self.mlt_, self.mle_exists_ = result.alpha, result.mlt, result.mle_exists
        self.result_ = result

        graph, partial = (
            replace(result.graph, labels=tuple(labels) or None),
            partial_correlations(self.precision_),
        )
        self.graph_ = graph.to_networkx()
        for i, j in graph.edges:
            self.graph_.edges[graph.names[i], graph.names[j]]["partial_correlation"] = float(
                partial[i, j]
            )
        return self

    def score(self, X_test: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        check_is_fitted(self)
        return float(super().score(X_test, y))
