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


def test_existence_is_dashed_beside_q_and_a_truth_adds_panels(catalogue, figures, tmp_path):
    result = simulate(truth="C6", strength=0.3, n=2, alpha=[0.2, 0.6], trials=100, existence=True)
    result.plot(tmp_path / "q.png")
    cells, (chances, *others) = result.to_frame(), figures[0].axes
    assert (cells.q < cells.q_exists).any()
    assert [line.get_linestyle() for line in chances.lines] == ["-", "--"]
    band = set(chances.collections[1].get_paths()[0].vertices[:, 1])
    assert band == {*cells.q_exists_ci_low, *cells.q_exists_ci_high}
    lines = [*chances.lines, *(line for axes in others for line in axes.lines)]
    names = ["q", "q_exists", "recall", "false_discovery_rate", "exact"]
    for line, name in zip(lines, names, strict=True):
        np.testing.assert_array_equal(line.get_xydata(), cells[["alpha", name]])


def test_without_penalties_the_curves_run_along_n(catalogue, figures, tmp_path):
    result = simulate(graph="C4", trials=100)
    result.plot(tmp_path / "q.png")
    (axes,) = figures[0].axes
    for line, name in zip(axes.lines, ["q", "q_exists"], strict=True):
        np.testing.assert_array_equal(line.get_xydata(), result.to_frame()[["n", name]])
