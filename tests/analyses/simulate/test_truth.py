"""Draws from a sparse model, and selectors, against a plain loop over `fit`."""

import re

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from ggmcat import GgmcatError, Graph, fit, simulate
from ggmcat.analyses.simulate.draws import draw, rows_behind, scatter_roots
from ggmcat.linalg.covariance import correlation

pytestmark = pytest.mark.usefixtures("catalogue")

AS_FIT = {"center": True, "standardize": True}


def recovery(graphs, truth):
    found = np.array([len(set(graph.edges) & set(truth.edges)) for graph in graphs])
    sizes = np.array([graph.size for graph in graphs])
    return {
        "recall": found.mean() / truth.size,
        "false_discovery_rate": np.mean((sizes - found) / np.maximum(sizes, 1)),
        "exact": np.mean([graph.code == truth.code for graph in graphs]),
        "mean_edges": sizes.mean(),
    }


@pytest.mark.parametrize(
    ("choice", "recipe"),
    [
        ({"select": "stepwise"}, AS_FIT),
        ({"select": "stepwise"}, {"center": False, "standardize": False}),
        ({"select": "ebic"}, AS_FIT),
        ({"select": "bic"}, {"center": True, "standardize": False}),
        ({"alpha": 0.25}, AS_FIT),
    ],
)
def test_recovery_is_that_of_fit_on_the_same_rows(choice, recipe):
    result = simulate(truth="C6", strength=0.35, n=90, trials=25, **choice, **recipe)
    roots, rng = scatter_roots(result.grid, 6, 90, range(25)), np.random.default_rng(0)
    tables = [rows_behind(root, 90, recipe["center"], rng) for root in roots]
    expected = recovery([fit(table, **choice, **recipe).graph for table in tables], Graph("C6"))
    (cell,) = result.cells.dicts()
    assert {name: cell[name] for name in expected} == pytest.approx(expected, abs=1e-8)
    assert 0 < cell["false_discovery_rate"] < cell["recall"]
    assert bool(result.notes) == (recipe != AS_FIT)


def test_cross_validation_agrees_with_fit_on_other_rows():
    covariance = np.linalg.inv(np.eye(5) - 0.3 * Graph("C5").adjacency())
    tables = np.random.default_rng(0).multivariate_normal(np.zeros(5), covariance, (60, 40))
    sizes = [len(fit(table, select="cv").edges) for table in tables]
    settings = {"truth": "C5", "strength": 0.3, "n": 40, "trials": 120, "select": "cv", **AS_FIT}
    (cell,) = simulate(**settings, workers=1).cells.dicts()
    assert stats.ttest_1samp(sizes, cell["mean_edges"]).pvalue > 1e-3


def test_rows_behind_a_matrix_are_independent_and_gaussian():
    grid, rng = simulate(3, 5, 1, 1).grid, np.random.default_rng(0)
    roots = scatter_roots(grid, 3, 5, range(3000))
    tables = np.array([rows_behind(root, 5, False, rng) for root in roots])
    np.testing.assert_allclose(tables.mT @ tables, roots @ roots.mT, atol=1e-12)
    np.testing.assert_allclose(np.cov(tables.reshape(3000, 15).T), np.eye(15), atol=0.1)
    assert stats.kstest(tables[:, 0, 0], "norm").pvalue > 1e-3


@pytest.mark.parametrize("strength", [0.25, -0.3])
def test_the_strength_is_the_partial_correlation_on_each_edge(strength):
    grid = simulate(truth="petersen", strength=strength, n=1, alpha=1, trials=1).grid
    partials = np.eye(10) - correlation(np.linalg.inv(draw(grid, 10, 10**9, range(1))[0]))
    np.testing.assert_allclose(partials, strength * Graph("petersen").adjacency(), atol=3e-4)


def test_a_model_that_exists_but_is_nearly_singular_is_not_said_not_to():
    with pytest.raises(GgmcatError, match=r"of 0\.33333333 on every.*too near to singular"):
        simulate(truth="K4", strength=0.33333333)


@pytest.mark.parametrize(
    ("truth", "strength", "limit"), [("C5", 0.5, 0.5), ("K1,3", -1, -(3**-0.5))]
)
def test_too_great_a_strength_is_refused_with_one_that_works(truth, strength, limit):
    with pytest.raises(GgmcatError, match="not be positive definite") as refusal:
        simulate(truth=truth, strength=strength)
    offered = float(re.search(r"strength=(\S+)\.$", str(refusal.value))[1])
    assert offered == pytest.approx(limit, abs=1.1e-4)
    assert simulate(truth=truth, strength=offered, n=50, alpha=0.1, trials=5).notes == []


def test_a_truth_without_edges_has_no_recall():
    (cell,) = simulate(truth=nx.empty_graph(5), n=30, alpha=0.35, trials=200).cells.dicts()
    assert cell["recall"] is None
    assert 0 < cell["exact"] == pytest.approx(1 - cell["false_discovery_rate"])


@pytest.mark.parametrize("choice", [{"select": "stepwise"}, {"alpha": 0.2}])
def test_a_hundred_variables(choice):
    settings = {"truth": "C100", "strength": 0.3, "n": 5000, "trials": 2, "existence": True}
    (cell,) = simulate(**settings, **choice, **AS_FIT).cells.dicts()
    assert (cell["p"], cell["recall"], cell["q"], cell["q_exists"]) == (100, 1, 1, 1)
    assert cell["false_discovery_rate"] < 0.03


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"truth": "C5"}, "needs `strength`.* up to 0.4999"),
        ({"strength": 0.2}, "needs a true graph"),
        ({"truth": "C5", "strength": 0}, "other than 0"),
        ({"truth": "C5", "strength": np.nan}, "other than 0"),
        ({"truth": "C5", "strength": 0.2, "p": 6}, "p = 5"),
        ({"truth": "C5", "strength": 0.2, "graph": "C6"}, "6 vertices"),
        ({"truth": "C101", "strength": 0.2}, "from 2 to 100"),
        ({"truth": "K2", "strength": 0.2, "covariance": np.eye(2)}, "only one of"),
        ({"select": "ebic", "alpha": 0.1}, "only one of"),
        ({"select": "ebic", "graph": "C4"}, "only one of"),
        ({"select": "aic"}, "stepwise or ebic"),
        ({"select": "cv", "n": 10**8}, "draws every row"),
        ({"select": "cv", "solver": "sklearn"}, "only with"),
        ({"standardize": True, "scale": "scatter"}, "only with"),
        ({"graph": "C5", "p": 4}, "p = 5"),
    ],
)
def test_settings_that_conflict_are_refused(settings, message):
    with pytest.raises(GgmcatError, match=message):
        simulate(**settings)


def test_the_true_covariance_may_be_a_file(tmp_path):
    matrix, settings = np.eye(3) + 0.5, {"n": 4, "alpha": 0.3, "trials": 50}
    np.savetxt(tmp_path / "truth.csv", matrix, delimiter=",")
    cells = simulate(covariance=tmp_path / "truth.csv", **settings).cells
    assert cells.dicts() == simulate(covariance=matrix, **settings).cells.dicts()
