import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import betaln, softmax
from scipy.stats import wishart
from sklearn.datasets import load_iris

import wishart_oracles as oracles
from ggmcat import GgmcatError, log_constant, posterior

VIRGINICA = pd.DataFrame(load_iris().data[100:], columns=["SL", "SW", "PL", "PW"])

pytestmark = pytest.mark.usefixtures("catalogue")


def probabilities(result):
    return [edge.probability for edge in result.edges]


def chain(rows, order, seed=0):
    data = np.random.default_rng(seed).normal(size=(rows, order))
    data[:, 1:] += 0.7 * data[:, :-1]
    return data


def posterior_scale(data):
    return np.eye(data.shape[1]) + (len(data) - 1) * np.corrcoef(data.T)


# Both Iris rows come from a prototype that shares no code with ggmcat.
def test_iris_in_the_papers_setting(catalogue):
    result = posterior(VIRGINICA, standardize=False, degrees=50, top=64)
    expected = [0.821404, 1.000000, 0.405932, 0.500937, 0.987361, 0.531880]
    assert probabilities(result) == pytest.approx(expected, abs=6e-7)
    best = result.graphs[0]
    assert best.edges == [("SL", "SW"), ("SL", "PL"), ("SW", "PW"), ("PL", "PW")]
    assert (best.probability, best.mlt) == (pytest.approx(0.147970, abs=6e-7), 3)
    stored = dict(catalogue.query("SELECT edge_list, probability FROM iris_graphs"))
    ours = {",".join(map("-".join, g.edges)): g.probability for g in result.graphs}
    assert ours == pytest.approx(stored, abs=1e-8)


def test_iris_under_the_standard_prior():
    result = posterior(VIRGINICA, prior="standard")
    expected = [0.793455, 1.000000, 0.121471, 0.267242, 0.995049, 0.178258]
    assert probabilities(result) == pytest.approx(expected, abs=6e-7)
    best = result.graphs[0]
    assert best.edges == [("SL", "SW"), ("SL", "PL"), ("SW", "PW")]
    assert (best.probability, best.mlt) == (pytest.approx(0.511067, abs=6e-7), 2)


def test_units_and_a_covariance_matrix_change_nothing():
    expected = probabilities(posterior(VIRGINICA))
    assert probabilities(posterior(VIRGINICA * [1e-9, 1, -3, 1e9] + 5)) == pytest.approx(
        expected, abs=1e-6
    )
    for standardize in True, False:
        table = posterior(VIRGINICA, standardize=standardize)
        matrix = posterior(VIRGINICA.cov(), covariance=True, samples=50, standardize=standardize)
        assert matrix.matrix == pytest.approx(table.matrix, abs=1e-9)


@pytest.mark.parametrize(("rows", "delta", "edge_prior"), [(3, 3, 0.5), (40, 4.5, 0.2)])
def test_5_variables_against_a_direct_sum(rows, delta, edge_prior):
    data, graphs = chain(rows, 5), list(oracles.labelled_graphs(5))
    scale, priors, scores = posterior_scale(data), {}, []
    for graph in graphs:
        # The neighbours' degrees tell all graphs on 5 vertices apart.
        kind = str(sorted(sorted(graph.degree[u] for u in graph[v]) for v in graph))
        if kind not in priors:
            priors[kind] = oracles.log_integral(graph, delta, np.eye(5))
        score = oracles.log_integral(graph, delta + rows - 1, scale, nodes=60) - priors[kind]
        scores.append(score + graph.size() * math.log(edge_prior / (1 - edge_prior)))
    assert len(priors) == 34
    expected = np.tensordot(softmax(scores), [nx.to_numpy_array(g) for g in graphs], 1)
    result = posterior(data, prior="standard", delta=delta, edge_prior=edge_prior)
    assert np.abs(result.matrix - expected).max() <= result.error <= 1e-6
    assert result.graphs[0].probability == pytest.approx(softmax(scores).max(), abs=1e-7)


@pytest.mark.parametrize(("order", "rows", "promise"), [(6, 2, 1e-6), (6, 60, 1e-6), (7, 40, 1e-3)])
def test_more_variables_agree_with_single_constants(order, rows, promise):
    data = chain(rows, order)
    result = posterior(data, prior="standard", top=300, workers=1)
    assert result.error <= promise
    hard = [g for g in result.graphs if not nx.is_chordal(g.graph.to_networkx())]
    assert len(hard) >= 20
    scale, offsets = posterior_scale(data), []
    for top in [result.graphs[0], *hard[:20]]:
        graph = top.graph.graph6
        score = float(log_constant(graph, rows + 2, scale)) - float(log_constant(graph))
        offsets.append(math.log(top.probability) - score)
    assert np.ptp(offsets) < 1e-4


