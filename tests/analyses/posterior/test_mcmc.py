import itertools
import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import multigammaln
from sklearn.datasets import load_breast_cancer, load_wine

from ggmcat import posterior, sample_precision
from ggmcat.analyses.posterior.ensemble import Ensemble
from ggmcat.analyses.posterior.mcmc import _Sightings
from ggmcat.analyses.posterior.monte_carlo_error import are_disputed, edge_errors
from ggmcat.report.posterior import readable_edges, summary
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw

pytestmark = pytest.mark.usefixtures("catalogue")


def gaussian(rows, order, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, order))


def without_information(order, **options):
    return posterior(1e-9 * gaussian(50, order), standardize=False, degrees=1e-9, **options)


CASES = {
    "few rows": (gaussian(4, 5), {}),
    "small delta": (
        load_wine().data[:40, :5],
        {"prior": "standard", "delta": 1, "edge_prior": 0.3},
    ),
    "raw units": (load_wine().data[:, :5], {"standardize": False, "beta_binomial": (1, 2)}),
    "correlations of 0.998": (load_breast_cancer().data[:, [0, 1, 2, 3, 20, 22]], {}),
    "a million rows": (
        np.exp(-0.002 * abs(np.subtract.outer(range(5), range(5)))),
        {"covariance": True, "samples": 10**6},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_chains_match_the_exact_sum_within_their_errors(case):
    data, options = CASES[case]
    exact, found = (
        posterior(data, method=m, top=99, error=0.03, **options) for m in ("exact", "mcmc")
    )
    assert found.converged and found.error <= 0.03
    assert np.all(abs(found.columns.probability - exact.columns.probability) <= found.columns.error)
    assert found.partial_correlations == pytest.approx(exact.partial_correlations, abs=0.015)
    assert np.array(found.columns[-2:]) == pytest.approx(np.array(exact.columns[-2:]), abs=0.05)
    for mlt, share in exact.mlt_distribution.items():
        assert found.mlt_distribution.get(mlt, 0) == pytest.approx(share, abs=found.mlt_error)
    if found.graphs:
        known = {graph.graph6: graph for graph in exact.graphs}[found.graphs[0].graph6]
        assert known.probability == pytest.approx(
            found.graphs[0].probability, abs=found.graphs[0].error
        )


def test_shifts_allow_for_the_prior_constant_of_a_cycle():
    # Only shifts can change an edge here, and the usual approximation is 0.05 off on the last one.
    precision = np.linalg.inv(0.999 ** abs(np.subtract.outer(range(4), range(4))))
    precision[0, 3] = precision[3, 0] = 0.7
    options = {"covariance": True, "samples": 10**6, "delta": 1, "error": 0.015}
    options |= {"prior": "standard"}
    exact, found = (
        posterior(np.linalg.inv(precision), method=m, **options).edges[2] for m in ("exact", "mcmc")
    )
    assert 0.3 < exact.probability < 0.7
    assert found.probability == pytest.approx(exact.probability, abs=found.error)


def test_with_no_information_30_variables_keep_their_prior():
    # The usual approximation to the prior's constants gives 0.218.
    result = without_information(30, edge_prior=0.2)
    assert result.columns.probability.mean() == pytest.approx(0.2, abs=0.001)
    assert np.all(abs(result.columns.probability - 0.2) <= result.columns.error)


def test_with_no_information_a_beta_binomial_prior_comes_back():
    result = without_information(9, beta_binomial=(2, 6))
    assert np.all(abs(result.columns.probability - 0.25) <= result.columns.error)
    assert result.columns.bayes_factor == pytest.approx(1, abs=0.1)


def test_the_chains_are_calibrated_on_draws_from_the_prior():
    rng, claimed, true, covered = np.random.default_rng(0), [], [], []
    for seed in range(40):
        graph = nx.gnp_random_graph(10, 0.3, seed=seed)
        (precision,) = sample_precision(graph, 3, seed=seed)
        data = rng.multivariate_normal(np.zeros(10), np.linalg.inv(precision), size=15)
        result = posterior(data, edge_prior=0.3, standardize=False, max_work=0.02, top=0)
        for (i, j), edge in zip(itertools.combinations(range(10), 2), result.edges, strict=True):
            claimed.append(edge.probability)
            true.append(graph.has_edge(i, j))
            partial = -precision[i, j] / math.sqrt(precision[i, i] * precision[j, j])
            if edge.ci_low is not None:  # so short a run leaves a few edges disputed
                covered.append(edge.ci_low <= partial <= edge.ci_high)
    claimed, true = np.array(claimed), np.array(true)
    for low, high in itertools.pairwise([0, 0.12, 0.2, 0.4, 0.8, 1]):
        chosen = (low < claimed) & (claimed <= high)
        deviation = math.sqrt(np.sum(claimed[chosen] * (1 - claimed[chosen])))
        assert chosen.sum() > 80
        assert abs(true[chosen].sum() - claimed[chosen].sum()) < 3 * deviation
    assert 0.94 < np.mean(covered) < 0.99  # an interval that ends at the spike holds over 95%


def test_two_runs_on_the_wine_table_agree():
    first, second = (posterior(load_wine().data, error=0.04, seed=seed) for seed in (0, 1))
    assert first.converged and second.converged
    difference = abs(first.columns.probability - second.columns.probability)
    assert np.all(difference <= np.hypot(first.columns.error, second.columns.error))
    assert difference.max() > 0


def test_the_numbers_do_not_depend_on_the_workers():
    data = load_breast_cancer().data[:, :8].copy()
    data[::9, 2] = np.nan
    one, three = (posterior(data, missing="em", max_work=0.2, workers=n) for n in (1, 3))
    assert one.to_dict() == three.to_dict()
    assert "imputed 64 missing cells" in one.methods


def test_imputing_cells_is_integrating_them_out():
    data = gaussian(6, 2, seed=2) @ [[1, 0.8], [0, 1]]
    cells = np.sinh(np.linspace(-5, 5, 201))
    tables = np.tile(data, (201, 201, 1, 1))
    tables[..., 0, 0], tables[..., 1, 1] = cells[:, None], cells
    centred = tables - tables.mean(axis=-2, keepdims=True)
    scales, weights = np.eye(2) + centred.mT @ centred, np.outer(*[np.gradient(cells)] * 2)
    # With δ + N = 8, these are the ratios of the closed forms for an edge and for none.
    joined = np.linalg.det(scales) ** -4.5 * math.exp(multigammaln(4.5, 2) - multigammaln(2, 2))
    apart = (scales[..., 0, 0] * scales[..., 1, 1]) ** -4 * (math.gamma(4) / math.gamma(1.5)) ** 2
    expected = np.sum(weights * joined) / np.sum(weights * (joined + apart))
    data[0, 0] = data[1, 1] = np.nan
    result = posterior(data, missing="em", standardize=False, error=0.01)
    assert result.method == "mcmc"
    assert result.edges[0].probability == pytest.approx(expected, abs=result.error)


def test_imputing_does_not_depend_on_the_units():
    data = gaussian(20, 3)
    data[::4, 1] = np.nan
    plain, scaled = (posterior(x, missing="em", error=0.1) for x in (data, data * [9, 1e3, 1e-3]))
    assert scaled.matrix == pytest.approx(plain.matrix, abs=0.01)


def test_the_errors_allow_for_the_bias_of_one_draw_from_the_prior(monkeypatch):
    monkeypatch.setattr(
        "ggmcat.analyses.posterior.monte_carlo_error.edge_errors", lambda *_: np.zeros(3)
    )
    assert 0.0009 < without_information(3, delta=1, method="mcmc").error < 0.004


def test_a_graph_that_only_one_chain_has_seen_is_not_listed():
    draws = np.tile([0.3, 0, 0], (16, 20, 1))
    draws[5, :, 1] = 0.2
    (graph,) = _Sightings(csr_array(draws.reshape(-1, 3))).most_seen(5)
    assert graph.tolist() == [True, False, False]


def test_a_work_limit_that_comes_first_is_reported():
    result = posterior(gaussian(30, 12), error=0.001, max_work=0.3)
    assert not result.converged and not result.chains.disputed
    assert 0.001 < result.error < 0.05 and 0.25 < result.chains.work < 0.33
    assert "work limit" in result.notes[-1]


def test_chains_that_cannot_have_moved_do_not_converge():
    twins = np.eye(8)
    twins[0, 1] = twins[1, 0] = 1 - 1e-7  # too nearly singular for shifts
    options = {"prior": "standard", "error": 0.9, "max_work": 0.1}
    result = posterior(twins, covariance=True, samples=3 * 10**7, **options)
    assert not result.converged and "too few" in result.notes[-1]


def test_errors_reach_every_chain_when_one_sits_on_another_peak(monkeypatch):
    # The lone chain's peak may be the true one, on the undisputed last edge too.
    shares = np.full((16, 6), 0.5)
    shares[:, 0], shares[0, 5] = np.eye(16)[0], 0.7
    monkeypatch.setattr(Ensemble, "shares", lambda _: shares)
    thresholds = iter([4, *[2] * 15])
    monkeypatch.setattr(
        "ggmcat.analyses.posterior.mcmc.bounds_of_many",
        lambda graphs, effort: np.full((3, len(graphs)), next(thresholds)),
    )
    result = posterior(gaussian(30, 4), method="mcmc", max_work=0.05, workers=1)
    assert result.chains.disputed == (result.variables[:2],)
    assert result.edges[5].error >= 0.2 * 15 / 16 and result.mlt_error >= 15 / 16


def test_a_bayes_factor_with_a_wide_error_is_shown_as_a_range():
    result = posterior(gaussian(30, 3), edge_prior=0.2)
    columns = result.columns._replace(probability=np.array([1, 0.5, 0.1]), error=np.full(3, 0.25))
    shown = readable_edges(replace(result, columns=columns)).column("Bayes factor")
    assert shown == ["> 12", "1.3 to 12", "< 2.2"]


def test_an_undecided_mlt_stays_visible(monkeypatch):
    def undecided(graphs, effort=None):
        return np.full((3, len(graphs)), [[3], [5], [0]])

    monkeypatch.setattr("ggmcat.analyses.posterior.mcmc.bounds_of_many", undecided)
    result = posterior(gaussian(30, 8), error=0.1)
    assert result.mlt_distribution == {"3 to 5": 1}
    assert "3 to 5 (undecided) with probability 1.00" in summary(result)[0]


def test_what_is_stored_does_not_grow_with_the_chains():
    with Workers(1) as workers:
        ensemble, sizes = Ensemble(PosteriorLaw(3, 3, np.eye(3), np.ones(3)), 0, workers), []
        while ensemble.sweeps < 30_000:
            ensemble.run_stage(max(2500, ensemble.sweeps // 3), lambda: None)
            sizes.append(ensemble.draws().shape[0])
    assert max(sizes) == sizes[0] and min(sizes) > sizes[0] / 4
    assert 0.2 <= ensemble.burn_in / ensemble.sweeps < 0.3


def test_the_errors_hold_for_all_edges_at_once():
    rng, spreads = np.random.default_rng(0), np.geomspace(1e-4, 0.02, 190)
    runs = [0.5 + spreads * rng.normal(size=(16, 190)) for _ in range(300)]
    worst = [max(abs(run.mean(axis=0) - 0.5) / edge_errors(run, 20, 10**9)) for run in runs]
    assert np.mean(np.greater(worst, 1)) <= 0.01 and np.median(worst) > 0.25
    assert not are_disputed(runs[0]).any()
    assert are_disputed(np.eye(16, 1)).all()
