"""The scores of the lasso's penalties, against the formulas with scikit-learn's solver."""

import numpy as np
import pytest
from sklearn.covariance import graphical_lasso

from ggmcat import fit
from ggmcat.analyses.fit.selectors import penalised
from ggmcat.analyses.fit.selectors.choice import penalties
from ggmcat.lasso.path import path_segments

pytestmark = pytest.mark.usefixtures("catalogue")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_cross_validation_scores_each_row_as_the_other_rows_would_scale_it():
    # Five rows make five folds of one, whatever the seed.
    table = np.random.default_rng(0).normal(size=(5, 3)).cumsum(axis=1) + 10
    for point in fit(table, select="cv", as_is=True).path[5:50:20]:
        expected = 0.0
        for k, row in enumerate(table):
            others = np.delete(table, k, axis=0)
            K = graphical_lasso(np.corrcoef(others.T), point.alpha, tol=1e-9, enet_tol=1e-10)[1]
            error = (row - others.mean(axis=0)) / others.std(axis=0)
            expected += error @ K @ error - np.linalg.slogdet(K)[1]
        assert point.score == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("select", "rows"), [("ebic", 12), ("ebic", 300), ("bic", 300), ("cv", 30), ("cv", 150)]
)
def test_a_wide_path_stops_early_and_still_finds_the_best_penalty(select, rows, monkeypatch):
    noise = np.random.default_rng(rows).normal(size=(rows, 52))
    table = noise[:, 1:] + 0.6 * noise[:, :-1]
    short = fit(table, select=select)
    monkeypatch.setattr(penalised, "WIDEST_WHOLE_PATH", 51)
    whole = fit(table, select=select)
    assert len(short.path) < len(whole.path) == 100
    assert short.alpha == whole.alpha and short.notes == whole.notes
    scores = [point.score for point in short.path]
    assert scores == pytest.approx([point.score for point in whole.path[: len(scores)]])


@pytest.mark.parametrize("rows", [1, 4, 40])
def test_no_estimate_on_the_path_has_less_than_the_least_loss(rows):
    values = np.random.default_rng(rows).normal(size=(rows, 8)) * np.geomspace(0.5, 2, 8)
    S = values.T @ values / rows
    alphas = penalties(S)
    least = min(fits.losses(S).min() for fits in path_segments(S, alphas))
    assert -np.inf < penalised._least_loss(S, alphas) <= least


def test_a_wide_path_goes_on_until_no_later_penalty_could_win():
    noise = np.random.default_rng(0).normal(size=(400, 131))
    table = noise[:, 1:] + 0.6 * noise[:, :-1]
    result = fit(table, select="bic")
    saturated = 400 * (130 + np.linalg.slogdet(result.correlations)[1])
    before, last = (saturated + np.log(400) * point.edges for point in result.path[-2:])
    assert before <= min(point.score for point in result.path) < last

    *_, before, last = scores = [point.score for point in fit(table, select="cv").path]
    assert before <= min(scores) + 0.01 * 400 * 130 < last
