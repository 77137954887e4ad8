from collections import Counter
from pathlib import Path
from threading import get_ident

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import graphical_lasso as sklearn_lasso

from ggmcat import GgmcatError, fit, watching
from ggmcat.analyses.fit import bootstrap

pytestmark = pytest.mark.usefixtures("catalogue")

PLANTS = pd.read_csv(Path(__file__).parents[3] / "examples" / "plants.csv")

# The covariances of the marks of Mardia, Kent and Bibby (1979) and the anger scores of Cox and
# Wermuth (1996), from R's ggm, whose fitConGraph gives the deviances below.
SUBJECTS = ["mechanics", "vectors", "algebra", "analysis", "statistics"]
MARKS = pd.DataFrame(
    [
        [305.7680251, 127.2225705, 101.5794148, 106.2727273, 117.4049112],
        [127.2225705, 172.8422153, 85.1572623, 94.6729363, 99.0120167],
        [101.5794148, 85.1572623, 112.8859718, 112.1133751, 121.870559],
        [106.2727273, 94.6729363, 112.1133751, 220.3803553, 155.5355277],
        [117.4049112, 99.0120167, 121.870559, 155.5355277, 297.7553553],
    ],
    columns=SUBJECTS,
)
ANGER = pd.DataFrame(
    [
        [37.1926, 24.9311, 21.6056, 15.6907],
        [24.9311, 44.8472, 17.8072, 21.8565],
        [21.6056, 17.8072, 32.2462, 18.3523],
        [15.6907, 21.8565, 18.3523, 43.1191],
    ],
    columns=list("XYZU"),
)
BUTTERFLY = "algebra-mechanics-vectors-algebra-analysis-statistics-algebra"


def pairs(result):
    return {frozenset((edge.a, edge.b)): edge.partial_correlation for edge in result.edges}


@pytest.mark.parametrize(
    ("matrix", "samples", "graph", "deviance", "df"),
    [(MARKS, 88, BUTTERFLY, 0.895712, 4), (ANGER, 684, "Y-X-Z-U-Y", 2.103265, 2)],
)
def test_published_deviances(matrix, samples, graph, deviance, df):
    result = fit(matrix, covariance=True, samples=samples, graph=graph)
    assert (result.mle.deviance, result.mle.df) == (pytest.approx(deviance, abs=1e-6), df)
    assert (result.mlt, result.rows_needed, result.alpha) == (3, 4, None)


def test_two_variables_in_closed_form():
    result = fit([[6, 2], [2, 1]], covariance=True, samples=9, alpha=0.1, standardize=False)
    np.testing.assert_allclose(result.precision, np.array([[1, -1.9], [-1.9, 6]]) / 2.39)


def test_a_diagonal_matrix_has_no_edges():
    result = fit(np.diag([2.0, 4, 5]), covariance=True, samples=9)
    np.testing.assert_allclose(result.precision, np.diag([0.5, 0.25, 0.2]))
    assert (result.edges, result.mlt, result.mle.deviance) == ((), 1, 0)


def test_the_path_and_its_ebic_agree_with_scikit_learn():
    result, S = fit(PLANTS, select="ebic"), PLANTS.corr().to_numpy()
    largest = np.abs(S - np.eye(8)).max()
    np.testing.assert_allclose([p.alpha for p in result.path], largest * np.logspace(0, -2, 100))
    for point in result.path[5::20]:
        _, K = sklearn_lasso(S, point.alpha, tol=1e-9, enet_tol=1e-12, max_iter=500)
        edges = np.count_nonzero(np.triu(K, 1))
        loss = 120 * (np.vdot(S, K) - np.linalg.slogdet(K)[1])
        assert point.edges == edges
        assert point.score == pytest.approx(loss + edges * (np.log(120) + 2 * np.log(8)))
    assert result.alpha == min(result.path, key=lambda point: point.score).alpha
    assert fit(PLANTS, select="bic").path == fit(PLANTS, select="ebic", gamma=0).path


