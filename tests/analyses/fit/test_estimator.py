from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from ggmcat import GraphicalLassoMLE, fit
from ggmcat.analyses.fit.estimator import NoMleWarning

pytestmark = pytest.mark.usefixtures("catalogue")

PLANTS = pd.read_csv(Path(__file__).parents[3] / "examples" / "plants.csv")


def test_follows_scikit_learns_conventions():
    check_estimator(GraphicalLassoMLE(), on_skip=None)


def test_holds_what_fit_finds_under_the_frames_names():
    model, result = GraphicalLassoMLE().fit(PLANTS), fit(PLANTS)
    assert list(model.graph_) == list(PLANTS)
    assert list(model.graph_.edges) == [(edge.a, edge.b) for edge in result.edges]
    assert model.graph_.edges["sunlight", "water"]["partial_correlation"] < 0
    assert (model.mlt_, model.mle_exists_) == (result.mlt, True)
    np.testing.assert_allclose(model.precision_, result.mle.precision)
    density = multivariate_normal(PLANTS.mean(), model.covariance_)
    assert model.score(PLANTS) == pytest.approx(density.logpdf(PLANTS).mean())


def test_a_grid_search_over_a_pipeline_prefers_some_edges_to_none():
    pipeline = make_pipeline(StandardScaler(), GraphicalLassoMLE())
    search = GridSearchCV(pipeline, {"graphicallassomle__alpha": [1.0, 0.2]}, cv=3).fit(PLANTS)
    assert search.best_params_ == {"graphicallassomle__alpha": 0.2}


def test_without_an_mle_it_warns_and_keeps_the_lasso():
    with pytest.warns(NoMleWarning):
        model = GraphicalLassoMLE(0.05).fit(PLANTS[:4])
    assert model.mle_exists_ is False
    np.testing.assert_allclose(model.precision_, fit(PLANTS[:4], alpha=0.05).precision)


def test_it_cannot_score_before_it_is_fitted():
    with pytest.raises(NotFittedError):
        GraphicalLassoMLE().score(np.eye(3))
