"""Each move alone must keep the law that it samples, however poor its proposals are."""

import numpy as np
import pytest
from scipy.special import softmax

from ggmcat import posterior
from ggmcat.wishart.sampling.blocks import Blocks
from ggmcat.wishart.sampling.graph_chain import GraphChain, PosteriorLaw
from ggmcat.wishart.sampling.imputation import Incomplete, impute


@pytest.mark.usefixtures("catalogue")
def test_shifts_give_each_graph_its_exact_probability():
    rows, sweeps, covariance = 8, 20_000, 0.8 + 0.2 * np.eye(4)
    options = {"samples": rows, "standardize": False, "beta_binomial": (1, 2), "top": 64}
    exact = posterior(covariance, covariance=True, **options)
    odds = (1 + np.arange(6)) / (2 + np.arange(6)[::-1])
    law = PosteriorLaw(3.0, rows + 2.0, np.eye(4) + (rows - 1) * covariance, odds)
    # Each sweep ends with so many shifts that they decide the draw. One block leaves out a vertex.
    members, groups = np.array([[0, 1, 2, 3], [3, 1, 0, 0]]), np.array([[1, 3, 4, 7], [1, 3, 4, 0]])
    sizes = np.array([4, 3])
    blocks = Blocks(
        members, sizes, groups, sizes, 6.0, covariance + 0.2 * np.eye(4), -0.7, law.shape
    )
    draws = GraphChain(law, 1, np.random.default_rng(0)).advance(law, 4 * sweeps, 1, blocks)[2]
    seen, pairs = draws.toarray() != 0, np.triu_indices(4, 1)
    counts = [(seen == each.graph.adjacency()[pairs]).all(axis=1).sum() for each in exact.graphs]
    expected = sweeps * np.array([each.probability for each in exact.graphs])
    assert expected.min() > 5
    assert np.sum((counts - expected) ** 2 / expected) < 110  # χ² on 63 degrees of freedom


def test_an_exchange_of_edges_favours_neither_of_two_near_copies():
    covariance = 30 * np.array([[1, 0.7, 0.7], [0.7, 1, 0.99], [0.7, 0.99, 1]])
    law, sizes = (
        PosteriorLaw(3.0, 32.0, np.eye(3) + 29 * covariance, np.full(3, 0.4)),
        np.array([3]),
    )
    members, groups = np.array([[0, 1, 2]]), np.array([[1, 3]])
    blocks = Blocks(members, sizes, groups, sizes - 1, 6.0, 1.5 * covariance, -1.0, law.shape)
    draws = GraphChain(law, 1, np.random.default_rng(0)).advance(law, 3 * 4000, 1, blocks)[2]
    first, second, _ = (draws.toarray() != 0).mean(axis=0)
    assert first > 0.4 and first == pytest.approx(second, abs=0.08)


@pytest.mark.parametrize("ends", [(-np.inf, np.inf), (-0.5, 3), (0.4, np.inf)])
def test_a_cell_has_its_law_given_the_rest_with_groups_and_a_covariate_integrated_out(ends):
    rng, groups, precision = np.random.default_rng(0), np.arange(6) % 2, np.eye(2) + 0.8
    table, bounds = rng.normal(size=(6, 2)), np.full((6, 2, 2), np.nan)
    table[0, 1], bounds[0, 1] = 1, ends
    basis = np.linalg.qr(np.column_stack([np.eye(2)[groups], np.arange(6)])).Q
    cells = np.linspace(*np.clip(ends, -10, 10), 4001)
    tables = np.tile(table, (len(cells), 1, 1))
    tables[:, 0, 1] = cells
    residuals = tables - basis @ basis.T @ tables
    weights = softmax(-np.sum(residuals @ precision * residuals, axis=(1, 2)) / 2)

    incomplete, drawn = Incomplete.of(table, bounds, groups, basis[:, 2:], 1.0), []
    filling, scale = incomplete.filled(np.ones(1))
    for _ in range(5000):
        impute(incomplete, precision, filling, scale, rng)
        drawn.append(filling.cells[0])
    assert np.mean(drawn) == pytest.approx(weights @ cells, abs=0.05)
    assert np.var(drawn) == pytest.approx(np.cov(cells, aweights=weights, ddof=0), rel=0.12)
