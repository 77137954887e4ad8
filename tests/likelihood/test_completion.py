import numpy as np
import pytest

from ggmcat import GgmcatError, Graph
from ggmcat.likelihood import completion
from ggmcat.likelihood.completion import pd_completion
from ggmcat.likelihood.sweeps import sweep


def known_answer(order, density, seed, smallest=0.05):
    """A covariance whose inverse has a random support, and another start with the same edges."""
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((order, order)) < density, 1) * rng.normal(size=(order, order))
    precision = upper + upper.T
    precision += (smallest - np.linalg.eigvalsh(precision)[0]) * np.eye(order)
    answer = np.linalg.inv(precision)
    noise = rng.normal(size=(order, order))
    noise = (noise + noise.T) * (precision == 0)
    noise *= 0.9 * np.linalg.eigvalsh(answer)[0] / max(np.linalg.norm(noise, 2), 1)
    return answer + noise, Graph.from_adjacency(precision != 0), answer


@pytest.mark.parametrize("order", [1, 4, 7, 20, 45])
@pytest.mark.parametrize("density", [0, 0.2, 0.6, 0.9, 1])
def test_recovers_a_covariance_from_its_edges(order, density):
    start, graph, answer = known_answer(order, density, seed=order)
    np.testing.assert_allclose(pd_completion(start, graph), answer, atol=1e-10)


def test_recovers_it_by_sweeps_alone_or_says_that_it_cannot(monkeypatch):
    monkeypatch.setattr(completion, "CHEAP_UNKNOWNS", 10)
    monkeypatch.setattr(completion, "_MAX_UNKNOWNS", 10)
    start, graph, answer = known_answer(40, 0.5, seed=0)
    np.testing.assert_allclose(pd_completion(start, graph), answer, atol=1e-8)
    monkeypatch.setattr(completion, "_MAX_SWEEPS", 1)
    with pytest.raises(GgmcatError, match="did not converge"):
        pd_completion(start, graph)


@pytest.mark.parametrize("order", [7, 30])
def test_strong_correlation_and_wild_units(order):
    start, graph, answer = known_answer(order, 0.4, seed=1, smallest=1e-5)
    units = np.outer(*2 * [np.geomspace(1e-40, 1e40, order)])
    completed = pd_completion(start * units, graph) / units
    np.testing.assert_allclose(completed, answer, atol=1e-11 * answer.max())


def test_refuses_a_singular_matrix_or_the_wrong_graph():
    with pytest.raises(GgmcatError, match="not positive definite"):
        pd_completion(np.ones((2, 2)), Graph(2, 0))
    with pytest.raises(GgmcatError, match="3 vertices"):
        pd_completion(np.eye(2), Graph(3, 0))


def test_sweeps_that_overshoot_reach_the_completion_sooner():
    start = np.corrcoef(np.random.default_rng(0).normal(size=(40, 10))) + 1e-3 * np.eye(40)
    graph, errors = Graph.from_adjacency(np.abs(start) > 0.3), []
    answer = pd_completion(start, graph)
    for overshoot in 1.0, 1.7:
        matrix = start.copy()
        sweep(matrix, graph.adjacency(), np.tile(np.arange(40), 100), overshoot, np.zeros(40))
        errors.append(np.abs(matrix - answer).max())
    assert errors[1] < errors[0] / 3