def test_leave_one_out_scores_agree_with_scikit_learn():
    rows = PLANTS.to_numpy()[:5, :3]
    point, expected = fit(rows, select="cv").path[30], 0
    for left_out in range(5):
        rest = np.delete(rows, left_out, axis=0)
        _, K = sklearn_lasso(np.corrcoef(rest.T), point.alpha, tol=1e-10, enet_tol=1e-12)
        z = (rows[left_out] - rest.mean(axis=0)) / rest.std(axis=0)
        expected += z @ K @ z - np.linalg.slogdet(K)[1]
    assert point.score == pytest.approx(expected)


def test_many_rows_find_the_true_graph_and_signs():
    K = np.eye(6) + 0.4 * nx.to_numpy_array(nx.cycle_graph(6))
    rows = np.random.default_rng(0).multivariate_normal(np.zeros(6), np.linalg.inv(K), 3000)
    result = fit(rows, alpha=0.3)
    assert result.graph.edges == sorted(nx.cycle_graph(6).edges)
    assert all(edge.partial_correlation < 0 for edge in result.edges)
    np.testing.assert_allclose(result.mle.precision, K, atol=0.07)


@pytest.mark.parametrize("rows", [6, 120])
def test_the_mle_solves_the_likelihood_equations(rows):
    result = fit(PLANTS[:rows], alpha=0.3)
    given = result.graph.adjacency() | np.eye(8, dtype=bool)
    assert 8 < given.sum() < 64
    S = PLANTS[:rows].cov(ddof=0).to_numpy()
    np.testing.assert_allclose(np.linalg.inv(result.mle.precision)[given], S[given])
    np.testing.assert_allclose(result.certificate.matrix[given], S[given])
    assert not result.mle.precision[~given].any()
    assert (result.mle.deviance is None) == (rows == 6)


@pytest.mark.parametrize("select", ["stepwise", "ebic", "cv"])
def test_neither_column_order_nor_units_matter(select):
    units = np.geomspace(1e-9, 1e9, 8)
    plain, changed = fit(PLANTS, select=select), fit((PLANTS * units).iloc[:, ::-1], select=select)
    assert pairs(changed) == pytest.approx(pairs(plain))
    np.testing.assert_allclose(
        changed.precision[::-1, ::-1] * np.outer(units, units), plain.precision
    )


def test_column_order_does_not_change_who_is_responsible():
    tables = (PLANTS[:4].sample(frac=1, axis=1, random_state=seed) for seed in range(6))
    assert len({frozenset(fit(table, alpha=0.1).certificate.variables) for table in tables}) == 1


def test_spearman_ignores_monotone_changes():
    expected = pairs(fit(PLANTS.rank()))
    assert pairs(fit(PLANTS**5, correlation="spearman")) == pytest.approx(expected)
    assert pairs(fit(PLANTS**5)) != pytest.approx(expected)


def test_a_four_cycle_with_two_rows_depends_on_the_order_of_its_lines():
    table = pd.DataFrame({"a": [1, 0], "b": [0, 1], "c": [1, 1], "d": [-1, 1]})
    lucky = fit(table, graph="a-b-c-d-a", center=False)
    assert (lucky.mlt, lucky.rows_needed, lucky.effective_samples) == (3, 3, 2)
    assert lucky.mle_exists and lucky.mle.deviance is None

    unlucky = fit(table, graph="a-c-b-d-a", center=False)
    assert (unlucky.mle_exists, unlucky.mle) == (False, None)
    assert unlucky.certificate.variables == ("a", "b", "c", "d")
    np.testing.assert_allclose(table @ unlucky.certificate.matrix, 0, atol=1e-12)


def test_identical_columns_defeat_enough_rows():
    result = fit(PLANTS.assign(copy=PLANTS.height), alpha=0.3)
    assert result.effective_samples > result.mlt and result.mle_exists is False
    assert result.certificate.variables == ("height", "copy")
    assert result.nearest_fittable.edges == 0