def test_the_order_of_6_columns_and_the_workers_do_not_matter():
    data, order = chain(3, 6), [3, 0, 5, 1, 4, 2]
    result, shuffled = posterior(data, workers=1), posterior(data[:, order], workers=3)
    assert np.abs(result.matrix[np.ix_(order, order)] - shuffled.matrix).max() < 1e-7
    assert np.array_equal(posterior(data, workers=2).matrix, result.matrix)


def test_the_probabilities_are_calibrated_on_draws_from_the_prior(catalogue, monkeypatch):
    monkeypatch.setattr("ggmcat.analyses.posterior.exact._GRAPHS_DRAWN", 1)  # they are not used
    rng, claimed, true = np.random.default_rng(0), [], []
    pairs = list(itertools.combinations(range(4), 2))
    for _ in range(300):
        graph = nx.gnp_random_graph(4, 0.4, seed=int(rng.integers(1 << 30)))
        covariance = np.linalg.inv(oracles.draw_precision(graph, 3, rng))
        data = rng.multivariate_normal([5, 0, -1, 2], covariance, size=12)
        result = posterior(data, edge_prior=0.4, standardize=False, top=0, catalogue=catalogue)
        claimed += probabilities(result)
        true += [graph.has_edge(*pair) for pair in pairs]
    claimed, true = np.array(claimed), np.array(true)
    for low, high in itertools.pairwise([0, 0.15, 0.25, 0.5, 0.9, 1]):
        chosen = (low < claimed) & (claimed <= high)
        deviation = math.sqrt(np.sum(claimed[chosen] * (1 - claimed[chosen])))
        assert chosen.sum() > 100
        assert abs(true[chosen].sum() - claimed[chosen].sum()) < 3 * deviation


def test_a_sum_score_or_a_twin_stops_the_run():
    # The items are independent, yet given their total every pair would be joined for certain.
    items = pd.DataFrame(chain(80, 5)[:, ::2], columns=list("abc"))
    for column in items.sum(axis=1), items.a:
        with pytest.raises(GgmcatError, match=r"'extra' follows from 'a'.*exclude"):
            posterior(items.assign(extra=column))
    assert posterior(items.assign(extra=items.sum(axis=1)), exclude=["extra"]).matrix.max() < 0.5


def test_a_billion_rows_say_how_many_digits_are_left():
    result = posterior(VIRGINICA.corr(), covariance=True, samples=10**9)
    assert 1e-6 < result.error < 1e-3
    assert "known only to" in result.notes[-1]


