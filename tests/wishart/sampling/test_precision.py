"""The moments of the draws are derivatives of log C, which shares no code with the samplers."""

import numpy as np
import pandas as pd
import pytest

import wishart_oracles as oracles
from ggmcat import GgmcatError, log_constant, sample_precision
from ggmcat.graphs.convert import as_graph
from ggmcat.runtime.progress import watching
from ggmcat.wishart.sampling import precision


def assert_mean(values, expected):
    assert abs(values.mean() - expected) < 4 * values.std() / np.sqrt(len(values))


def assert_moments(draws, graph, delta, scale, rng):
    """log det K/2 goes with δ in the exponent, and −tr(KA)/2 with a change of D along A."""
    root = np.linalg.cholesky(scale)
    directions = [root @ (a + a.T) @ root.T for a in rng.normal(size=(3, *scale.shape))]
    for by_delta, by_scale in [(1, 0 * scale), *((0, direction) for direction in directions)]:
        low, middle, high = (
            log_constant(graph, delta + h * by_delta, scale + h * by_scale).log_constant
            for h in (-0.003, 0, 0.003)
        )
        values = (by_delta * np.linalg.slogdet(draws)[1] - (draws * by_scale).sum(axis=(1, 2))) / 2
        mean = (high - low) / 0.006
        assert_mean(values, mean)
        assert_mean((values - mean) ** 2, (high - 2 * middle + low) / 0.003**2)
        assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.04


@pytest.mark.parametrize("name", ["K1", "K4", "gem", "C4", "house", "domino", "a-b-c-d-a,e-f,g"])
@pytest.mark.parametrize("delta", [1.5, 30])
def test_exact_draws(name, delta, monkeypatch):
    monkeypatch.delattr(precision, "GibbsChains")
    graph, rng = as_graph(name), np.random.default_rng(0)
    scale = oracles.random_scale(graph.order, rng)
    draws = sample_precision(graph, delta, scale, 20_000)
    assert_moments(draws, graph, delta, scale, rng)
    assert np.array_equal(draws, draws.mT)
    assert ((draws != 0) == (graph.adjacency() | np.eye(graph.order, dtype=bool))).all()


@pytest.mark.parametrize(("name", "correlation"), [("C4", 0), ("domino", 0.5), ("C5", 0.95)])
def test_gibbs_draws(name, correlation, monkeypatch):
    monkeypatch.setattr(precision, "is_affordable", lambda *_: False)
    graph = as_graph(name)
    scale = correlation + (1 - correlation) * np.eye(graph.order)
    draws = sample_precision(graph, 3, scale, 10_000)
    assert_moments(draws, graph, 3, scale, np.random.default_rng(1))


def test_a_graph_too_far_from_chordal_for_rejection():
    # Scaling D shows that tr(KD) is χ² on (δ · vertices + 2 · edges) degrees of freedom.
    graph, scale = as_graph("K12,12"), oracles.random_scale(24, np.random.default_rng(2))
    draws = sample_precision(graph, 3, scale, 500)
    assert_mean((draws * scale).sum(axis=(1, 2)), 3 * 24 + 2 * 144)
    assert np.linalg.eigvalsh(draws).min() > 0


def test_the_seed_decides_the_draws():
    first, again, other = (sample_precision("C5", 3, seed=seed) for seed in (1, 1, 2))
    assert first.shape == (1, 5, 5)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_rows_follow_the_names_of_the_scale():
    scale = pd.DataFrame(np.diag([1, 1e6, 1]), columns=["a", "b", "c"])
    (draw,) = sample_precision("b-c-a", 3, scale)
    assert draw[0, 1] == 0 != draw[0, 2]
    assert draw[1, 1] < 1e-3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 0}, "`size` must be"),
        ({"size": 10**9}, "`size` must be"),
        ({"delta": -1}, "positive"),
        ({"scale": np.eye(3)}, "3 × 3"),
        ({"graph": "K12,12", "delta": 0.01}, "larger δ"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(GgmcatError, match=cause):
        sample_precision(**{"graph": "C4", "delta": 3} | options)


@pytest.mark.parametrize("graph", ["P5", "C4", "K4"])
def test_draws_at_a_tiny_delta_are_positive_definite(graph):
    draws = sample_precision(graph, 0.04, size=2000)
    least = np.linalg.eigvalsh(draws)[:, 0]
    assert least.min() > 0 and np.mean(least < 1e-10) > 0.2


def test_the_trial_draws_report_their_progress():
    stages = set()
    with watching(lambda stage, done, total: stages.add(stage)):
        sample_precision("K12,12", 3)
    assert stages >= {"Trial draws at lag 1", "Drawing"}
