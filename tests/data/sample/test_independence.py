import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from bench_studies import stopped
from ggmcat import GgmcatError, GraphicalLassoMLE, fit, plan, posterior
from studies import random_model, study

pytestmark = pytest.mark.usefixtures("catalogue")

MODEL = random_model(np.random.default_rng(0), 6)


def table_with(kind, rows=120):
    return study(np.random.default_rng(1), kind, rows, MODEL).table


@pytest.mark.parametrize(
    ("kind", "flag"), [("sites", "--within site"), ("visits", "--within id"), ("walks", "--time")]
)
def test_each_command_that_a_stop_offers_gives_an_answer(run, tmp_path, kind, flag):
    table = table_with(kind).assign(number=range(1, 121))
    table.to_csv(path := tmp_path / "my table.csv", index=False)
    outcome = run("fit", path, "--gamma", 0.4)
    commands = [c for c in re.findall(r": ggmcat (.*)", outcome.stderr) if "COLUMN" not in c]
    assert outcome.exit_code == 1 and commands[0].endswith(f"--gamma 0.4 {flag}")
    for command in commands:
        assert run(*shlex.split(command), "--format", "json").json()["variables"] == [*"012345"]


@pytest.mark.parametrize(
    "typed", [["fit", "--workers", 1, "--graph", "C6"], ["posterior", "--top", 3], ["plan"]]
)
def test_the_comparison_that_a_stop_offers_reads_the_same_table(run, tmp_path, typed):
    table_with("sites+covariate").assign(x=1).to_csv(path := tmp_path / "a b.csv", index=False)
    reading = ["--exclude", "x", "--adjust", "age", "--na", "1=99", "--skip-rows", "3,4"]
    outcome = run(*typed, path, *reading, "--correlation", "nonparanormal")
    [command] = re.findall(r": ggmcat (compare .*)", outcome.stderr)
    found = run(*shlex.split(command), "--format", "json").json()
    assert (found["rows"], found["variables"], found["held_fixed"]) == (118, [*"012345"], ["age"])
    assert found["settings"]["correlation"] == "nonparanormal"


@pytest.mark.parametrize(("distance", "stops"), [(12, False), (20, True)])
def test_a_stray_row_stops_the_search_that_it_would_decide(distance, stops):
    clean = table_with("", 300)
    table = pd.concat([clean, pd.DataFrame([[distance] * 6], columns=clean.columns)])
    if stops:
        with pytest.raises(GgmcatError, match=r"Row 301 lies so far(.|\n)*skip_rows=\[301\]"):
            fit(table)
    assert fit(table, as_is=stops).tail_factor > 2
    assert fit(table, skip_rows=[301]).graph6 == fit(clean).graph6


@pytest.mark.parametrize("slope", [0, 3])
def test_a_trend_that_all_variables_share_stops_until_its_dates_are_held_fixed(slope):
    rng, days = np.random.default_rng(2), np.arange(200)
    table = pd.DataFrame(rng.normal(size=(200, 6)) + slope * days[:, None] / 200).rename(
        columns=str
    )
    table["date"] = (np.datetime64("2024-01-01") + days).astype(str)
    if slope:
        with pytest.raises(GgmcatError, match=r"drift with 'date'(.|\n)*adjust=\['date'\]"):
            fit(table)
        assert len(fit(table, exclude="date").edges) > 5
    assert not fit(table, adjust=["date"] if slope else None).edges


@pytest.mark.parametrize("analysis", [fit, posterior, plan, lambda table: fit(table, graph="C6")])
@pytest.mark.parametrize("kind", ["sites", "series"])
def test_every_default_stops(analysis, kind):
    with pytest.raises(GgmcatError, match=r"within=\['site'\]|time=True"):
        analysis(table_with(kind))


def test_the_lasso_gives_a_note_and_the_estimator_a_warning():
    assert any("within=['site']" in n for n in fit(table_with("sites"), select="ebic").notes)
    with pytest.warns(UserWarning, match="like the one before"):
        GraphicalLassoMLE().fit(table_with("walks"))


def test_groups_with_numbers_for_codes_stop_too():
    table = table_with("sites")
    with pytest.raises(GgmcatError, match="5 groups by 'site'"):
        fit(table.assign(site=table.site.map(ord)))


def test_codes_of_groups_stop_where_a_straight_line_does_not_hold_them_fixed():
    table, region = table_with("plain"), np.arange(120) % 3
    assert fit(table.add(3 * region, axis=0).assign(region=region), adjust="region").rows == 120
    with pytest.raises(GgmcatError, match=r"within=\['region'\]"):
        fit(table.add(3 * (region == 1), axis=0).assign(region=region), adjust="region")


@pytest.mark.parametrize(("walks", "stops"), [(2, False), (4, True)])
def test_a_few_series_among_other_columns(walks, stops):
    values = np.random.default_rng(0).normal(size=(300, 10))
    values[:, :walks] = values[:, :walks].cumsum(axis=0)
    assert stops == any("before it" in note for note in fit(values, alpha=0.3).notes)


def test_a_series_within_groups_stops_until_its_past_is_held_fixed():
    with pytest.raises(GgmcatError, match="time=True"):
        fit(table_with("series").assign(half=["a"] * 60 + ["b"] * 60), within="half")


def test_the_irises_stop_only_with_their_species():
    iris = load_iris(as_frame=True)
    assert fit(iris.data).rows == 150 and fit(load_wine(as_frame=True).data).rows == 178
    with pytest.raises(GgmcatError, match="3 groups by 'species'"):
        fit(iris.data.assign(species=iris.target_names[iris.target]))


@pytest.mark.parametrize(("shift", "stops"), [(0.3, False), (1.5, True)])
def test_groups_that_differ_stop_only_if_they_move_the_answer(shift, stops):
    table = table_with("plain", 1000)
    table.loc[::2, ["0", "1"]] += shift
    table["arm"] = ["a", "b"] * 500
    assert stops == any("2 groups" in note for note in fit(table, alpha=0.3).notes)


@pytest.mark.parametrize(("memory", "stops"), [(0.25, False), (0.5, True)])
def test_rows_stop_only_if_they_plainly_follow_each_other(memory, stops):
    values = table_with("plain", 1000).to_numpy(copy=True)
    for row in range(1, 1000):
        values[row] += memory * values[row - 1]
    assert stops == any("before it" in note for note in fit(values, alpha=0.3).notes)


def test_well_behaved_tables_pass():
    assert stopped(100) <= 1
    three = table_with("plain")[["0", "1", "2"]]
    assert fit(three.iloc[np.argsort(three.sum(axis=1))]).rows == 120
