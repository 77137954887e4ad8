"""The scores of the lasso's penalties, against the formulas with scikit-learn's solver."""

import numpy as np
import pytest
from sklearn.covariance import graphical_lasso

from ggmcat import fit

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
