"""The chance that the MLE exists, against Buhl's formula and a plain loop over `decide`."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ggmcat import GgmcatError, graphical_lasso, simulate
from ggmcat.analyses.simulate import trials as simulate_trials
from ggmcat.analyses.simulate.draws import draw
from ggmcat.likelihood.existence import stacks
from ggmcat.likelihood.existence.decision import decide
from ggmcat.linalg.covariance import correlation

pytestmark = pytest.mark.usefixtures("catalogue")


@pytest.mark.parametrize(("p", "center"), [(4, False), (5, True), (6, False), (7, False)])
def test_a_cycle_with_two_samples_follows_buhls_formula(p, center):
    """Buhl (1993), Scandinavian Journal of Statistics 20: the chance is 1 − 2/(p − 1)!."""
    cells = simulate(graph=f"C{p}", n=np.arange(1, 4) + center, center=center, trials=4000).cells
    one, two, three = cells.dicts()
    assert cells.column("q") == [0, 0, 1]
    assert (one["q_exists"], two["mle_undecided"], three["q_exists"]) == (0, 0, 1)
    test = stats.binomtest(two["mle_exists"], 4000, 1 - 2 / math.factorial(p - 1))
    assert test.pvalue > 1e-3
    interval = test.proportion_ci(method="wilson")
    assert (two["q_exists_ci_low"], two["q_exists_ci_high"]) == pytest.approx(tuple(interval))


def test_two_cycles_past_the_catalogue_exist_independently():
    graph = nx.disjoint_union_all([nx.cycle_graph(4), nx.cycle_graph(5), nx.path_graph(31)])
    (cell,) = simulate(graph=graph, n=2, trials=600).cells.dicts()
    assert (cell["p"], cell["alpha"], cell["mean_mlt"]) == (40, None, 3)
    assert stats.binomtest(cell["mle_exists"], 600, 2 / 3 * 11 / 12).pvalue > 1e-3


@pytest.mark.parametrize(
    "settings",
    [{"p": 8, "n": 3}, {"p": 7, "n": 4, "center": True, "standardize": True}, {"p": 12, "n": 4}],
)
def test_the_counts_are_those_of_a_loop_over_decide(settings):
    result = simulate(**settings, alpha=[0.1, 0.2, 0.4], trials=40, existence=True)
    samples = draw(result.grid, settings["p"], settings["n"], range(40))
    for cell in result.cells.dicts():
        graphs = [graphical_lasso(S, cell["alpha"]).graph.adjacency() for S in samples]
        verdicts = [each.exists for each in map(decide, correlation(samples), graphs)]
        assert (cell["mle_exists"], cell["mle_undecided"]) == (verdicts.count(True), 0)
    assert any(cell["q"] < cell["q_exists"] < 1 for cell in result.cells.dicts())


def test_existence_changes_no_other_column_and_does_not_depend_on_the_pieces(monkeypatch):
    settings = {"p": 7, "n": "2-4", "alpha": "0.05:0.5:0.05", "trials": 300}
    plain, whole = simulate(**settings).cells, simulate(**settings, existence=True).cells
    assert [cell[: len(plain.columns)] for cell in whole] == list(plain)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PIECE", 1e-3)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PATH", 1.5e-6)
    assert list(simulate(**settings, existence=True, workers=3).cells) == list(whole)


def test_trials_without_a_certificate_are_counted_and_widen_the_interval(monkeypatch):
    (plain,), proved = simulate(graph="C4", n=2, trials=300).cells.dicts(), stacks.verdicts_of

    def every_third_undecided(*problems):
        verdicts = np.array(proved(*problems))
        verdicts[:, ::3] = False
        return verdicts

    monkeypatch.setattr(stacks, "verdicts_of", every_third_undecided)
    result = simulate(graph="C4", n=2, trials=300)
    (cell,) = result.cells.dicts()
    assert (cell["mle_undecided"], cell["q_exists"]) == (100, cell["mle_exists"] / 200)
    assert cell["q_exists_ci_low"] < plain["q_exists_ci_low"]
    assert cell["q_exists_ci_high"] > plain["q_exists_ci_high"]
    assert "In 100 of 300 trials" in result.notes[0]


def test_a_graph_is_matched_to_the_true_model_by_name():
    def chance(**settings):
        return simulate(n=2, trials=300, **settings).cells.column("q_exists")[0]

    chain = 0.95 ** np.abs(np.subtract.outer(range(4), range(4)))
    named = pd.DataFrame(chain, columns=list("abcd"))
    in_order = chance(covariance=chain, graph="C4")
    assert chance(covariance=named, graph="a-d,c-b,a-b,c-d") == in_order
    assert chance(covariance=named, graph="a-c,c-b,b-d,d-a") > in_order + 0.1
    with pytest.raises(GgmcatError, match="'a'"):
        chance(covariance=chain, graph="a-b,b-c,c-d,d-a")
    settings = {"truth": "a-b,b-c,c-d", "strength": 0.3, "n": 9, "trials": 1}
    assert simulate(**settings, graph="d-c,a-d").cells.column("recall") == [1 / 3]
