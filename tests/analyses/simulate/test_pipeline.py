"""The simulation, against R, a closed form and a plain loop over its own draws."""

import csv

import numpy as np
import pytest
from scipy import integrate, stats

from ggmcat import GgmcatError, graphical_lasso, simulate
from ggmcat.analyses.simulate import trials as simulate_trials
from ggmcat.analyses.simulate.cells import wilson
from ggmcat.analyses.simulate.draws import draw
from ggmcat.report.reproduction import reproduce_mlt
from ggmcat.thresholds.rigidity.floating_rank import algorithm_1

pytestmark = pytest.mark.usefixtures("catalogue")

CHAIN = 0.7 ** np.abs(np.subtract.outer(range(5), range(5)))


# From R's glasso and the paper's Algorithm 1, with 20,000 trials a cell.
@pytest.mark.parametrize(
    ("p", "n", "alpha", "q", "edges", "mlt"),
    [
        (3, 2, 0.01, 0.14645, 2.8495, 2.8535),
        (3, 2, 0.2, 0.76800, 1.8538, 2.1634),
        (9, 2, 0.5, 0.11050, 9.8444, 3.2049),
        (9, 3, 0.5, 0.80145, 9.3159, 3.0566),
        (9, 4, 0.1, 0.39580, 21.6528, 4.6532),
        (9, 5, 0.1, 0.88570, 22.7560, 4.8557),
    ],
)
def test_it_agrees_with_r(p, n, alpha, q, edges, mlt):
    (cell,) = simulate(p, n, alpha, 10_000).cells.dicts()
    assert cell["q"] == pytest.approx(q, abs=4 * np.sqrt(q * (1 - q) * (1 / 10_000 + 1 / 20_000)))
    assert cell["mean_edges"] == pytest.approx(edges, abs=0.02 * p)
    assert cell["mean_mlt"] == pytest.approx(mlt, abs=0.03)


def test_one_sample_has_a_closed_form():
    """The graph is empty when the product of the two largest |x_i| is at most alpha."""
    F, f = stats.halfnorm.cdf, stats.halfnorm.pdf
    for p, _, alpha, trials, successes, *_ in simulate([3, 9], 1, [0.5, 1, 1.5], 20_000).cells:
        tail = integrate.quad(lambda x, p, a: f(x) * F(a / x) ** (p - 1), alpha**0.5, 9, (p, alpha))
        q = F(alpha**0.5) ** p + p * tail[0]
        assert stats.binomtest(successes, trials, q).pvalue > 1e-4


@pytest.mark.parametrize(
    "settings",
    [
        {"p": 7, "n": 3},
        {"p": 6, "n": 4, "center": True, "scale": "scatter"},
        {"p": 5, "n": 3, "covariance": CHAIN},
        {"p": 12, "n": 4},
    ],
)
def test_the_counts_are_those_of_a_plain_loop(settings):
    result, rng = simulate(**settings, alpha=[0.1, 0.3, 0.6], trials=40), np.random.default_rng(0)
    samples = draw(result.grid, settings["p"], settings["n"], range(40))
    for cell in result.cells.dicts():
        graphs = [graphical_lasso(S, cell["alpha"]).graph for S in samples]
        mlt = np.array([algorithm_1(graph.adjacency(), rng) for graph in graphs])
        assert cell["successes"] == (mlt <= settings["n"] - settings.get("center", 0)).sum()
        assert cell["mean_mlt"] == mlt.mean()
        assert cell["mean_edges"] == np.mean([graph.size for graph in graphs])
    assert any(0 < q < 1 for q in result.cells.column("q"))


@pytest.mark.parametrize(("n", "center"), [(1, False), (3, True), (40, False)])
def test_draws_have_the_law_of_a_sample_covariance(n, center):
    grid = simulate(n=n, alpha=1, trials=1, center=center, covariance=CHAIN).grid
    ours = draw(grid, 5, n, range(5000))
    data = np.random.default_rng(1).multivariate_normal(np.zeros(5), CHAIN, (5000, n))
    data -= center * data.mean(axis=1, keepdims=True)
    plain = data.mT @ data / n
    assert np.linalg.matrix_rank(ours[0]) == min(5, n - center)
    for statistic in (lambda S: S[:, 4, 4], lambda S: S[:, 1, 3], lambda S: np.abs(S).max((1, 2))):
        assert stats.ks_2samp(statistic(ours), statistic(plain)).pvalue > 1e-3


