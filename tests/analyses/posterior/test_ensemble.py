import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from ggmcat import posterior
from ggmcat.analyses.posterior.ensemble import Ensemble
from ggmcat.analyses.posterior.monte_carlo_error import edge_errors
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw

pytestmark = pytest.mark.usefixtures("catalogue")


@pytest.mark.parametrize(("rows", "delta"), [(200, 3), (25, 12)])
def test_shifts_keep_to_the_exact_sum(rows, delta):
    # In these units column updates hardly move, so shifts make nearly all the changes.
    data = load_breast_cancer().data[:rows, [0, 1, 2, 3, 20, 22]]
    data = data * np.sqrt(np.linalg.inv(np.cov(data.T)).diagonal() / delta)
    scale = np.eye(6) + (rows - 1) * np.cov(data.T)
    target = PosteriorLaw(float(delta), delta + rows - 1.0, scale, np.full(15, 0.25))
    with Workers(1) as workers:
        ensemble = Ensemble(target, 0, workers)
        for sweeps in 30, 70, 200, 700:
            ensemble.run_stage(sweeps, lambda: None)
            ensemble.aim_shifts(4)
    errors = edge_errors(ensemble.shares(), 6, ensemble.sweeps - ensemble.burn_in)
    exact = posterior(data, standardize=False, delta=delta, edge_prior=0.2).columns.probability
    assert errors.max() < 0.06 and np.sum(exact * (1 - exact) > 0.05) >= 3
    assert np.all(abs(ensemble.probabilities()[0] - exact) <= errors)


def test_edges_that_come_and_go_together_are_flipped_together():
    # A small part of a whole is joined to all five large parts, or to hardly any.
    loadings = np.array([1, 1, 1, 1, 1, 0.012])
    covariance = np.linalg.inv(np.eye(6) + 1000 * np.outer(loadings, loadings))
    options = {"covariance": True, "samples": 400, "delta": 3, "edge_prior": 0.5}
    exact = posterior(covariance, **options)
    found = posterior(covariance, method="mcmc", error=0.08, max_work=2, **options)
    assert 0.2 < exact.matrix[0, 5] < 0.8 and found.converged
    assert np.all(abs(found.columns.probability - exact.columns.probability) <= found.columns.error)


def test_shifts_reconcile_the_chains_on_twenty_collinear_variables():
    result = posterior(load_breast_cancer().data[:, :20], max_work=2, top=0)
    assert not result.chains.disputed and result.error < 0.25
