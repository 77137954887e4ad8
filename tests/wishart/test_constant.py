import networkx as nx
import numpy as np
import pandas as pd
import pytest

import wishart_oracles as oracles
from ggmcat import GgmcatError, log_constant
from ggmcat.graphs.convert import as_graph

# From a prototype that shares no code with ggmcat: log C(δ, I) at δ = 3 and 20.5.
PRIORS = {
    "C4": (9.26105077, 91.56010494),
    "C5": (11.53854223, 114.44877198),
    "K2,3": (13.01711655, 116.86897425),
    "C6": (13.83564555, 137.33846062),
    "K3,3": (18.26483720, 144.59894716),
    "prism": (18.43105712, 144.64148909),
    "K2,2,2": (23.50189339, 152.03808792),
}
# From the same prototype: the exact value and Roverato's, on Iris virginica.
IRIS = {
    "0-1-2-3-0": (83.6850818692, 83.6835527754),
    "0-2-1-3-0": (111.3222505207, 111.3175384880),
    "0-1-3-2-0": (112.7664047408, 112.7618372981),
}


def value(*arguments, **options):
    return log_constant(*arguments, **options).log_constant


@pytest.mark.parametrize("name", PRIORS)
def test_known_priors(name):
    assert [value(name, 3), value(name, 20.5)] == pytest.approx(PRIORS[name], abs=2e-8, rel=0)


@pytest.mark.parametrize("graph", IRIS)
def test_the_iris_cycles(graph):
    scale, (exact, conjectured) = oracles.iris_scale(), IRIS[graph]
    assert value(graph, 53, scale) == pytest.approx(exact, abs=1e-9)
    assert value(graph, 53, scale, "roverato") == pytest.approx(conjectured, abs=1e-9)
    assert value(graph, 53, scale, "corrected") == pytest.approx(exact, abs=2.3e-5)
    assert value(graph, 53, scale, "monte-carlo") == pytest.approx(exact, abs=1e-3)


def test_all_150_irises_with_one_edge_do_not_underflow():
    scale = oracles.iris_scale(slice(None))
    assert value("0-1,2,3", 153, scale) == pytest.approx(-196.37628, abs=1e-5)


def test_delta_is_a_real_number():
    assert value("C4", 3.9) == pytest.approx(11.494699, abs=1e-6)


def test_every_graph_on_5_vertices_against_a_direct_integral():
    rng = np.random.default_rng(0)
    for graph in (g for g in nx.graph_atlas_g() if 1 <= len(g) <= 5):
        delta, scale = rng.uniform(3, 40), oracles.random_scale(len(graph), rng)
        expected = oracles.log_integral(graph, delta, scale)
        assert value(graph, delta, scale) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["C6", "prism", "K3,3", "W6", "domino"])
@pytest.mark.parametrize("delta", [3, 40, 1e6])
@pytest.mark.parametrize("condition", [1e2, 1e6])
def test_hard_scales_give_one_answer_from_any_cover_and_any_units(name, delta, condition):
    rng, graph = np.random.default_rng(1), as_graph(name).to_networkx()
    scale, units = oracles.random_scale(6, rng, condition), 10 ** rng.uniform(-20, 20, 6)
    first = log_constant(graph, delta, scale)
    # Another labelling has another chordal cover, and so another integral.
    order = rng.permutation(6)
    relabelled = nx.relabel_nodes(graph, dict(zip(order.tolist(), range(6), strict=True)))
    second = log_constant(relabelled, delta, (scale * np.outer(units, units))[np.ix_(order, order)])
    jacobian = sum((delta + degree) * np.log(units[v]) for v, degree in graph.degree)
    allowed = 1e-7 + 2e-15 * (abs(first.log_constant) + delta * np.linalg.cond(scale))
    assert first.error <= allowed
    assert abs(first.log_constant - second.log_constant - jacobian) <= first.error + second.error


@pytest.mark.parametrize("sides", [(2, 2), (4, 5), (10, 10), (3, 60), (50, 50)])
@pytest.mark.parametrize("delta", [0.2, 3, 80])
def test_complete_bipartite_graphs_have_a_closed_form(sides, delta):
    result = log_constant(nx.complete_bipartite_graph(*sides), delta)
    exact = oracles.log_join(*map(nx.empty_graph, sides), delta)
    assert abs(result.log_constant - exact) <= 2 * result.error < 1e-9
    assert result.method == "closed-form"


@pytest.mark.parametrize(
    ("name", "zeros", "method"),
    [
        ("K2,3", [([0, 1], [2, 3, 4])], "closed-form"),
        ("K2,3", [([0], [2, 3, 4])], "quadrature"),
        ("K2,2,2", [([0, 1], [2, 3, 4, 5])], "quadrature"),
        ("K1,1,2,2", [], "quadrature"),
        ("W6", [], "quadrature"),
    ],
)
def test_a_join_splits_where_the_scale_allows(name, zeros, method):
    graph, rng = as_graph(name), np.random.default_rng(6)
    scale = oracles.random_scale(graph.order, rng, 4)
    for rows, columns in zeros:
        scale[np.ix_(rows, columns)] = scale[np.ix_(columns, rows)] = 0
    result = log_constant(graph, 4.5, scale)
    direct = oracles.log_integral(graph.to_networkx(), 4.5, scale)
    assert result.log_constant == pytest.approx(direct, abs=1e-8)
    assert result.method == method


