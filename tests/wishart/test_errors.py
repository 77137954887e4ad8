"""Each method's `error` holds at least 95 times in 100, against an independent method."""

import networkx as nx
import numpy as np
import pytest

import wishart_oracles as oracles
from ggmcat import log_constant
from ggmcat.graphs.convert import as_graph
from ggmcat.graphs.decomposition import is_chordal
from ggmcat.wishart import pd_completion
from ggmcat.wishart.graph_sum import LAPLACE_ERROR
from ggmcat.wishart.integration import fourier
from ggmcat.wishart.integration.annealing import Annealing
from ggmcat.wishart.integration.coordinates import Density
from ggmcat.wishart.integration.cover import chordal_cover, connected_cover
from ggmcat.wishart.integration.integrand import Integrand
from ggmcat.wishart.integration.points import trapezoid

CASES = 100


def assert_honest(misses, errors):
    """The errors hold, and are not so wide that they could not fail."""
    misses, errors = np.abs(misses), np.array(errors)
    assert np.mean(misses <= errors) >= 0.95
    assert np.max(misses / errors) > 0.02


def random_forest(order, rng):
    forest = nx.random_labeled_tree(order, seed=int(rng.integers(1 << 30)))
    forest.remove_edges_from([edge for edge in forest.edges if rng.random() < 0.6])
    return forest


def graphs_with_fill(order, fills, rng):
    while True:
        graph = as_graph(nx.gnp_random_graph(order, 0.55, seed=int(rng.integers(1 << 30))))
        if len(chordal_cover(graph).fill) in fills:
            yield graph


def test_the_fourier_integral_against_the_exact_formula_for_joins():
    rng, misses, errors, is_grid = np.random.default_rng(0), [], [], set()
    for seed in range(CASES):
        sides = [random_forest(int(order), rng) for order in rng.integers(3, 5, 2)]
        delta = 10 ** rng.uniform(0.3, 3)
        graph = as_graph(oracles.join(*sides))
        if not is_chordal(graph):
            integrand = Integrand(chordal_cover(graph), delta, np.eye(graph.order)[None])
            (value,), (error,) = fourier.integrate(integrand, 1e-4, seed)
            misses.append(value - oracles.log_join(*sides, delta))
            errors.append(error)
            is_grid.add(integrand.dimension <= fourier.MAX_GRID_DIMENSION)
    assert is_grid == {True, False}
    assert_honest(misses, errors)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-6])
def test_grids_against_a_direct_integral(tolerance):
    rng, misses, errors = np.random.default_rng(1), [], []
    for name in ["C4", "C5", "K2,3", "W5"] * 5:
        graph, delta = as_graph(name), 10 ** rng.uniform(0.5, 2)
        scale = oracles.random_scale(graph.order, rng, 100)
        integrand = Integrand(chordal_cover(graph), delta, scale[None])
        (value,), (error,) = fourier.integrate(integrand, tolerance, 0)
        misses.append(value - oracles.log_integral(graph.to_networkx(), delta, scale))
        errors.append(error)
    assert (np.abs(misses) <= errors).all()
    assert max(errors) <= tolerance


@pytest.mark.parametrize("delta", [0.001, 0.1, 0.5])
@pytest.mark.parametrize("ridge", [1e-6, 3e-8])
def test_the_error_covers_the_heavy_tails_of_a_nearly_singular_scale(delta, ridge):
    angles = np.cumsum([0, 0.5, 0.9, 0.7])  # the last edge's angle is the sum of the others'
    scale = np.cos(angles[:, None] - angles) + ridge * np.eye(4)
    logs = np.arange(-40, 12, 0.02)  # of the Fourier variable, on the chord 0–2
    shifted = np.tile(scale + 0j, (len(logs), 1, 1))
    shifted[:, [0, 2], [2, 0]] += 1j * np.exp(logs)[:, None]
    cover = nx.Graph([*nx.cycle_graph(4).edges, (0, 2)])
    exact = np.exp(oracles.log_chordal(cover, delta, shifted) + logs).real.sum() * 0.02 / np.pi
    result = log_constant("C4", delta, scale)
    assert abs(result.log_constant - np.log(exact)) <= result.error < 1e-5


