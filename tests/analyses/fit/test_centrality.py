import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from ggmcat import Graph, fit
from ggmcat.report import fit as words
from ggmcat.report.plots.fit import plot_centrality
from studies import random_model, study

pytestmark = pytest.mark.usefixtures("catalogue")

PLANTS = pd.read_csv("examples/plants.csv")


def test_the_measures_are_weighted_degrees_and_explained_variances():
    result = fit(PLANTS, graph="sunlight-water-root_mass-nitrogen,root_mass-height")
    network = result.to_networkx()
    for node in result.nodes:
        assert node.strength == pytest.approx(network.degree(node.name, "weight"))
        assert node.expected_influence == pytest.approx(network.degree(node.name, "refitted"))
    explained = LinearRegression().fit(PLANTS[["water"]], PLANTS.sunlight)
    assert result.nodes[0].predictability == pytest.approx(
        explained.score(PLANTS[["water"]], PLANTS.sunlight)
    )
    assert result.nodes[0].strength_low is None and nx.is_forest(network)


def test_the_intervals_of_strength_hold_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(20):
        table, _, partials = study(rng, "plain", 300, random_model(rng, 8))
        nodes, strengths = fit(table, bootstrap=100, workers=1).nodes, np.abs(partials).sum(axis=0)
        covered += [
            n.strength_low <= s <= n.strength_high for n, s in zip(nodes, strengths, strict=True)
        ]
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize(("graph", "verdict"), [("K1,5", "is stable"), ("C6", "is not stable")])
def test_only_an_order_that_is_real_is_called_stable(graph, verdict):
    table = study(np.random.default_rng(0), "plain", 400, 0.3 * Graph(graph).adjacency()).table
    assert verdict in words.centrality(fit(table, bootstrap=100))[-1]


def test_the_plots_draw_the_centralities_and_the_doubts(figures, tmp_path):
    result = fit(PLANTS[:50], bootstrap=100)
    plot_centrality(result, tmp_path / "central.svg")
    nodes, axes = sorted(result.nodes, key=lambda node: -node.strength), figures[0].axes[0]
    assert [text.get_text() for text in axes.get_yticklabels()] == [node.name for node in nodes]
    assert axes.lines[-1].get_xdata().tolist() == [node.strength for node in nodes]
    ends = [segment[:, 0].tolist() for segment in axes.collections[0].get_segments()]
    assert ends == [[node.strength_low, node.strength_high] for node in nodes]

    result.plot(tmp_path / "network.svg", network_only=True)
    edges = result.to_frame()
    marked = (edges.doubtful | (edges.frequency < 0.7)).sum()
    assert 0 < marked == len(figures[1].axes[0].lines[-1].get_xdata()) < len(edges)