def test_the_9_vertex_graph_with_the_most_fill_meets_that_too():
    scale = oracles.random_scale(9, np.random.default_rng(2), 1e4)
    assert log_constant("paley9", 3, scale).error <= 1e-3


def test_a_sparse_graph_on_50_vertices():
    # Any two vertices of a long cycle are almost independent, so each adds the same amount.
    step = value("C9") - value("C8")
    result = log_constant("C50")
    assert result.error < 0.01
    assert result.log_constant == pytest.approx(value("C9") + 41 * step, abs=0.02)


def test_past_9_vertices_a_thousandth_is_enough_but_cheap_digits_are_kept():
    assert 1e-4 < log_constant("petersen", 50).error <= 1e-3
    assert log_constant("C11", 500).error <= 1e-4


def test_a_large_grid_has_the_constant_that_its_small_pieces_give():
    # log C is a sum of weights over the prime induced subgraphs, and those on up to 6 vertices give
    # 344.69 (by a prototype that shares no code with ggmcat).
    result = log_constant("grid10x10", error=0.1)
    assert abs(result.log_constant - 344.69) <= result.error <= 0.1


@pytest.mark.parametrize(
    ("name", "method", "error"),
    [
        ("C6", "auto", 1e-10),
        ("C9", "auto", 2e-5),
        ("C4", "monte-carlo", 2e-3),
        ("C20", "auto", 0.01),
    ],
)
def test_the_error_asked_for_is_reached(name, method, error):
    twice = nx.disjoint_union(*[as_graph(name).to_networkx()] * 2)
    result, once = log_constant(twice, 5, method=method, error=error), log_constant(name, 5)
    assert result.error <= error
    assert abs(result.log_constant - 2 * once.log_constant) <= result.error + 2 * once.error


def test_an_error_out_of_reach_is_not_claimed():
    assert 1e-9 < log_constant("C14", error=1e-9).error < 0.01


def test_an_approximation_states_the_error_of_the_prior_constant_in_it():
    first, second = (log_constant("grid4x4", method="roverato", seed=s, error=0.02) for s in (1, 2))
    assert first.error is None
    assert (
        0 < abs(first.log_constant - second.log_constant) < first.prior_error + second.prior_error
    )
    assert first.prior_error <= 0.02
    assert log_constant("C5").prior_error is None


def test_the_corrected_formula_gains_an_order_in_delta():
    scale = oracles.random_scale(6, np.random.default_rng(3))
    errors = np.array(
        [
            [
                value("prism", delta, scale, m) - value("prism", delta, scale)
                for delta in (300, 3000)
            ]
            for m in ("roverato", "corrected")
        ]
    )
    assert errors[:, 0] / errors[:, 1] == pytest.approx([10, 100], rel=0.1)


@pytest.mark.parametrize("method", ["roverato", "corrected"])
def test_an_approximation_has_an_error_only_where_it_is_exact(method):
    scale = oracles.random_scale(5, np.random.default_rng(4))
    assert log_constant("house", 3, scale, method).error is None
    assert log_constant("house", 3, scale, method).method == method
    assert log_constant("gem", 3, scale, method) == log_constant("gem", 3, scale)
    assert log_constant("gem", 3, scale).error < 1e-11


def test_the_result_names_each_method_used():
    both = nx.disjoint_union(nx.cycle_graph(5), nx.cycle_graph(8))
    assert log_constant(both, 50).method == "lattice+quadrature"
    assert log_constant("K1").method == "closed-form"


def test_the_seed_decides_a_random_method():
    first, again, other = (
        value("C4", 3, None, "monte-carlo", seed, error=0.1) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_labels_choose_the_rows_of_the_scale():
    scale = oracles.iris_scale()
    named = pd.DataFrame(scale, columns=["SL", "SW", "PL", "PW"])
    expected = IRIS["0-2-1-3-0"][0]
    assert value("PW-SL-PL-SW-PW", 53, named) == pytest.approx(expected)
    assert value("4-1-3-2-4", 53, scale) == pytest.approx(expected)
    assert value("a,b,c,d,a-c-b-d-a", 53, scale) == pytest.approx(expected)
    with pytest.raises(GgmcatError, match="no column 'petal'"):
        log_constant("petal-SL-PL-SW", 53, named)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"delta": 0}, "positive"),
        ({"delta": -1.5}, "positive"),
        ({"delta": float("nan")}, "positive"),
        ({"delta": "3"}, "positive"),
        ({"delta": float("inf")}, "between"),
        ({"scale": np.eye(3)}, "3 × 3 but the graph has 4"),
        ({"scale": np.triu(np.ones((4, 4)))}, "not symmetric"),
        ({"scale": np.ones((4, 4))}, "not positive definite"),
        ({"scale": np.full((4, 4), np.nan)}, "finite"),
        ({"scale": 1 + 1e-10 * np.eye(4), "delta": 1e9}, "no digit"),
        ({"method": "exact"}, "method` must be"),
        ({"error": 0}, "error` must be"),
        ({"seed": -1}, "seed"),
        ({"graph": "C1001"}, "limit"),
        ({"graph": "K120,120", "method": "monte-carlo"}, "limit"),
        ({"graph": "C300", "method": "corrected"}, "limit"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(GgmcatError, match=cause):
        log_constant(**{"graph": "C4"} | options)
