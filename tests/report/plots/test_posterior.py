from dataclasses import replace

import numpy as np
import pytest

from drawn_networks import drawn_edges, drawn_key
from ggmcat import posterior
from ggmcat.report.plots.canvas import BLUE, RED


@pytest.mark.parametrize(("order", "least"), [(4, 0), (14, 0.25)])
def test_an_edge_shows_its_probability_its_strength_and_its_sign(
    catalogue, figures, tmp_path, order, least
):
    values = np.random.default_rng(0).normal(size=(60, order))
    values[:, 3] += 2 * values[:, 0]
    values[:, 2] -= 0.6 * values[:, 1]
    result = posterior(values, error=0.1, edge_prior=0.5)
    result.plot(tmp_path / "posterior.png")
    network, heat_map, *_ = figures[0].axes
    drawn = drawn_edges(network)
    edges = {(edge.a, edge.b): edge for edge in result.edges if edge.probability >= least}
    chances = {pair: edge.probability for pair, edge in edges.items()}
    assert min(chances.values()) < 0.7 and max(chances.values()) > 0.99
    assert {pair: line.opacity for pair, line in drawn.items()} == pytest.approx(chances)
    strongest_last = sorted(edges, key=lambda pair: abs(edges[pair].partial_correlation))
    assert sorted(drawn, key=lambda pair: drawn[pair].width) == strongest_last
    names = result.variables
    positive, negative = drawn[names[0], names[3]], drawn[names[1], names[2]]
    assert (positive.colour, positive.is_dashed) == (BLUE, False)
    assert (negative.colour, negative.is_dashed) == (RED, True)
    shown = heat_map.images[0].get_array()
    np.testing.assert_array_equal(shown.compressed(), result.matrix[~np.eye(order, dtype=bool)])
    assert not figures[0].get_suptitle()


def test_a_plot_of_chains_that_disagree_says_so(catalogue, figures, tmp_path):
    values = np.random.default_rng(1).normal(size=(5000, 8))
    values[:, 1:3] += values[:, :1]
    result = posterior(values, edge_prior=0.001)
    result.columns.partial_correlation[0] = np.nan
    disputed = replace(result.chains, disputed=(result.variables[:2],))
    replace(result, converged=False, chains=disputed).plot(tmp_path / "a.png")
    assert figures[0].get_suptitle().startswith("NOT CONVERGED")
    network, heat_map = figures[0].axes
    assert list(drawn_edges(network)) == [result.variables[:3:2]]
    assert heat_map.lines[0].get_xydata().tolist() == [[1, 2], [2, 1]]


def test_groups_colour_the_variables_and_the_key_gives_the_widths(catalogue, figures, tmp_path):
    values = np.random.default_rng(2).normal(size=(80, 3))
    values[:, 1] += values[:, 0]
    result = posterior(values)
    result.plot(tmp_path / "a.png", groups=["x", "x", "y"], network_only=True)
    (network,) = figures[0].axes
    first, second, third = map(tuple, network.collections[1].get_facecolors())
    assert first == second != third
    key = drawn_key(figures[0])
    strongest = key[f"{result.edges[0].partial_correlation:+.2g}"]
    drawn = drawn_edges(network)[result.variables[:2]]
    assert strongest.get_linewidth() == pytest.approx(drawn.width, rel=0.02)
    assert {"x", "y"} <= key.keys()