@pytest.mark.parametrize("shape", [(4, 8), (5, 16)])
def test_no_nearer_penalty_can_be_fitted(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    result = fit(rows, select="bic")
    assert result.mle_exists is False and "smallest penalty" in result.notes[0]
    assert fit(rows, alpha=result.nearest_fittable.alpha).mle_exists
    nearer = [point for point in result.path if point.alpha < result.nearest_fittable.alpha]
    for point in nearer[:3] + nearer[3::25]:
        assert fit(rows, alpha=point.alpha).mle_exists is False


def test_a_wide_table_gets_a_fittable_penalty_by_bisection():
    rows, stages = np.random.default_rng(0).normal(size=(8, 60)), Counter()
    with watching(lambda stage, *_: stages.update([stage])):
        result = fit(rows, alpha=0.1)
    assert result.mle_exists is False and "bisection" in result.notes[-1]
    assert stages["Fitting the path"] > 2
    position = result.path.index(result.nearest_fittable)
    assert fit(rows, alpha=result.path[position].alpha).mle_exists
    assert fit(rows, alpha=result.path[position + 2].alpha).mle_exists is False


@pytest.mark.parametrize("size", [12, 25])
@pytest.mark.parametrize("outlier", [1e4, 5e4, 1e6])
def test_an_mle_near_to_singular_is_right_or_withheld(size, outlier):
    rng = np.random.default_rng(0)
    rows, upper = rng.normal(size=(60, size)), np.triu(rng.random((size, size)) < 0.6, 1)
    rows[0] *= outlier
    result = fit(rows, graph=upper | upper.T, as_is=True)
    assert result.mle_exists
    if outlier == 1e6 and result.mle is None:
        assert "too near to singular" in result.notes[-1]
        return
    ratios = np.linalg.eigvals(result.mle.precision @ result.mle.covariance)
    np.testing.assert_allclose(ratios, 1, atol=1e-3)


def test_a_graph_beyond_the_catalogue_has_bounds_and_a_verdict():
    result = fit(np.random.default_rng(0).normal(size=(12, 60)), alpha=0.4)
    largest_clique = max(map(len, nx.find_cliques(result.graph.to_networkx())))
    assert (
        largest_clique
        <= result.mlt_upper
        <= max(nx.core_number(result.graph.to_networkx()).values()) + 1
    )
    assert result.mle_exists and result.path[-1].alpha == 0.4


def test_graphs_by_name_by_position_and_with_awkward_names():
    table = PLANTS.iloc[:, :3].set_axis(["x-ray", "a, b", "c"], axis=1)
    expected = [(0, 1), (1, 2)]
    assert fit(table, graph="c-a, b,x-ray-a, b").graph.edges == expected
    assert fit(table, graph=nx.path_graph(3)).graph.edges == expected
    assert "'c'" in fit(table, graph=nx.Graph([("a, b", "x-ray")])).notes[0]


def test_bootstrap_frequencies_match_a_plain_loop():
    table, rng = PLANTS.iloc[:40, :4], np.random.default_rng(1)
    chosen = np.zeros((4, 4))
    for _ in range(300):
        chosen += sklearn_lasso(np.corrcoef(rng.choice(table, 40).T), 0.25, enet_tol=1e-9)[1] != 0
    bootstrap = fit(table, alpha=0.25, bootstrap=1000).bootstrap
    assert any(0.2 < edge.frequency < 0.8 for edge in bootstrap.edges)
    for edge in bootstrap.edges:
        place = table.columns.get_loc
        assert edge.frequency == pytest.approx(chosen[place(edge.a), place(edge.b)] / 300, abs=0.1)
    assert bootstrap.fitted_share == 1


def test_the_bootstrap_uses_the_penalty_that_each_resample_chose():
    # A huge cost for each edge makes every resample choose the empty end of its path.
    assert fit(PLANTS, select="ebic", gamma=100, bootstrap=20).bootstrap.edges == ()
    chosen = fit(PLANTS, select="ebic", bootstrap=200).bootstrap.edges
    assert 9 < sum(edge.frequency for edge in chosen) < 20  # of 28 pairs; the table chooses 12


def test_the_fitted_share_is_the_chance_of_enough_distinct_rows():
    # A triangle needs all four rows. Of 4⁴ resamples, 4! hold them all and 4 hold only one.
    bootstrap = fit(PLANTS.iloc[:4, :3], graph="K3", bootstrap=4000).bootstrap
    assert bootstrap.constant_column / 4000 == pytest.approx(4 / 256, abs=0.01)
    assert bootstrap.used + bootstrap.constant_column == 4000
    assert bootstrap.fitted_share == pytest.approx(24 / 252, abs=0.015)


@pytest.mark.parametrize("options", [{}, {"select": "cv"}, {"correlation": "spearman"}])
def test_the_bootstrap_depends_on_its_seed_and_not_on_workers(options):
    def run(**more):
        return fit(PLANTS.iloc[:15, :4], bootstrap=120, **options, **more).bootstrap

    assert run(workers=1) == run(workers=3) != run(seed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "above 0"),
        ({"alpha": np.nan}, "above 0"),
        ({"gamma": -1}, "gamma"),
        ({"select": "aic"}, "ebic or bic or cv"),
        ({"alpha": 0.1, "select": "cv"}, "only one"),
        ({"graph": "C5"}, "5 vertices but there are 8"),
        ({"graph": "water-hieght"}, "Did you mean 'height'"),
        ({"bootstrap": -1}, "`bootstrap`"),
        ({"seed": -1}, "seed"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(GgmcatError, match=message):
        fit(PLANTS, **options)


@pytest.mark.parametrize(
    "options", [{"bootstrap": 9}, {"select": "cv"}, {"correlation": "spearman"}]
)
def test_what_needs_rows_refuses_a_matrix(options):
    with pytest.raises(GgmcatError, match="rows"):
        fit(ANGER, covariance=True, samples=684, **options)


def test_cross_validation_keeps_a_resamples_copies_in_one_fold():
    table = np.random.default_rng(0).normal(size=(60, 10))
    edges = fit(table, select="cv", bootstrap=30).bootstrap.edges
    assert sum(edge.frequency for edge in edges) < 4  # with the copies apart, 12 to 17


def test_bootstrap_intervals_are_those_of_a_plain_loop_and_include_the_choice():
    table, rng = PLANTS.iloc[:60, :5].to_numpy(), np.random.default_rng(1)
    partials = []
    for _ in range(300):
        K = fit(rng.choice(table, 60), as_is=True).precision
        partials.append(-K / np.sqrt(np.outer(K.diagonal(), K.diagonal())))
    ends = np.quantile(partials, [0.025, 0.975], axis=0)
    edges = fit(table, bootstrap=1000).bootstrap.edges
    assert any(0.1 < edge.frequency < 0.9 and edge.ci_low == 0 for edge in edges)
    for edge in (
        edge for edge in edges if not 0.005 < min(edge.frequency, 1 - edge.frequency) < 0.06
    ):
        i, j = int(edge.a[1]) - 1, int(edge.b[1]) - 1
        assert [edge.ci_low, edge.ci_high] == pytest.approx(ends[:, i, j], abs=0.08)


def test_a_wide_bootstrap_uses_the_workers(monkeypatch):
    threads, resample = set(), bootstrap._resample
    monkeypatch.setattr(bootstrap, "_resample", lambda *a: threads.add(get_ident()) or resample(*a))
    fit(np.random.default_rng(0).normal(size=(20, 70)), bootstrap=8, workers=2)
    assert len(threads) == 2