def test_lattices_against_a_fine_grid():
    rng, misses, errors = np.random.default_rng(2), [], []
    for seed, graph in zip(range(CASES), graphs_with_fill(8, [4], rng), strict=False):
        delta, scale = (10.0, 30.0, 500.0)[seed % 3], oracles.random_scale(8, rng, 1000)
        integrand = Integrand(chordal_cover(graph), delta, scale[None])
        points, weights = trapezoid(4, delta, 7)
        (value,), (error,) = fourier.integrate(integrand, 1e-3, seed)
        misses.append(
            value - integrand.log_factor[0] - np.log(integrand.values(points, [0])[0] @ weights)
        )
        errors.append(error)
    assert_honest(misses, errors)


def test_annealing_against_quadrature():
    rng, misses, errors = np.random.default_rng(3), [], []
    for seed, graph in zip(range(40), graphs_with_fill(7, [2, 3], rng), strict=False):
        delta, scale = 10 ** rng.uniform(-0.3, 3), oracles.random_scale(7, rng, 1000)
        annealing = Annealing(chordal_cover(graph), delta, pd_completion(scale, graph), seed, 1e9)
        result = annealing.improve(0, 0)
        misses.append(result.log_constant - log_constant(graph, delta, scale).log_constant)
        errors.append(result.error)
    assert_honest(misses, errors)


@pytest.mark.parametrize("work", [0, 1e10], ids=["in blocks", "whole"])
def test_annealing_far_from_chordal_against_the_exact_formula_for_joins(work):
    sides = nx.path_graph(7), nx.empty_graph(7)
    cover = chordal_cover(as_graph(oracles.join(*sides)))
    results = [Annealing(cover, 3, np.eye(14), seed, work).improve(0.05, 1e10) for seed in range(5)]
    misses = [result.log_constant - oracles.log_join(*sides, 3) for result in results]
    assert_honest(misses, [result.error for result in results])
    assert max(result.error for result in results) <= 0.05


def test_the_gradient_that_annealing_follows_is_that_of_its_energy():
    rng, graph = np.random.default_rng(5), as_graph("petersen")
    density = Density(chordal_cover(graph), 2, pd_completion(oracles.random_scale(10, rng), graph))
    z, direction = rng.normal(0, 0.5, (2, density.dimension, density.chains))
    energies = []
    for step in 1e-6, -1e-6:
        density.gradient(z + step * direction)
        energies.append(density.energy())
    slopes = (density.gradient(z) * direction).sum(axis=0)
    assert (energies[0] - energies[1]) / 2e-6 == pytest.approx(slopes, rel=1e-5, abs=1e-5)


def test_laplaces_score_is_within_what_the_posterior_assumes():
    rng = np.random.default_rng(4)
    for name in ["C4", "C7", "K3,4", "W7", "moser", "prism"]:
        graph = as_graph(name)
        scales = np.array([oracles.random_scale(graph.order, rng, 10**k) for k in range(5)])
        integrand = Integrand(chordal_cover(graph), 0.01, scales)
        misses = fourier.laplace(integrand) - fourier.integrate(integrand, 1e-2, 0)[0]
        assert 0.01 < np.abs(misses).max() < LAPLACE_ERROR


def test_a_cover_is_chordal_and_small():
    for graph in (as_graph(g) for g in nx.graph_atlas_g() if 1 <= len(g) <= 6):
        fill = chordal_cover(graph).fill
        cover = graph.to_networkx()
        cover.add_edges_from(fill)
        assert nx.is_chordal(cover)
        assert cover.size() == graph.size + len(fill)
        assert len(fill) <= (0 if is_chordal(graph) else 3)


@pytest.mark.parametrize(
    "graph", [nx.grid_2d_graph(6, 7), nx.random_regular_graph(3, 60, 0), nx.wheel_graph(9)]
)
def test_in_a_connected_cover_each_vertex_has_an_edge_to_a_later_one(graph):
    graph = as_graph(graph)
    cover = connected_cover(graph)
    assert nx.is_chordal(nx.Graph([*graph.edges, *cover.fill]))
    assert len(cover.steps) == graph.order
    assert all(later & graph.rows[vertex] for vertex, later in cover.steps[:-1])
