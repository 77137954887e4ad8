import numpy as np
from matplotlib.colors import to_hex

from ggmcat import fit
from ggmcat.report.plots.canvas import BLUE, RED

# The partial correlations are 0.5 for a–b, −0.3 for b–c and 0.15 for c–d.
PRECISION = np.array([[1, -0.5, 0, 0], [-0.5, 1, 0.3, 0], [0, 0.3, 1, -0.15], [0, 0, -0.15, 1]])


def test_colour_shows_the_sign_and_width_the_strength(catalogue, figures, tmp_path):
    result = fit(np.linalg.inv(PRECISION), covariance=True, samples=500, graph="P4")
    result.plot(tmp_path / "fit.png")
    (edges,) = figures[0].axes[0].collections
    assert [to_hex(colour) for colour in edges.get_colors()] == [BLUE, RED, BLUE]
    assert np.all(np.diff(edges.get_linewidths()) < 0)


def test_the_panels_show_the_path(catalogue, figures, tmp_path):
    result = fit(np.linalg.inv(PRECISION), covariance=True, samples=500, select="ebic")
    result.plot(tmp_path / "fit.png")
    panels = {axes.get_ylabel(): axes.lines for axes in figures[0].axes}
    for name, field in ("EBIC", "score"), ("Edges", "edges"), ("MLT", "mlt"):
        curve, *_, chosen = panels[name]
        assert curve.get_xydata().tolist() == [[p.alpha, getattr(p, field)] for p in result.path]
        assert set(chosen.get_xdata()) == {result.alpha}
