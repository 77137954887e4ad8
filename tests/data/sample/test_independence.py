import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from bench_studies import stopped
from ggmcat import GgmcatError, GraphicalLassoMLE, fit, plan, posterior
from ggmcat.data.sample.design import times_in
from studies import false_edges, random_model, study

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


@pytest.mark.parametrize(
    ("rows", "distance", "is_skewed", "stops"),
    [
        (100, 12, False, False),
        (100, 18, False, True),
        (900, 18, False, False),
        (100, 90, True, False),
    ],
)
def test_one_slipped_cell_stops_if_it_swamps_a_tame_column(rows, distance, is_skewed, stops):
    table = table_with("", rows)
    if is_skewed:
        table["2"] = np.exp(table["2"])
    table.loc[6, "2"] = distance
    if stops:
        with pytest.raises(GgmcatError, match=r"Row 7 lies so far(.|\n)*skip_rows=\[7\]"):
            fit(table)
    assert "row 7 makes" in " ".join(fit(table, as_is=stops).notes)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("kind", ["skew", "skew+gaps"])
def test_skewed_columns_stop_the_search_that_they_would_fill_with_false_edges(kind, sign):
    rng = np.random.default_rng(0)
    model = random_model(rng, 60)
    table = sign * study(rng, kind, 100, model).table
    with pytest.raises(GgmcatError, match=r"so skewed(.|\n)*correlation='nonparanormal'"):
        fit(table)
    kept, ranked = fit(table, as_is=True), fit(table, correlation="nonparanormal")
    assert false_edges(kept, model) > 0.3 * len(kept.edges)
    assert false_edges(ranked, model) < 0.15 * len(ranked.edges)
    assert any("Very skewed" in note for note in fit(table, alpha=0.5).notes)


@pytest.mark.parametrize(
    ("spread", "columns", "rows"), [(0.5, 6, 300), (1, 2, 300), (0.75, 6, 3000)]
)
def test_skew_passes_if_it_is_mild_or_in_few_columns_or_the_rows_are_many(spread, columns, rows):
    table = table_with("", rows)
    table.iloc[:, :columns] = np.exp(spread * table.iloc[:, :columns])
    assert false_edges(fit(table), MODEL) <= 1


def test_moderate_skew_stops_a_small_table():
    with pytest.raises(GgmcatError, match="so skewed"):
        fit(np.exp(0.75 * np.random.default_rng(0).normal(size=(100, 30))))


def test_rare_answers_stop_only_under_pearsons_correlation():
    answers = 1.0 * (table_with("", 150) > 1.4)
    with pytest.raises(GgmcatError, match=r"so skewed(.|\n)*correlation='polychoric'"):
        fit(answers)
    assert false_edges(fit(answers, correlation="polychoric"), MODEL) == 0


def test_a_handful_of_rows_are_not_called_skewed():
    for table in np.random.default_rng(0).normal(size=(40, 6, 2)):
        assert fit(table).rows == 6


@pytest.mark.parametrize(("kind", "row"), [("t5", [40] * 6), ("", [20] + [10] * 5)])
def test_a_far_row_is_a_heavy_tail_if_others_are_like_it_or_it_is_far_in_one_column(kind, row):
    table = table_with(kind, 300)
    table.loc[300] = row
    assert fit(table).tail_factor > 2


def test_a_few_rows_of_many_variables_have_no_stray_row():
    assert fit(np.random.default_rng(0).normal(size=(5, 1000))).rows == 5


def test_a_transposed_file_is_not_advised_to_skip_a_row(run, tmp_path):
    table = table_with("", 50).rename(index="s{}".format, columns="v{}".format)
    table.loc["s6", "v2"] = 40
    table.loc["Total"] = table.sum()
    table.T.to_csv(path := tmp_path / "wide.csv")
    stopped_run, kept = (
        run("fit", path, "--transpose"),
        run("fit", path, "--transpose", "--alpha", 1),
    )
    assert "Column 8 lies so far" in stopped_run.stderr and "column 8 makes" in kept.stderr
    assert "--skip-rows" not in stopped_run.stderr + kept.stderr


@pytest.mark.parametrize("kind", ["plain", "gaps", "ratings"])
@pytest.mark.parametrize(
    ("rows", "copies", "stops"), [(99, 8, False), (99, 30, True), (600, 20, False)]
)
def test_copies_of_many_rows_stop(kind, rows, copies, stops):
    rng = np.random.default_rng(3)
    table = study(rng, kind, rows, random_model(rng, 14)).table
    table = pd.concat([table, table[:copies]])
    if stops:
        with pytest.raises(GgmcatError, match=r"30 rows repeat an earlier one .* from row 100 on"):
            fit(table)
    assert fit(table, as_is=stops).effective_samples == rows - 1


@pytest.mark.parametrize(("items", "loading"), [(4, 0.0), (9, 1.0), (20, 3.0)])
def test_people_who_give_the_same_answers_are_no_copies(items, loading):
    rng = np.random.default_rng(4)
    latent = loading * rng.normal(size=(3000, 1)) + rng.normal(size=(3000, items))
    answers = (latent / latent.std()).round().clip(0, 3)
    assert fit(answers).effective_samples < 2500


def test_people_who_agree_because_the_items_do_are_no_copies():
    rng = np.random.default_rng(4)
    latent = 3 * rng.normal(size=(1000, 1)) + rng.normal(size=(1000, 12))
    assert fit((latent / latent.std()).round()).effective_samples < 900


def test_people_who_tick_the_same_box_for_every_item_are_no_copies():
    rng = np.random.default_rng(3)
    table = study(rng, "ratings", 300, random_model(rng, 14)).table
    table.iloc[::10] = 3
    assert fit(table).effective_samples == 270


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "count"])
@pytest.mark.parametrize("slope", [0, 3])
def test_a_trend_that_all_variables_share_stops_until_its_dates_are_held_fixed(slope, form):
    rng, days = np.random.default_rng(2), np.arange(200)
    table = pd.DataFrame(rng.normal(size=(200, 6)) + slope * days[:, None] / 200).rename(
        columns=str
    )
    table["day"] = days if form == "count" else pd.date_range("2024", periods=200).strftime(form)
    if slope:
        with pytest.raises(GgmcatError, match=r"drift with 'day'(.|\n)*adjust=\['day'\]"):
            fit(table)
        assert len(fit(table, exclude="day").edges) > 5
    assert not fit(table, adjust=["day"] if slope else None).edges


def test_dates_whose_day_may_be_the_month_are_not_guessed():
    dates = pd.date_range("2020", periods=24, freq="MS").strftime("%d/%m/%Y")
    assert times_in(dates.to_numpy(object)) is None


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
