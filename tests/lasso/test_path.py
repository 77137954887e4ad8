"""The graphical lasso, against its optimality conditions, closed forms and scikit-learn."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import covariance as sklearn_covariance

from ggmcat import GgmcatError, graphical_lasso
from ggmcat.lasso.cliques import active_set
from ggmcat.lasso.cliques.guesses import guessed_shifts
from ggmcat.lasso.cliques.solver import segment_by_cliques
from ggmcat.lasso.columns import solver as columns
from ggmcat.lasso.columns.descent import descend
from ggmcat.lasso.path import path_segments
from ggmcat.lasso.stretches import selected_graphs

PAPER_ALPHAS = np.arange(150, 0, -1) / 100


def sample_covariance(p, n, seed, chain=0.0):
    data = np.random.default_rng([p, n, seed]).normal(size=(n, p))
    data[:, 1:] += chain * data[:, :-1]
    return data.T @ data / n


def lasso_path(S, alphas):
    names = ("precisions", "log_dets", "residuals", "converged")
    parts = [[getattr(fits, name).copy() for name in names] for fits in path_segments(S, alphas)]
    joined = map(np.concatenate, zip(*parts, strict=True))
    return SimpleNamespace(**dict(zip(names, joined, strict=True)))


def violation(S, alpha, K):
    """The error in the subgradient conditions, from K alone."""
    gradient = np.linalg.inv(K) - S
    error = np.where(K != 0, np.abs(gradient - alpha * np.sign(K)), np.abs(gradient) - alpha)
    np.fill_diagonal(error, np.abs(gradient.diagonal()))
    return (error / np.sqrt(np.outer(S.diagonal(), S.diagonal()))).max()


def test_two_variables_have_a_closed_form():
    fit = graphical_lasso([[6, 2], [2, 1]], 0.1)
    assert fit.precision == pytest.approx(np.array([[1, -1.9], [-1.9, 6]]) / 2.39, rel=1e-13)
    assert fit.covariance == pytest.approx(np.array([[6, 1.9], [1.9, 1]]), rel=1e-15)
    assert fit.graph.edges == [(0, 1)]


@pytest.mark.parametrize("p", [1, 4, 40])
def test_a_diagonal_matrix_has_no_edges(p):
    variances = np.arange(1.0, p + 1)
    fit = graphical_lasso(np.diag(variances), 1e-12)
    assert np.array_equal(fit.precision, np.diag(1 / variances))
    assert fit.graph.size == 0
    assert fit.converged


@pytest.mark.parametrize("p", [3, 6, 9, 17, 30, 45])
@pytest.mark.parametrize("n", [1, 4, 100])
def test_a_path_meets_the_optimality_conditions(p, n):
    S = sample_covariance(p, n, 0, chain=0.6)
    alphas = np.geomspace(1, 0.01, 20) * np.abs(np.triu(S, 1)).max()
    path = lasso_path(S, alphas)
    assert path.converged.all()
    assert max(map(violation, [S] * 20, alphas, path.precisions)) < 1e-8
    assert path.log_dets == pytest.approx(np.linalg.slogdet(path.precisions)[1], abs=1e-9)
    assert np.count_nonzero(path.precisions[0]) == p
    assert np.count_nonzero(path.precisions[-1]) >= 3 * p - 2


@pytest.mark.parametrize("p", [7, 35])
def test_it_agrees_with_scikit_learn(p):
    S = sample_covariance(p, 60, 1, chain=0.5)
    _, expected = sklearn_covariance.graphical_lasso(S, 0.1, tol=1e-10, enet_tol=1e-13)
    fit = graphical_lasso(S, 0.1)
    assert p < fit.graph.size < p * (p - 1) / 2
    assert np.array_equal(fit.precision != 0, expected != 0)
    assert fit.precision == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("alpha", 10.0 ** -np.arange(7))
def test_three_rows_of_eight_columns_close_the_duality_gap(alpha, seed):
    S = np.corrcoef(np.random.default_rng(seed).normal(size=(8, 3)))
    fit = graphical_lasso(S, alpha)
    K, W = fit.precision, fit.covariance
    assert fit.converged
    assert min(np.linalg.eigvalsh(K)[0], np.linalg.eigvalsh(W)[0]) > 0
    assert np.abs(W - S).max() <= alpha + 1e-15
    primal = (S * K).sum() - np.linalg.slogdet(K)[1] + 2 * alpha * np.abs(np.triu(K, 1)).sum()
    rounding = 1e-14 * np.abs(K).sum()
    assert -rounding <= primal - (np.linalg.slogdet(W)[1] + 8) < 1e-6


@pytest.mark.parametrize("p", [6, 32])
def test_an_entering_edge_does_not_depend_on_column_order(p):
    S = sample_covariance(p, 50, 2, chain=0.5)
    below, above = 0.1, 0.5
    size = graphical_lasso(S, below).graph.size
    while above - below > 1e-15:
        middle = (below + above) / 2
        if graphical_lasso(S, middle).graph.size >= size:
            below = middle
        else:
            above = middle
    order = np.random.default_rng(0).permutation(p)
    shuffle = np.ix_(order, order)
    for alpha in (below - 1e-9, below, above, above + 1e-9):
        K = graphical_lasso(S, alpha).precision
        assert np.array_equal(K, K.T)
        assert np.array_equal(graphical_lasso(S[shuffle], alpha).precision != 0, K[shuffle] != 0)


@pytest.mark.parametrize("p", [5, 33])
def test_the_first_edge_enters_exactly_below_the_largest_covariance(p):
    S = sample_covariance(p, 8, 3)
    largest = np.abs(np.triu(S, 1)).max()
    assert graphical_lasso(S, largest).graph.size == 0
    assert graphical_lasso(S, largest * (1 - 1e-14)).graph.size == 1


@pytest.mark.parametrize("p", [8, 33])
@pytest.mark.parametrize("unit", [1e-180, 1e-8, 1e8, 1e180])
def test_a_common_unit_does_not_matter(p, unit):
    S = sample_covariance(p, 5, 4)
    scaled, plain = graphical_lasso(S * unit, 0.1 * unit), graphical_lasso(S, 0.1)
    assert scaled.converged
    assert scaled.graph == plain.graph
    assert scaled.precision * unit == pytest.approx(plain.precision, abs=1e-7)


@pytest.mark.parametrize("p", [8, 33])
def test_variables_on_very_different_scales(p):
    deviations = np.geomspace(1e-3, 1e3, p)
    S = sample_covariance(p, 100, 5, chain=0.5) * np.outer(deviations, deviations)
    fit = graphical_lasso(S, 0.01)
    assert fit.converged
    assert violation(S, 0.01, fit.precision) < 1e-8


@pytest.mark.parametrize("p", [6, 33])
@pytest.mark.parametrize("correlation", [0.5, 1.0])
def test_tied_correlations_give_the_complete_graph(p, correlation):
    S = np.full((p, p), correlation) + (1 - correlation) * np.eye(p)
    fit = graphical_lasso(S, 0.2)
    assert fit.converged
    assert fit.graph.size == p * (p - 1) // 2
    assert fit.covariance == pytest.approx(S - 0.2 + 0.2 * np.eye(p))


def test_a_penalty_lost_in_rounding_is_not_called_converged():
    assert not graphical_lasso(sample_covariance(8, 2, 6), 1e-17).converged


def test_running_out_of_sweeps_is_not_called_converged(monkeypatch):
    monkeypatch.setattr(columns, "CAUTIONS", [c._replace(sweeps=6) for c in columns.CAUTIONS])
    fit = graphical_lasso(sample_covariance(40, 10, 7), 0.05)
    assert 1e-9 < fit.residual < 1
    assert np.array_equal(fit.precision, fit.precision.T)
    assert not fit.converged


@pytest.mark.parametrize(("n", "alpha"), [(20, 0.05), (5, 0.01)])
def test_five_hundred_variables_with_common_factors(n, alpha):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(n, 500)) * 1.5 + rng.normal(size=(n, 3)) @ rng.normal(size=(3, 500))
    S = np.corrcoef(data.T)
    fit = graphical_lasso(S, alpha)
    assert fit.converged
    assert violation(S, alpha, fit.precision) < 1e-8


def test_a_breakdown_starts_again_with_stricter_regressions(monkeypatch):
    def fragile(problem, estimate, caution, last, alpha, interrupted):
        if alpha < 0.1 and caution.slack > 1e-5:
            estimate.covariance[:] = np.nan
        return descend(problem, estimate, caution, last, alpha, interrupted)

    S, alphas = sample_covariance(40, 10, 0), [0.2, 0.05, 0.04]
    monkeypatch.setattr(columns, "descend", fragile)
    assert max(map(violation, [S] * 3, alphas, lasso_path(S, alphas).precisions)) < 1e-8


def test_a_data_frame_names_the_vertices():
    frame = pd.DataFrame([[2, 1], [1, 2]], columns=["a", "b"])
    assert graphical_lasso(frame, 0.5).graph.labels == ("a", "b")


@pytest.mark.parametrize(
    ("S", "alpha", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], 0.1, "not positive semidefinite"),
        ([[1, np.nan], [np.nan, 1]], 0.1, "nan in row 1, column 2"),
        ([[1, 0], [0, -1]], 0.1, "row 2, column 2"),
        ([1, 2], 0.1, "square"),
        (np.broadcast_to(1.0, (10**5, 10**5)), 0.1, "at most"),
        *((np.eye(2), alpha, "alpha") for alpha in (0, -1, np.nan, np.inf, "1", None)),
    ],
)
def test_bad_input_is_refused(S, alpha, message):
    with pytest.raises(GgmcatError, match=message):
        graphical_lasso(S, alpha)


def graphs_by_columns(S, alphas):
    for fits in columns.segments_by_columns(S, alphas, 0, None):
        assert fits.converged.all()
        yield from fits.supports() & ~np.eye(len(S), dtype=bool)


def unpacked(stretches):
    rows = np.repeat(stretches.rows, stretches.stop - stretches.start, axis=0)
    return rows[:, :, None] >> np.arange(rows.shape[1]) & 1


@pytest.mark.parametrize("n", [1, 2, 5, 9])
def test_the_two_methods_select_the_same_graphs(n):
    samples = np.array([sample_covariance(9, n, seed) for seed in range(15)])
    expected = [graph for S in samples for graph in graphs_by_columns(S, PAPER_ALPHAS)]
    assert np.array_equal(unpacked(selected_graphs(samples, PAPER_ALPHAS)), expected)


def test_a_path_too_dense_for_cliques_goes_on_by_columns():
    S, alphas = sample_covariance(30, 10, 0), PAPER_ALPHAS[9::10].copy()
    found = unpacked(selected_graphs(S[None], alphas))
    assert np.array_equal(found, list(graphs_by_columns(S, alphas)))


def test_the_method_by_cliques_needs_no_help_on_the_grid_of_the_paper(monkeypatch):
    monkeypatch.delattr("ggmcat.lasso.stretches.path_segments")
    for n in range(1, 10):
        data = np.random.default_rng(n).normal(size=(300, 9, n))
        stretches = selected_graphs(data @ data.mT / n, PAPER_ALPHAS)
        assert (stretches.stop - stretches.start).sum() == 300 * 150


def test_the_checks_of_a_fit_borrow_no_buffer_that_is_sized_for_added_edges():
    S = 0.6 ** np.abs(np.subtract.outer(range(30), range(30)))
    buffers = [active_set.workspace()[name] for name in ("step", "slope", "hessian")]
    for buffer in buffers:
        buffer[:] = 7.0
    fits = segment_by_cliques(S, np.linspace(0.59, 0.5, 30))  # chains, which need no added edge
    assert fits.supports().sum(axis=(1, 2)).tolist() == [30 + 2 * 29] * 30
    assert all((buffer == 7.0).all() for buffer in buffers)


@pytest.mark.parametrize("n", [1, 2, 4, 20])
def test_a_simulation_counts_only_fits_whose_residual_is_small(n):
    records, alphas, unproved = active_set.workspace(), np.geomspace(1, 1e-9, 40), 0
    for seed in range(10):
        S = sample_covariance(8, n, seed)
        for alpha in alphas:
            for residual in segment_by_cliques(S, np.array([alpha])).residuals:
                assert residual <= records["residual_bound"][0] + 1e-15
                unproved += records["residual_bound"][0] > 1e-9
    assert unproved or n == 20
    found = selected_graphs(S[None], alphas[-1:] * 1e-8)
    assert len(found.rows) == lasso_path(S, alphas[-1:] * 1e-8).converged.sum()


@pytest.mark.parametrize(("p", "n"), [(2, 1), (5, 2), (9, 1), (9, 4), (9, 30), (16, 6)])
@pytest.mark.parametrize("alphas", [[0.02], [0.3], [3.0, 0.5, 0.1]])
def test_a_short_path_from_a_guess_selects_the_same_graphs(p, n, alphas):
    samples, alphas = np.array([sample_covariance(p, n, k) for k in range(11)]), np.array(alphas)
    found = selected_graphs(samples, alphas)
    expected = [graph for S in samples for graph in graphs_by_columns(S, alphas)]
    graphs = [sorted(np.array(each, bool).tolist()) for each in (unpacked(found), expected)]
    assert graphs[0] == graphs[1]


def test_a_guess_has_nearly_all_of_the_edges_right():
    samples = np.array([sample_covariance(9, 6, seed) for seed in range(50)])
    edges = unpacked(selected_graphs(samples, np.array([0.2])))
    assert 0.3 < edges.mean() < 0.7
    assert ((np.abs(guessed_shifts(samples, 0.2)) == 1) == edges).mean() > 0.98