def test_a_cell_depends_on_its_seed_and_not_on_how_the_work_is_cut(monkeypatch):
    whole = simulate("4-6", alpha="0.05:1:0.05", trials=300, workers=1).cells.dicts()
    wanted = [cell for cell in whole if (cell["p"], cell["n"]) == (6, 3)]
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PIECE", 3e-4)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PATH", 1.5e-6)
    assert simulate(6, 3, "0.05:1:0.05", 300, workers=3).cells.dicts() == wanted
    assert simulate(6, 3, 0.25, 300).cells.dicts() == wanted[4:5]
    assert simulate(6, 3, "0.05:1:0.05", 300, seed=1).cells.dicts() != wanted


def test_scikit_learn_sees_the_same_draws_and_its_failures_are_counted():
    ours, theirs = (simulate(4, 30, 0.1, 30, solver=name) for name in ("native", "sklearn"))
    assert theirs.cells.dicts() == ours.cells.dicts()
    hard = simulate(9, 2, 0.01, 10, solver="sklearn")
    (cell,) = hard.cells.dicts()
    assert cell["failures"] > 0
    assert cell["ci_high"] > wilson(cell["successes"], 10)[1]
    assert "failed" in hard.notes[0]


def test_a_cell_with_no_converged_fit_has_no_estimate():
    (cell,) = simulate(8, 2, 1e-17, 3).cells.dicts()
    assert (cell["failures"], cell["ci_low"], cell["ci_high"]) == (3, 0, 1)
    assert cell["q"] is cell["mean_edges"] is cell["mean_mlt"] is None


def test_bounds_that_straddle_n_are_undecided_and_widen_the_interval(monkeypatch):
    exact = simulate_trials.bounds_of_many
    (plain,) = simulate(11, 3, 0.5, 200).cells.dicts()

    def loose_on_odd_sizes(rows):
        is_odd = np.bitwise_count(rows).sum(axis=1) // 2 % 2
        return np.where(is_odd, [[3], [4], [0]], exact(rows))

    monkeypatch.setattr(simulate_trials, "bounds_of_many", loose_on_odd_sizes)
    result = simulate(11, 3, 0.5, 200)
    (cell,) = result.cells.dicts()
    assert cell["mlt_known"] == 200 - cell["undecided"]
    assert f"In {cell['undecided']} of 200 trials the MLT is known only" in result.notes[1]
    assert 50 < cell["undecided"] < 150
    assert cell["q"] == cell["successes"] / (200 - cell["undecided"])
    assert cell["ci_low"] < plain["ci_low"] < plain["ci_high"] < cell["ci_high"]


def test_thirty_variables():
    cells = simulate(30, [2, 30], [0.1, 0.5], 3).cells
    assert cells.column("q") == [0, 0, 1, 1]
    assert not any(cells.column("failures"))


@pytest.mark.parametrize("successes", [0, 1, 17, 50])
def test_the_interval_is_wilsons(successes):
    expected = stats.binomtest(successes, 50).proportion_ci(method="wilson")
    assert [*map(float, wilson(successes, 50))] == pytest.approx([expected.low, expected.high])


def test_centring_skips_one_sample():
    result = simulate(3, alpha=1, trials=5, center=True)
    assert result.cells.column("n") == [2, 3]
    assert "n = 1 is skipped" in result.notes[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alpha": 0}, "alpha"),
        ({"alpha": [0.1, np.nan]}, "alpha"),
        ({"alpha": []}, "from 1 to"),
        ({"trials": 0}, "trials"),
        ({"trials": 2.5}, "trials"),
        ({"p": 101}, "2 to 100"),
        ({"n": 0}, "n must"),
        ({"n": range(1, 10**12)}, "10,000"),
        ({"n": "1-9000"}, "cells"),
        ({"n": 1, "center": True}, "Centring"),
        ({"seed": -1}, "seed"),
        ({"solver": "R"}, "solver"),
        ({"scale": "sum"}, "scale"),
        ({"covariance": np.ones((3, 3))}, "not positive definite"),
        ({"covariance": CHAIN, "p": 4}, "p = 5"),
        ({"classes": True}, "stored run"),
    ],
)
def test_a_grid_that_makes_no_sense_is_refused(settings, message):
    with pytest.raises(GgmcatError, match=message):
        simulate(**settings)


def test_reproduce_writes_the_figure_and_answers_the_closing_question(tmp_path):
    paths = reproduce_mlt(tmp_path / "new", trials=20)
    cells, figure, gains, gain_figure = paths
    assert figure.read_bytes()[1:4] == gain_figure.read_bytes()[1:4] == b"PNG"
    cells, gains = (list(csv.DictReader(path.read_text().splitlines())) for path in (cells, gains))
    assert (len(cells), len(gains)) == (42 * 150, 35 * 150)
    assert {cell["failures"] for cell in cells} == {"0"}
    assert float(gains[0]["gain"]) == float(cells[150]["mean_mlt"]) - float(cells[0]["mean_mlt"])
