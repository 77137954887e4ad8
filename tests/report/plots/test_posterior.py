import numpy as np
import pytest

from ggmcat import posterior


def test_each_edge_is_as_dark_as_it_is_probable(catalogue, figures, tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 4))
    values[:, 3] += 2 * values[:, 0]
    result = posterior(values)
    result.plot(tmp_path / "posterior.png")
    network, heat_map, *_ = figures[0].axes
    vertex_at = {text.get_position(): vertex for vertex, text in enumerate(network.texts)}
    (edges,) = network.collections
    drawn = [result.matrix[*(vertex_at[*end] for end in ends)] for ends in edges.get_segments()]
    assert len(drawn) == 6 and min(drawn) < 0.3 and max(drawn) > 0.99
    assert edges.get_colors()[:, 3] == pytest.approx(drawn)
    assert np.argsort(edges.get_linewidths()).tolist() == np.argsort(drawn).tolist()
    shown = heat_map.images[0].get_array()
    np.testing.assert_array_equal(shown.compressed(), result.matrix[~np.eye(4, dtype=bool)])
