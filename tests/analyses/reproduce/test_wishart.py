import math

import pandas as pd
import pytest

from ggmcat.report.reproduction import reproduce_wishart


def test_the_figures_and_the_table_are_the_papers(tmp_path):
    paths = reproduce_wishart(tmp_path / "new")
    assert sorted(paths) == sorted((tmp_path / "new").iterdir())
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in paths[1::2])
    ratios, estimates, table, errors = map(pd.read_csv, paths[::2])

    assert ratios.delta.tolist() == list(range(1, 11))
    assert ratios.exact[0] == pytest.approx(4 / math.pi**2)  # equations 4 and 5 at δ = 1
    assert ratios.approximate[0] == pytest.approx(0.5)
    assert table.exact.round(4).tolist() == [83.6851, 111.3223, 112.7664]
    assert table.conjectured.round(4).tolist() == [83.6836, 111.3175, 112.7618]
    runs = estimates.groupby("graph").log_constant
    assert runs.nunique().tolist() == [200] * 3
    assert runs.mean().tolist()[1:] == pytest.approx(table.exact[1:], abs=0.01)
    assert (errors.corrected.abs() < errors.roverato.abs() / 5).all()
