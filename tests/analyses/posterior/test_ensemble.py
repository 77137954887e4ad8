import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from ggmcat import posterior
from ggmcat.analyses.posterior.ensemble import Ensemble
from ggmcat.analyses.posterior.monte_carlo_error import edge_errors
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw

pytestmark = pytest.mark.usefixtures("catalogue")


def test_jumps_keep_to_the_exact_sum(monkeypatch):
    # Without shifts of single edges, jumps make nearly all the changes to these graphs.
    monkeypatch.setattr("ggmcat.wishart.sampling.shifts._PASSES", 0)
    data = load_breast_cancer().data[:200, [0, 1, 2, 3, 20, 22]]
    target = PosteriorLaw(3.0, 202.0, np.eye(6) + 199 * np.corrcoef(data.T), np.full(15, 0.25))
    with Workers(1) as workers:
        ensemble = Ensemble(target, 0, workers)
        for sweeps in 30, 70, 200, 300:
            ensemble.run_stage(sweeps, lambda: None)
            ensemble.aim_jumps()
    errors = edge_errors(ensemble.shares(), 6, ensemble.sweeps - ensemble.burn_in)
    exact = posterior(data, edge_prior=0.2).columns.probability
    assert errors.max() < 0.06
    assert np.all(abs(ensemble.probabilities()[0] - exact) <= errors)


def test_jumps_reconcile_chains_that_sit_on_different_peaks():
    # Without jumps the chains disagree on about ten edges, and the error is about 0.9.
    result = posterior(load_breast_cancer().data[:, :20], max_work=6, top=0)
    assert not result.chains.disputed and result.error < 0.25
