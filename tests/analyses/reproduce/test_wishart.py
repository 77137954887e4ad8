import math

import pandas as pd
import pytest

from ggmcat.report.reproduction import reproduce_wishart


def test_the_figures_and_the_table_are_the_papers(tmp_path, figures):
    paths = reproduce_wishart(tmp_path / "new")
    assert sorted(paths) == sorted((tmp_path / "new").iterdir())
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in paths[1::2])
    ratios, estimates, table, errors, shifts, odds = map(pd.read_csv, paths[::2])

    assert ratios.delta.tolist() == list(range(1, 11))
    assert ratios.exact[0] == pytest.approx(4 / math.pi**2)  # equations 4 and 5 at δ = 1
    assert ratios.approximate[0] == pytest.approx(0.5)
    assert table.exact.round(4).tolist() == [83.6851, 111.3223, 112.7664]
    assert table.conjectured.round(4).tolist() == [83.6836, 111.3175, 112.7618]
    runs = estimates.groupby("graph").log_constant
    assert runs.nunique().tolist() == [200] * 3
    assert runs.mean().tolist()[1:] == pytest.approx(table.exact[1:], abs=0.01)
    assert (errors.corrected.abs() < errors.roverato.abs() / 5).all()

    # Equation 1 turns a prior of 0.2 on 30 variables into 0.218, in a sampler that shares no code
    # with ggmcat. That is a factor of 1.115 in the odds, at a mean degree of 6.
    assert odds.equation_1[5:].mean() == pytest.approx(1.115, abs=0.03)
    assert odds.equation_1[0] == pytest.approx(1)  # it is exact on a forest
    assert (abs(odds.roverato - 1) < 0.02).all()
    assert (shifts.roverato < shifts.equation_1).all()

    (shift_axes,), (odds_axes,) = (figure.axes for figure in figures[-2:])
    labels = {"equation_1": "equation 1", "roverato": "Roverato's formula"}
    for index, (column, label) in enumerate(labels.items()):
        line, (points, _, (bars,)) = shift_axes.lines[index], odds_axes.containers[index]
        assert line.get_label() == odds_axes.containers[index].get_label() == label
        assert line.get_xydata() == pytest.approx(shifts[["rows", column]].to_numpy())
        assert points.get_xydata() == pytest.approx(odds[["mean_degree", column]].to_numpy())
        tops = [top for _, (_, top) in bars.get_segments()]
        assert tops == pytest.approx(odds[column] + odds[f"{column}_error"])
