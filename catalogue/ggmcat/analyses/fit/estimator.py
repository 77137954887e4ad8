"""`fit` as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance, log_likelihood
from sklearn.utils.validation import check_is_fitted, validate_data

from ggmcat.analyses.fit.pipeline import fit_sample
from ggmcat.analyses.fit.refit import partial_correlations
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.data.correlations.em import FullInformation
from ggmcat.data.sample.independence import on_dependent_rows
from ggmcat.data.sample.preparation import Sample, sample_of
from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.table.variables import table_of
from ggmcat.io.tables.columns import default_names
from ggmcat.io.tables.header import Layout
from ggmcat.io.tables.sources import frame_sheet
from ggmcat.io.tables.square import holds_matrix
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.store.catalogue import open_catalogue


class NoMleWarning(UserWarning):
    """No MLE was found on the chosen graph, so the estimator holds the lasso's estimate."""


class GraphicalLassoMLE(EmpiricalCovariance):
    """Choose a graph as `ggmcat.fit` does, and estimate it by maximum likelihood.

    Parameters
    ----------
    alpha : a fixed penalty for the lasso, which overrides `select`.
    select, gamma, center, standardize, correlation, missing, seed, catalogue : as in `ggmcat.fit`,
        except that "cv" scores the estimate that is returned, which by default is the MLE.
    adjust, within, time, gaussian : as in `ggmcat.fit`. The first two name columns of X, or give
        their numbers from 0. Those columns are no variables, so the matrices leave them out.
    refit : False keeps the lasso's estimate. "stepwise" has none, so "ebic" stands in for it.

    Attributes
    ----------
    precision_, covariance_ : the MLE on the chosen graph, in the data's units. Where there is
        none they are the lasso's estimate, with a `NoMleWarning`.
    location_ : the mean, or zeros without centring.
    graph_ : a networkx graph on the columns' names or numbers, whose edges carry the
        `partial_correlation` in `precision_`.
    alpha_ : the penalty, or the one at which the stepwise search began.
    mlt_ : the graph's maximum likelihood threshold, or None if only bounds are known.
    mle_exists_ : True or False, or None if it is too close to call.
    result_ : all that `ggmcat.fit` returns.
    """

    store_precision = True  # the base class's methods ask for it

    def __init__(
        self,
        alpha: float | None = None,
        *,
        select: str = "stepwise",
        gamma: float = 0.5,
        center: bool = True,
        standardize: bool = True,
        correlation: str = "pearson",
        missing: str = "auto",
        adjust: Any = None,
        within: Any = None,
        time: bool = False,
        gaussian: bool = False,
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
        self.missing = missing
        self.adjust = adjust
        self.within = within
        self.time = time
        self.gaussian = gaussian
        self.refit = refit
        self.seed = seed
        self.catalogue = catalogue

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to the rows of X, whose columns are variables or are held fixed; y is ignored."""
        criterion = "ebic" if self.select == "stepwise" and not self.refit else self.select
        selector = Selector(criterion, self.gamma, self.alpha, self.refit)
        seed = whole_number(self.seed, option("seed"))
        sample = self._sample(X, reset=True)
        labels = sample.names if hasattr(self, "feature_names_in_") else ()
        for doubt in on_dependent_rows(sample, stops=False):
            warnings.warn(doubt, stacklevel=2)
        result = fit_sample(sample, selector, None, seed, open_catalogue(self.catalogue))
        assert result.precision is not None

        if self.refit and result.mle:
            self.precision_, self.covariance_ = result.mle.precision, result.mle.covariance
        else:
            self.precision_ = result.precision
            self.covariance_ = np.linalg.inv(result.precision).astype(float)
            if self.refit:
                message = "No MLE was found on the chosen graph; keeping the lasso's estimate."
                warnings.warn(message, NoMleWarning, stacklevel=2)
        self.location_ = _location(sample)
        self.alpha_, self.mlt_, self.mle_exists_ = result.alpha, result.mlt, result.mle_exists
        self.result_ = result

        graph = replace(result.graph, labels=tuple(labels) or None)
        self.graph_, partials = graph.to_networkx(), partial_correlations(self.precision_)
        for i, j in graph.edges:
            edge = self.graph_.edges[graph.names[i], graph.names[j]]
            edge["partial_correlation"] = float(partials[i, j])
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        return tags

    def score(self, X_test: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows. An incomplete row has that of its other cells."""
        check_is_fitted(self)
        if self.result_.held_fixed:  # These rows have groups and covariates of their own.
            moments = self._sample(X_test, reset=False).moments
            return float(log_likelihood(moments, self.precision_))
        offsets = self._values(X_test, reset=False) - self.location_
        is_seen = ~np.isnan(offsets)
        if is_seen.all():
            return float(super().score(X_test, y))
        patterns, pattern_of_row = np.unique(is_seen, axis=0, return_inverse=True)
        total = 0.0
        for number, seen in enumerate(patterns):
            if seen.any():
                rows = offsets[np.ix_(pattern_of_row.ravel() == number, seen)]
                marginal = np.linalg.inv(self.covariance_[np.ix_(seen, seen)])
                total += len(rows) * log_likelihood(rows.T @ rows / len(rows), marginal)
        return float(total / len(offsets))

    def mahalanobis(self, X: Any) -> Floats:
        """Each row's squared distance. With columns held fixed, it is that of the residuals."""
        check_is_fitted(self)
        if not self.result_.held_fixed:
            return super().mahalanobis(X)
        sample = self._sample(X, reset=False)
        assert sample.design and sample.values is not None
        left = sample.design.residuals(sample.values)
        return np.einsum("ij,jk,ik->i", left, self.precision_, left)

    def _sample(self, X: Any, reset: bool) -> Sample:
        recipe = Recipe(bool(self.center), bool(self.standardize), self.correlation, self.missing)
        if self.adjust is None and self.within is None:
            cells = self._values(X, reset=reset, ensure_min_samples=1 + bool(self.center))
        else:  # These columns may hold text.
            cells = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        names = list(getattr(self, "feature_names_in_", default_names(cells.shape[1])))
        sheet = replace(frame_sheet(cells, {}), layout=Layout(names))
        if holds_matrix(sheet):
            raise GgmcatError(
                "X is square and symmetric, like a covariance matrix. This estimator needs rows of "
                "data; give a matrix to ggmcat.fit, with covariance=True and samples."
            )
        options: dict[str, Any] = {"as_is": True, "time": self.time, "columns": names}
        for keyword, given in (("adjust", self.adjust), ("within", self.within)):
            wanted = [] if given is None else np.atleast_1d(given).tolist()
            options[keyword] = [names[k] if isinstance(k, int) else k for k in wanted]
        table = replace(table_of(sheet, options, is_array=False), as_it_is={"as_is": True})
        return sample_of(table, recipe, bool(self.gaussian))

    def _values(self, X: Any, **checks: Any) -> Any:
        finite = self.missing == "error" or "allow-nan"
        return validate_data(self, X, dtype=np.float64, ensure_all_finite=finite, **checks)


def _location(sample: Sample) -> Floats:
    assert sample.values is not None
    if (
        not sample.design
        and sample.recipe.correlation == "pearson"
        and isinstance(sample.estimate, FullInformation)
    ):
        return sample.estimate.mean  # which is corrected for the missing cells
    return np.nanmean(sample.values, axis=0) * sample.recipe.center
