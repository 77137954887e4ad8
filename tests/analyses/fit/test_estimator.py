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


def test_cross_validation_scores_the_estimate_that_is_returned():
    rows = PLANTS.to_numpy()[:5, :3]
    point, expected = GraphicalLassoMLE(select="cv").fit(rows).result_.path[30], 0
    for left_out in range(5):
        rest = np.delete(rows, left_out, axis=0)
        K = GraphicalLassoMLE(point.alpha).fit(rest / rest.std(axis=0)).precision_
        z = (rows[left_out] - rest.mean(axis=0)) / rest.std(axis=0)
        expected += z @ K @ z - np.linalg.slogdet(K)[1]
    assert point.edges and point.score == pytest.approx(expected, rel=1e-4)
    lasso = GraphicalLassoMLE(select="cv", refit=False).fit(rows)
    assert lasso.result_.path == fit(rows, select="cv").path


def test_without_refitting_it_holds_the_lassos_estimate():
    model = GraphicalLassoMLE(refit=False).fit(PLANTS)
    np.testing.assert_allclose(model.precision_, fit(PLANTS, select="ebic").precision)


def test_a_covariance_matrix_is_not_taken_for_data():
    with pytest.raises(ValueError, match="covariance matrix"):
        GraphicalLassoMLE().fit(PLANTS.cov())


def test_it_takes_missing_cells_if_asked():
    holed = PLANTS.mask(np.random.default_rng(0).random(PLANTS.shape) < 0.05)
    model = GraphicalLassoMLE(missing="em").fit(holed)
    np.testing.assert_allclose(model.precision_, fit(holed, missing="em").precision)


def test_em_corrects_the_mean_for_the_missing_cells():
    values = np.random.default_rng(0).multivariate_normal([0, 5], [[1, 0.9], [0.9, 1]], 2000)
    values[values[:, 0] > 0.5, 1] = np.nan
    assert GraphicalLassoMLE(missing="em").fit(values).location_ == pytest.approx([0, 5], abs=0.08)


def test_an_incomplete_row_is_scored_by_its_other_cells():
    values = PLANTS.to_numpy(float, copy=True)[:, :4]
    values[np.random.default_rng(0).random(values.shape) < 0.15] = np.nan
    model = GraphicalLassoMLE(missing="em").fit(values)
    densities = [
        multivariate_normal(model.location_[seen], model.covariance_[seen][:, seen]).logpdf(x[seen])
        for x, seen in zip(values, ~np.isnan(values), strict=True)
    ]
    assert model.score(values) == pytest.approx(np.mean(densities))
    with pytest.raises(ValueError, match="NaN"):
        GraphicalLassoMLE(missing="error").fit(PLANTS.to_numpy()[:, :4]).score(values)
