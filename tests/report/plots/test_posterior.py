import numpy as np
import pytest

from drawn_networks import drawn_edges
from ggmcat import posterior


def test_each_edge_is_as_dark_as_it_is_probable(catalogue, figures, tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 4))
    values[:, 3] += 2 * values[:, 0]
    result = posterior(values)
    result.plot(tmp_path / "posterior.png")
    network, heat_map, *_ = figures[0].axes
    drawn = drawn_edges(network)
    probabilities = {(edge.a, edge.b): edge.probability for edge in result.edges}
    assert min(probabilities.values()) < 0.3 and max(probabilities.values()) > 0.99
    assert {pair: edge.opacity for pair, edge in drawn.items()} == pytest.approx(probabilities)
    assert sorted(drawn, key=lambda pair: drawn[pair].width) == sorted(drawn, key=probabilities.get)
    shown = heat_map.images[0].get_array()
    np.testing.assert_array_equal(shown.compressed(), result.matrix[~np.eye(4, dtype=bool)])
