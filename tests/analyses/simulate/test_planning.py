"""`plan`, against `fit` on tables of the size that it advises."""

import networkx as nx
import numpy as np
import pytest

from ggmcat import GgmcatError, Graph, fit, plan, simulate
from studies import study

pytestmark = pytest.mark.usefixtures("catalogue")


def tables(precision, count, rows):
    mean, covariance = np.full(len(precision), 7.0), np.linalg.inv(precision)
    return np.random.default_rng(1).multivariate_normal(mean, covariance, (count, rows))


def test_fit_finds_the_share_asked_for_at_the_rows_advised():
    truth, result = Graph("C6"), plan(truth="C6", strength=0.3, recall=0.7, trials=200)
    drawn = tables(np.eye(6) - 0.3 * truth.adjacency(), 100, result.rows)
    found = [len(set(fit(table).graph.edges) & set(truth.edges)) / 6 for table in drawn]
    assert np.mean(found) == pytest.approx(0.7, abs=0.06)
    assert (result.mlt, result.minimum_rows, result.curve[0].rows, result.notes) == (3, 4, 4, ())
    assert result.rows == min(point.rows for point in result.curve if point.recall >= 0.7)

    settings = {"select": "stepwise", "center": True, "standardize": True, "existence": True}
    rows = [point.rows for point in result.curve]
    cells = simulate(truth="C6", strength=0.3, n=rows, trials=200, **settings).to_frame()
    columns = ["n", "recall", "false_discovery_rate", "q_exists"]
    np.testing.assert_array_equal(result.curve, cells[columns])


def test_a_large_pilot_gives_the_plan_of_its_truth_in_any_units():
    (pilot,) = tables(np.eye(4) - 0.25 * Graph("C4").adjacency(), 1, 50_000)
    result, supposed = (
        plan(pilot * [1, 1e3, 1e-3, 5], trials=150),
        plan(truth="C4", strength=0.25, trials=150),
    )
    assert (result.graph6, result.pilot.rows) == (supposed.graph6, 50_000)
    assert result.rows == pytest.approx(supposed.rows, rel=0.15)
    assert (result.weakest, result.strongest) == pytest.approx((0.25, 0.25), abs=0.015)
    assert result.rows_low <= result.rows <= result.rows_high


@pytest.mark.parametrize("correlation", ["pearson", "polychoric"])
def test_a_plan_from_a_pilot_with_gaps_or_yes_and_no_answers_holds_for_such_tables(correlation):
    truth, rng = Graph("C6"), np.random.default_rng(2)

    def like_the_pilot(count, rows):
        drawn = tables(np.eye(6) - 0.3 * truth.adjacency(), count, rows)
        if correlation == "polychoric":
            return 1.0 * (drawn > 7.3)
        return np.where(rng.random(drawn.shape) < 0.3, np.nan, drawn)

    result = plan(like_the_pilot(1, 5000)[0], correlation=correlation, trials=100)
    fits = [fit(table, correlation=correlation) for table in like_the_pilot(50, result.rows)]
    found = [len(set(each.graph.edges) & set(truth.edges)) / 6 for each in fits]
    assert np.mean(found) == pytest.approx(0.8, abs=0.1)
    assert result.rows_low <= result.rows <= result.rows_high


def test_the_cost_of_gaps_does_not_count_heavy_tails_again():
    def factor(kind):
        model = 0.3 * Graph("C6").adjacency()
        pilot = study(np.random.default_rng(0), kind, 2000, model).table
        return float(plan(pilot, trials=20).notes[-1].split()[-1].rstrip("."))

    assert factor("t5+gaps") == pytest.approx(factor("gaps"), rel=0.05)


def test_the_answer_may_be_the_bare_minimum_or_many_rows():
    assert plan(truth="K2", strength=0.99999, recall=0.3, trials=30).rows <= 5
    assert 5e5 < plan(truth="K2", strength=0.004, trials=30).rows < 3e6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either a pilot"),
        ({"data": [[1, 2]], "truth": "K2"}, "either a pilot"),
        ({"data": [[1, 2]], "strength": 0.2}, "needs a true graph"),
        ({"truth": "C5"}, "needs `strength`"),
        ({"truth": "C5", "strength": 0.6}, "the largest is strength=0.4999"),
        ({"truth": "C5", "strength": 0.2, "recall": 80}, "between 0 and 1"),
        ({"truth": "C5", "strength": 0.2, "exclude": "a"}, "for a pilot table"),
        ({"truth": nx.empty_graph(3), "strength": 0.2}, "none to find"),
        ({"data": np.random.default_rng(0).normal(size=(9, 101))}, "at most 100"),
        ({"truth": "K2", "strength": 1e-7, "trials": 5}, "Even 1,000,000,000 rows"),
        ({"data": [[1, 1], [1, -1], [-1, 1], [-1, -1.1]]}, "no edges in the pilot's 4 rows"),
    ],
)
def test_a_question_with_no_answer_is_refused(settings, message):
    with pytest.raises(GgmcatError, match=message):
        plan(**settings)


def test_the_plot_is_a_keyword_too(tmp_path):
    result = plan(truth="P3", strength=0.5, trials=10, plot=tmp_path / "plan.svg")
    assert f"{result.rows} rows find 80%" in (tmp_path / "plan.svg").read_text()


def test_the_range_from_a_small_pilot_holds_what_the_true_model_needs(catalogue):
    needed = plan(truth="C8", strength=0.25, trials=60).rows
    partials, rng = 0.25 * Graph("C8").adjacency(), np.random.default_rng(0)
    tables = [study(rng, "plain", 40, partials).table for _ in range(12)]
    plans = [plan(table, trials=20) for table in tables if fit(table).edges]
    assert np.median([each.rows for each in plans]) < needed / 2
    assert sum(each.rows_low <= needed <= each.rows_high for each in plans) >= len(plans) - 2 > 5
    large = plan(study(rng, "plain", 2000, partials).table, trials=40)
    assert large.rows_low <= needed <= large.rows_high < 2.5 * large.rows_low


def test_a_pilot_with_heavy_tails_needs_more_rows():
    rng = np.random.default_rng(0)
    (normal,) = tables(np.eye(4) - 0.3 * Graph("P4").adjacency(), 1, 2000) - 7
    heavy = normal / np.sqrt(rng.chisquare(6, (2000, 1)))
    allowed, plain = plan(heavy, trials=40), plan(heavy, trials=40, gaussian=True)
    assert allowed.graph6 == plain.graph6 and allowed.pilot.tail_factor > 1.3
    assert allowed.rows >= plain.rows * allowed.pilot.tail_factor
