"""Standard errors and the deviance's test, against closed forms and simulation."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from ggmcat import fit

pytestmark = pytest.mark.usefixtures("catalogue")

ROWS = np.random.default_rng(0).normal(size=(30, 4)) @ np.triu(np.ones((4, 4)))


def test_on_the_complete_graph_the_interval_is_fishers():
    for edge in fit(ROWS, graph="K4").edges:
        assert edge.se == pytest.approx((1 - edge.refitted**2) / np.sqrt(30 - 3 - 2))
        ends = np.tanh(np.arctanh(edge.refitted) + np.array([-1, 1]) * 1.959964 / 5)
        assert [edge.ci_low, edge.ci_high] == pytest.approx(ends)


def test_so_it_is_with_more_edges_than_are_solved_at_once():
    table = np.random.default_rng(0).normal(size=(90, 36)).cumsum(axis=1)
    edges = fit(table, graph="K36").edges
    expected = [(1 - edge.refitted**2) / np.sqrt(90 - 3 - 34) for edge in edges]
    assert [edge.se for edge in edges] == pytest.approx(expected)


def test_one_missing_edge_is_students_test_of_its_partial_correlation():
    K = np.linalg.inv(np.cov(ROWS.T))
    r = -K[0, 2] / np.sqrt(K[0, 0] * K[2, 2])
    expected = 2 * stats.t.sf(abs(r) * np.sqrt(26 / (1 - r**2)), 26)
    result = fit(ROWS, graph="V1-V2-V3-V4-V1,V2-V4")
    assert 0.01 < expected < 0.99 and result.mle.p_value == pytest.approx(expected, abs=1e-3)


def test_with_very_many_rows_the_test_is_the_chi_squared():
    S = np.eye(3) + 2e-5 * (1 - np.eye(3))
    mle = fit(S, covariance=True, samples=10**9, graph="V1-V2,V3").mle
    assert mle.p_value == pytest.approx(stats.chi2.sf(mle.deviance, 2), rel=1e-3)


@pytest.mark.parametrize("truth", [nx.empty_graph(20), nx.grid_2d_graph(4, 5)])
def test_the_level_and_the_coverage_hold_at_35_rows_of_20_variables(truth):
    graph, rng = nx.to_numpy_array(truth) > 0, np.random.default_rng(0)
    root = np.linalg.cholesky(np.linalg.inv(np.eye(20) - 0.25 * graph))
    results = [fit(rng.normal(size=(35, 20)) @ root.T, graph=graph) for _ in range(200)]
    assert stats.kstest([result.mle.p_value for result in results], "uniform").pvalue > 0.01
    assert np.mean([stats.chi2.sf(r.mle.deviance, r.mle.df) < 0.05 for r in results]) > 0.8
    covered = [edge.ci_low < 0.25 < edge.ci_high for result in results for edge in result.edges]
    assert not graph.any() or 0.93 < np.mean(covered) < 0.97


def test_only_a_given_graph_with_missing_edges_is_tested():
    assert fit(ROWS).mle.p_value is None
    assert fit(ROWS, graph="K4").mle.p_value is None
