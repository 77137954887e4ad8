"""The default selector, on tables whose truth is known and against refitting every neighbour."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from ggmcat import GgmcatError, Graph, fit, watching
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.analyses.fit.selectors.stepwise import mean_prices
from ggmcat.data.sample.preparation import prepare_sample
from ggmcat.likelihood.completion import pd_completion

pytestmark = pytest.mark.usefixtures("catalogue")


def draw(truth, rows, seed, strength=0.3):
    graph = nx.to_numpy_array(truth) > 0
    root = np.linalg.cholesky(np.linalg.inv(np.eye(len(graph)) - strength * graph))
    return graph, np.random.default_rng(seed).normal(size=(rows, len(graph))) @ root.T


def false_and_missed(cases, **options):
    pairs = [(fit(table, **options).graph.adjacency(), truth) for truth, table in cases]
    return np.sum([[(a & ~b).sum(), (b & ~a).sum()] for a, b in pairs], axis=0) // 2


def test_many_rows_give_the_true_graph_where_the_lasso_adds_false_edges():
    cases = [draw(nx.random_regular_graph(3, 20, seed), 5000, seed) for seed in range(5)]
    false, missed = false_and_missed(cases)
    assert false <= 3 and missed == 0
    assert false_and_missed(cases, select="ebic")[0] > 20


def test_few_rows_still_find_most_edges():
    false, missed = false_and_missed([draw(nx.cycle_graph(20), 100, seed) for seed in range(10)])
    assert missed < 0.35 * 200 and false < 0.12 * (200 - missed + false)


def test_a_large_graph_is_found_from_local_predictions():
    false, missed = false_and_missed([draw(nx.grid_2d_graph(12, 15), 1500, 0, 0.22)])
    assert false + missed < 10  # of 333 edges


@pytest.mark.parametrize("shape", [(2, 6), (3, 8), (5, 60), (10, 30), (40, 25), (1000, 12), (9, 1)])
def test_pure_noise_has_hardly_an_edge(shape):
    tables = np.random.default_rng(0).normal(size=(15, *shape))
    assert np.mean([len(fit(table, as_is=True).edges) for table in tables]) < 0.7


def test_repeating_a_few_rows_of_noise_makes_no_edges():
    tables = np.random.default_rng(0).normal(size=(10, 6, 15)).repeat(20, axis=1)
    assert np.mean([len(fit(table, as_is=True).edges) for table in tables]) < 0.7


@pytest.mark.parametrize("rows", [3, 4, 6, 10])
def test_the_answer_can_be_fitted_with_fewer_rows_than_variables(rows):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = rng.normal(size=(rows, 1)) + 0.01 * rng.normal(size=(rows, 15)).cumsum(axis=1)
        result = fit(table, gamma=0, as_is=True)
        assert result.mle_exists and result.mle and result.mlt < rows
        assert np.linalg.eigvalsh(result.certificate.matrix)[0] > 0
    assert rows == 3 or result.edges


@pytest.mark.parametrize("seed", range(4))
def test_no_single_change_does_clearly_better(seed):
    _, table = draw(nx.random_regular_graph(3, 8, seed), 60, seed)
    result, S, prices = fit(table), np.corrcoef(table.T), mean_prices(60, 59, 8, 0.5)

    def score(edges):
        W = pd_completion(S, Graph.from_edges(8, edges))
        return 60 * (8 + np.linalg.slogdet(W)[1]) + prices[len(edges)] * len(edges)

    chosen = set(result.graph.edges)
    assert score(chosen) < min(point.score for point in result.path) + 0.01
    assert min(score(chosen ^ {pair}) for pair in combinations(range(8), 2)) > score(chosen) - 0.2
    for point in result.path:
        assert point.score == pytest.approx(
            score(fit(table, alpha=point.alpha * 1.000001).graph.edges), abs=0.01
        )
    assert result.alpha == min(result.path, key=lambda point: point.score).alpha
    np.testing.assert_array_equal(result.precision, result.mle.precision)


@pytest.mark.parametrize("truth", [nx.petersen_graph(), nx.grid_2d_graph(6, 8)])
def test_the_search_ends_on_the_exact_mle_unless_a_rough_one_will_do(truth):
    sample = prepare_sample(draw(truth, 300, 0, 0.22)[1])
    exact, rough = (Selector().select(sample, None, roughly=r) for r in (False, True))
    np.testing.assert_array_equal(exact.adjacency, rough.adjacency)
    W = pd_completion(sample.correlations, Graph.from_adjacency(exact.adjacency))
    np.testing.assert_allclose(exact.precision, np.linalg.inv(W), atol=1e-10)
    np.testing.assert_allclose(rough.precision, exact.precision, atol=2e-3)


def test_gamma_makes_it_sparser():
    table = draw(nx.cycle_graph(12), 60, 0)[1]
    assert len(fit(table, gamma=0).edges) > len(fit(table).edges) > len(fit(table, gamma=3).edges)


def test_it_names_twins_that_it_cannot_join():
    table = np.random.default_rng(0).normal(size=(8, 12))
    table[:, 1] = 2 * table[:, 0]
    result = fit(table)
    assert result.mle and (0, 1) not in result.graph.edges
    assert any("Did not join 'V1' and 'V2'" in note for note in result.notes)


@pytest.mark.parametrize("options", [{}, {"correlation": "spearman"}, {"missing": "em"}])
def test_a_sum_score_stops_the_search_but_not_the_lasso(options):
    items = np.random.default_rng(0).normal(size=(40, 4))
    table = np.column_stack([items, items[:, :3].sum(axis=1)]).round(3)
    table[0, 3] = np.nan if "missing" in options else 0.1
    with pytest.raises(GgmcatError, match=r"'V5' follows from 'V1', 'V2', 'V3'.*exclude=\['V5'\]"):
        fit(table, **options)
    assert any("'V5' follows" in note for note in fit(table, select="ebic", **options).notes)
    assert len(fit(table, exclude=["V5"], **options).variables) == 4


@pytest.mark.parametrize(
    ("options", "spoil"),
    [
        ({"missing": "em"}, lambda x, rng: np.where(rng.random(x.shape) < 0.15, np.nan, x)),
        ({"missing": "pairwise"}, lambda x, rng: np.where(rng.random(x.shape) < 0.15, np.nan, x)),
        ({"correlation": "polychoric"}, lambda x, _: np.digitize(x, [-0.5, 0.7]) * 1.0),
        ({"correlation": "nonparanormal"}, lambda x, _: np.exp(x)),
    ],
)
def test_incomplete_coarse_and_skewed_tables_give_the_truth(options, spoil):
    rng = np.random.default_rng(0)
    cases = [draw(nx.cycle_graph(12), 800, seed, 0.35) for seed in range(5)]
    cases = [(truth, spoil(table, rng)) for truth, table in cases]
    assert false_and_missed(cases, **options).sum() <= 4  # of 60 edges
    edges = [edge for truth, table in cases for edge in fit(table, graph=truth, **options).edges]
    assert np.mean([edge.refitted for edge in edges]) == pytest.approx(0.35, abs=0.015)
    assert np.mean([edge.ci_low < 0.35 < edge.ci_high for edge in edges]) > 0.85


def test_binary_answers_at_few_rows_keep_their_edges_and_gain_few_false_ones():
    cases = [draw(nx.cycle_graph(16), 150, seed, 0.45) for seed in range(6)]
    cases = [(truth, (table > 0) * 1.0) for truth, table in cases]
    false, missed = false_and_missed(cases, correlation="polychoric")
    assert missed < 11 and false < 12  # of 96 edges


@pytest.mark.parametrize("seed", range(3))
def test_a_long_chain_of_near_copies_is_joined_without_detours(seed):
    walk, rounds = np.random.default_rng(seed).normal(size=(100, 400)).cumsum(axis=1), []
    with watching(lambda stage, *_: rounds.append(stage)):
        result = fit(walk)
    assert len(set(result.graph.edges) ^ {(k, k + 1) for k in range(399)}) < 8
    assert not any("Did not join" in note for note in result.notes)
    assert rounds.count("Adding and dropping edges") < 12
