import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from ggmcat import fit
from ggmcat.report import fit as words
from studies import false_edges, random_model, study

pytestmark = pytest.mark.usefixtures("catalogue")


def studies(kind, rows, order, count):
    rng = np.random.default_rng([rows, order, 5])
    return [study(rng, kind, rows, random_model(rng, order)) for _ in range(count)]


@pytest.mark.parametrize("kind", ["plain", "t5"])
def test_the_expected_false_edges_are_about_the_real_ones_and_are_mostly_marked(kind):
    fits = [(fit(table), partials) for table, _, partials in studies(kind, 120, 12, 80)]
    false = sum(false_edges(*pair) for pair in fits)
    edges = [(e, partials[int(e.a), int(e.b)] == 0) for r, partials in fits for e in r.edges]
    assert 20 < false <= 0.1 * len(edges)
    assert 0.5 < sum(result.expected_false for result, _ in fits) / false < 2
    assert np.mean([edge.doubtful for edge, is_false in edges if is_false]) > 0.5
    assert np.mean([edge.doubtful for edge, is_false in edges if not is_false]) < 0.25


def test_the_tail_factor_is_that_of_the_distribution_and_is_1_for_gaussian_rows():
    assert {fit(table).tail_factor for table, *_ in studies("plain", 100, 6, 30)} == {1}
    table = studies("t10", 20_000, 6, 1)[0].table
    heavy, trusting = fit(table, graph="P6"), fit(table, graph="P6", gaussian=True)
    assert heavy.tail_factor == pytest.approx((10 - 2) / (10 - 4), rel=0.05)
    assert (heavy.edges[0].se / trusting.edges[0].se) ** 2 == pytest.approx(heavy.tail_factor, 1e-3)
    assert fit(np.random.default_rng(0).exponential(size=(2000, 8))).tail_factor == 1


def test_many_weak_edges_show_in_the_pairs_that_are_left_out():
    rng = np.random.default_rng(0)
    for rows, order, loading in ((300, 15, 0.3), (50, 60, 0.45)):
        noise = rng.normal(size=(rows, order))
        assert fit(noise).left_out_p_value > 0.01
        assert fit(noise + loading * rng.normal(size=(rows, 1))).left_out_p_value < 0.01


@pytest.mark.parametrize(("rows", "too_few"), [(15, True), (80, False)])
def test_too_few_rows_are_said_first_and_before_the_threshold(run, tmp_path, rows, too_few):
    pd.read_csv("examples/plants.csv")[:rows].to_csv(path := tmp_path / "t.csv", index=False)
    assert fit(path).too_few_rows == too_few == words.trust(fit(path))[0].startswith("Do not rely")
    text = run("fit", path).stdout
    assert text.index("A missing edge") < text.index("threshold") < text.index("only a floor")


def test_an_edge_to_one_of_two_near_copies_is_doubtful():
    x, noise, error = np.random.default_rng(3).normal(size=(3, 200))
    result = fit(pd.DataFrame({"x": x, "copy": x + 0.02 * noise, "y": x + error}))
    assert sorted(edge.doubtful for edge in result.edges) == [False, True]


def pairs_of(result):
    return {frozenset((edge.a, edge.b)) for edge in result.edges}


def test_no_order_of_columns_or_rows_changes_the_graph():
    rng, cancer = np.random.default_rng(0), load_breast_cancer(as_frame=True).data
    ties = [pd.DataFrame(rng.integers(0, 2, (8, 9))).add_prefix("v") for _ in range(10)]
    for table in (cancer, *(t.loc[:, t.std() > 0] for t in ties)):
        shuffled = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]
        options = {"as_is": True, "covariance": False, "gaussian": True}
        assert pairs_of(fit(shuffled, **options)) == pairs_of(fit(table, **options))
    table = cancer.iloc[:60, :8]
    scores = [[p.score for p in fit(t, select="cv").path] for t in (table, table.iloc[::-1, ::-1])]
    np.testing.assert_allclose(*scores, rtol=1e-3)