def test_few_rows_in_large_units_point_to_standardising():
    result = posterior(chain(3, 4) * 1e5, standardize=False)
    assert result.error > 1e-6
    assert "standardise" in result.notes[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"data": chain(20, 8), "method": "exact"}, "at most 7.*mcmc"),
        ({"data": chain(20, 301)}, "at most 300.*columns.*fit"),
        ({"method": "gibbs"}, "method"),
        ({"prior": "flat"}, "fitted.*standard"),
        ({"error": 0}, "error"),
        ({"max_work": -1}, "max_work"),
        ({"data": chain(20, 40), "max_work": 1e-4}, "cannot make 20 sweeps"),
        ({"delta": 0.5, "method": "mcmc"}, "at least 1"),
        ({"beta_binomial": "1"}, "two numbers"),
        ({"beta_binomial": (1, 0)}, "two numbers"),
        ({"beta_binomial": (1, 1), "edge_prior": 0.2}, "only one"),
        ({"missing": "pairwise"}, "different rows.*auto"),
        ({"correlation": "spearman"}, "nonparanormal"),
        ({"data": VIRGINICA.mask(VIRGINICA > 7.8), "missing": "em", "method": "exact"}, "imputes"),
        ({"data": VIRGINICA.mask(VIRGINICA > 7.8), "missing": "em", "degrees": 9}, "imputed"),
        ({"columns": ["SL"]}, "at least two"),
        ({"delta": 0}, "delta"),
        ({"edge_prior": 1}, "between 0 and 1"),
        ({"edge_prior": float("nan")}, "between 0 and 1"),
        ({"degrees": -1}, "degrees"),
        ({"top": -1}, "top"),
        ({"top": 10**9}, "top"),
        ({"data": chain(3, 5) * 1e9, "standardize": False}, "no digit.*standardise"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(GgmcatError, match=cause):
        posterior(**{"data": VIRGINICA} | options)


def test_an_edge_unpacks_as_three_values_and_survives_pickling():
    result = posterior(VIRGINICA)
    a, b, probability = result.edges[0]
    assert (a, b, probability) == ("SL", "SW", result.matrix[0, 1])
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_bayes_factors_the_median_graph_and_the_mlt_follow_from_the_graphs():
    result = posterior(VIRGINICA, edge_prior=0.3, top=64)
    for edge in result.edges:
        without = sum(g.probability for g in result.graphs if (edge.a, edge.b) not in g.edges)
        assert edge.bayes_factor == pytest.approx(edge.probability / without * 0.7 / 0.3)
    assert result.median_graph.edges == [(a, b) for a, b, chance in result.edges if chance > 0.5]
    assert result.median_graph in result.graphs
    by_mlt = {k: sum(g.probability for g in result.graphs if g.mlt == k) for k in range(1, 5)}
    assert result.mlt_distribution == pytest.approx(by_mlt)


def test_the_beta_binomial_prior_reweights_graphs_by_their_size():
    flat, beta = (
        posterior(VIRGINICA, prior="standard", top=64, beta_binomial=b) for b in (None, (2, 5))
    )
    weights = {
        g.graph6: math.log(g.probability) + betaln(2 + g.graph.size, 5 + 6 - g.graph.size)
        for g in flat.graphs
    }
    expected = dict(zip(weights, softmax(list(weights.values())), strict=True))
    assert {g.graph6: g.probability for g in beta.graphs} == pytest.approx(expected, abs=1e-7)
    assert beta.edge_prior == 2 / 7


@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_partial_correlations_of_two_variables_are_a_spike_and_a_wishart(method):
    data = chain(12, 2, seed=3) * [1, -1]
    (edge,) = posterior(data, prior="standard", method=method).edges
    draws = wishart(3 + 11 + 1, np.linalg.inv(posterior_scale(data))).rvs(200_000, 0)
    partials = -draws[:, 0, 1] / np.sqrt(draws[:, 0, 0] * draws[:, 1, 1])
    partials[int(edge.probability * len(partials)) :] = 0
    assert 0.1 < edge.probability < 0.95
    assert edge.partial_correlation == pytest.approx(partials.mean(), abs=0.01)
    assert [edge.ci_low, edge.ci_high] == pytest.approx(
        np.quantile(partials, [0.025, 0.975]), abs=0.02
    )


def test_a_given_graph_gets_its_probability_and_the_pairs_against_it():
    result = posterior(VIRGINICA, graph="SL-SW,PL-PW", top=64)
    given, (sw_pw, sl_pl) = result.given_graph, (result.edges[4], result.edges[1])
    (listed,) = [g for g in result.graphs if g.edges == [("SL", "SW"), ("PL", "PW")]]
    assert (given.probability, given.error) == (listed.probability, listed.error)
    assert given.against[:2] == [(*e[:2], False, e.probability) for e in (sl_pl, sw_pw)]
    assert [pair[:3] for pair in given.against[2:]] == [("PL", "PW", True)]
    best = result.graphs[0]
    sampled = posterior(VIRGINICA, graph=nx.Graph(best.edges), method="mcmc").given_graph
    assert sampled.probability == pytest.approx(best.probability, abs=sampled.error)
    assert sampled.error < 0.05 and not sampled.against


def test_the_expected_mistakes_are_means_over_the_graphs():
    result = posterior(VIRGINICA, top=64)
    median = set(result.median_graph.edges)
    false = sum(g.probability * len(median - set(g.edges)) for g in result.graphs)
    missing = sum(g.probability * len(set(g.edges) - median) for g in result.graphs)
    assert (result.expected_false, result.expected_missing) == pytest.approx((false, missing))


def test_ranks_undo_any_increasing_change():
    data = chain(400, 4)
    plain, skewed = (posterior(x, correlation="nonparanormal") for x in (data, np.exp(data)))
    assert skewed.matrix == pytest.approx(plain.matrix)
    assert skewed.matrix == pytest.approx(posterior(data).matrix, abs=0.1)


def test_degrees_from_numpy_become_a_plain_number():
    assert type(posterior(VIRGINICA, degrees=np.int64(70)).to_dict()["degrees"]) is float


def test_skewed_columns_and_ratings_get_advice_that_works():
    rows = np.random.default_rng(0).normal(size=(200, 2))
    skewed = np.exp(1.5 * rows)
    with pytest.raises(GgmcatError, match=r"so skewed(.|\n)*correlation='nonparanormal'"):
        posterior(skewed)
    assert any("nonparanormal" in note for note in posterior(skewed, as_is=True).notes)
    ratings = rows.round()
    ratings[0, 0] = np.nan
    notes = posterior(ratings, missing="em", error=0.2).notes
    assert any("correlation='polychoric'" in note for note in notes)
