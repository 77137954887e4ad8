import numpy as np

from ggmcat import simulate


def test_figure_1_draws_q_and_its_interval(catalogue, figures, tmp_path):
    result = simulate(p=[4, 5], n=[2, 3], alpha=[0.05, 0.4, 1.5], trials=40, workers=1)
    result.plot(tmp_path / "q.png")
    cells = result.to_frame()
    assert cells.q.min() < 0.3 and cells.q.max() > 0.9
    for axes, (p, panel) in zip(figures[0].axes, cells.groupby("p"), strict=True):
        assert axes.get_title() == f"p = {p}"
        curves = zip(axes.lines, axes.collections, panel.groupby("n"), strict=True)
        for line, band, (n, curve) in curves:
            assert line.get_label() == str(n)
            np.testing.assert_array_equal(line.get_xydata(), curve[["alpha", "q"]])
            assert set(band.get_paths()[0].vertices[:, 1]) == {*curve.ci_low, *curve.ci_high}
