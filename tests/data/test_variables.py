import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(RNG.normal([5, 40, 300], [1, 6, 50], (24, 3)).round(2), columns=list("abc"))
SITES = CLEAN.set_axis([f"s{k}" for k in range(24)])
GROUPS = [SITES[:8], SITES[8:11], SITES[11:]]


def summary(rows, label, how="sum"):
    return rows.agg(how).round(2).to_frame(label).T


def with_subtotals(label, how="sum", step=1):
    parts = [[rows, summary(rows, label.format(k), how)][::step] for k, rows in enumerate(GROUPS)]
    return pd.concat([part for pair in parts for part in pair])


TOTAL = summary(SITES, "Total")
EXACT = {
    "last": pd.concat([SITES, TOTAL]),
    "first": pd.concat([TOTAL, SITES]),
    "in the middle": pd.concat([SITES[:9], TOTAL, SITES[9:]]),
    "with a blank cell": pd.concat([SITES, TOTAL.assign(b=np.nan)]),
    "subtotals": with_subtotals("Subtotal"),
    "subtotals and a total": pd.concat([with_subtotals("Group {} Total"), TOTAL]),
    "subtotals above their rows": pd.concat([TOTAL, with_subtotals("Region {}", step=-1)]),
    "in another language": pd.concat([SITES, summary(SITES, "Yhteensä")]),
}
LABELLED = {
    "rounded": pd.concat([SITES, TOTAL.round()]),
    "weighted": pd.concat([SITES, 1.1 * summary(SITES, "Overall (n = 24)", "mean")]),
    "only an SD": pd.concat([SITES, summary(SITES, "SD", "std")]),
    "only a count": pd.concat([SITES, summary(SITES, "N", "count")]),
    "all sites": pd.concat([SITES, summary(SITES, "All sites", "mean").round(1)]),
    "group means": with_subtotals("Mean {}", "mean"),
    "statistics first": pd.concat([SITES.agg(["mean", "std", "min"]), SITES]),
}


def saved(tmp_path, frame, **options):
    frame.to_csv(tmp_path / "t.csv", **options)
    return tmp_path / "t.csv"


@pytest.mark.parametrize("form", EXACT | LABELLED)
def test_labelled_summaries_are_set_aside_whichever_columns_are_used(tmp_path, form):
    frame = (EXACT | LABELLED)[form]
    for data in (frame, saved(tmp_path, frame)):
        assert read_data(data).values.tolist() == CLEAN.to_numpy().tolist()
        assert read_data(data, columns=["b"]).values[:, 0].tolist() == CLEAN.b.tolist()
        assert len(read_data(data, as_is=True).values) == len(frame)


@pytest.mark.parametrize("form", EXACT)
def test_exact_totals_need_no_label(form):
    table = read_data(EXACT[form].to_numpy(), columns=["V3"])
    assert table.values[:, 0].tolist() == CLEAN.c.tolist()
    assert sum(len(item.which) for item in table.left_out) == len(EXACT[form]) - len(CLEAN)


def test_a_long_column_of_names_with_a_total():
    frame = pd.DataFrame(np.random.default_rng(3).random((12_000, 2)), columns=["a", "b"])
    frame.insert(0, "site", pd.array([f"s{k}" for k in range(11_999)] + ["Total"], "string"))
    table = read_data(frame)
    assert (table.names, len(table.values)) == (("a", "b"), 11_999)


@pytest.mark.parametrize("label", [None, "SD"])
def test_a_summary_of_only_the_last_columns(label):
    wide = pd.DataFrame(np.random.default_rng(4).normal(50, 9, (30, 60))).add_prefix("x")
    last = wide.iloc[:, -5:].agg("std" if label else "sum").to_frame(label or 30).T
    frame = pd.concat([wide, last])
    assert len(read_data(frame, columns="x0,x59").values) == 30


@pytest.mark.parametrize("step", [1, -1])
def test_subtotals_of_long_groups_need_no_label(step):
    rows = np.random.default_rng(5).normal(50, 9, (9000, 3)).round(2)
    parts = [part for group in np.split(rows, [2500, 7000]) for part in (group, group.sum(axis=0))]
    assert np.array_equal(read_data(np.vstack(parts)[::step]).values, rows[::step])


def test_a_total_over_a_missing_cell():
    holed = CLEAN.mask(np.eye(24, 3) > 0)
    assert len(read_data(pd.concat([holed, summary(holed, 24)])).values) == 24


def test_a_counter_is_known_beside_a_total(tmp_path):
    frame = pd.concat([CLEAN.set_axis(range(1, 25)), summary(CLEAN, "Σ")])
    assert read_data(saved(tmp_path, frame, index_label="plot")).names == tuple("abc")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (TOTAL.round(), "total.*skip_rows='25'"),
        (summary(CLEAN, 0, "mean"), "mean.*skip_rows='25'"),
        (TOTAL.round(-1), "total.*skip_rows='25'"),
        (summary(CLEAN, 0, "mean").round(1), "mean.*skip_rows='25'"),
        (CLEAN.agg(["sum", "std"]), "total.*skip_rows='25,26'"),
        (CLEAN.agg(["count", "sum"]), "total.*skip_rows='25,26'"),
        (CLEAN.agg(["mean", "std"]), "mean.*skip_rows='25,26'"),
    ],
)
def test_an_unlabelled_likeness_is_refused(rows, message):
    frame = pd.concat([CLEAN, rows], ignore_index=True)
    with pytest.raises(GgmcatError, match=message):
        read_data(frame)
    assert len(read_data(frame, skip_rows=range(25, len(frame) + 1)).values) == 24


@pytest.mark.parametrize("labels", [["Total"], ["Total Recall"], ["total", "partial"] * 6])
def test_a_label_alone_makes_no_total_inside_the_table(labels):
    column = ["x", *labels, *["y"] * (23 - len(labels))]
    assert len(read_data(CLEAN.assign(kind=column)).values) == 24


LIKERT = pd.DataFrame(RNG.integers(1, 6, (40, 3)), columns=list("abc"))


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        *((CLEAN, code) for code in (-99, -9, -1, 999, 9999, 99.9, -200, -999.25, 32767)),
        *((LIKERT, code) for code in (8, 9, 99, -9, -2, 66, 77)),
        (CLEAN * [1e4, 1, 1], -9),
    ],
)
def test_a_code_is_refused_and_then_read_as_missing(frame, code):
    is_coded = (frame.index % 6 == 2)[:, None] & (frame.columns == "a")
    coded = frame.mask(is_coded, code)
    with pytest.raises(GgmcatError, match=f"'a'.*row 3.*na='{code}'"):
        read_data(coded)
    assert (np.isnan(read_data(coded, na=code).values) == is_coded).all()
    assert read_data(coded, columns="b,c").names == ("b", "c")
    assert read_data(coded, as_is=True).values[2, 0] == code


@pytest.mark.parametrize(("top", "code"), [(7, 9), (5, -1), (6, 8)])
def test_one_unused_step_parts_a_code_from_ratings(top, code):
    rng = np.random.default_rng(top)
    ratings = rng.integers(1, top + 1, (150, 6))
    with pytest.raises(GgmcatError, match=f"na='{code}'"):
        read_data(np.where(rng.random(ratings.shape) < 0.03, code, ratings))


@pytest.mark.parametrize(
    "column",
    [
        np.repeat([-2, -1, 1, 2], [20, 10, 40, 50]),  # a scale with no middle
        np.repeat([1, 2, 3, 4, 5, 6, 8], [60, 20, 12, 8, 7, 7, 6]),  # "8 or more"
        np.repeat([0, 0.1, 1, 10, 100], 24),  # doses
        np.append(np.arange(119) % 11, 88),  # a skewed count
    ],
)
def test_measurements_with_a_gap_are_no_codes(column):
    table = np.column_stack([column, np.random.default_rng(0).normal(size=120)])
    assert read_data(table).values.shape == (120, 2)


def test_a_count_that_thins_out_may_end_in_two_nines():
    counts = np.random.default_rng(0).poisson(2, (60, 5)).clip(0, 5)
    counts[:8, 0] = [0, 1, 2, 3, 4, 5, 9, 9]
    assert read_data(counts).values.shape == (60, 5)


def test_several_codes_are_named_together():
    with pytest.raises(GgmcatError, match="98 and 99"):
        read_data(LIKERT.mask(np.eye(40, 3) > 0, 99).mask(np.eye(40, 3, -5) > 0, 98))


def test_an_extreme_row_is_kept_and_named():
    returns = np.random.default_rng(1).normal(0, 0.01, (500, 4))
    returns[0] = 0  # the first day has no return
    assert read_data(returns).notes == ()
    returns[122, 1:3] = -0.69  # two shares split
    table = read_data(returns)
    assert len(table.values) == 500
    assert "row 123 makes 9" in table.notes[0]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
def test_real_tables_pass_whole(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert read_data(frame).values.shape == frame.shape


def test_skewed_coarse_and_correlated_tables_pass_whole():
    rng = np.random.default_rng(2)
    for _ in range(150):
        rows, columns = rng.choice([6, 12, 50, 200]), rng.choice([2, 4, 12])
        z = 0.95 * rng.normal(size=(rows, 1)) + 0.3 * rng.normal(size=(rows, columns))
        kinds = np.exp(2 * z + 4).round(), (z + 7).round(1), (z + 3).round().clip(1, 5), 1 * (z > 0)
        for values in kinds:
            assert read_data(values, covariance=False).values.shape == z.shape


DISTINCT, REPEATED = RNG.permutation(900)[:24] + 100, np.arange(24) // 3 + 10


@pytest.mark.parametrize(
    ("name", "numbers", "is_variable"),
    [
        *((name, DISTINCT, False) for name in ("X", "caseid", "PID", "Participant", "SEQN", "No")),
        *((name, DISTINCT, False) for name in ("Lfd. Nr.", "№", "编号", "USUBJID", "eid")),
        *((name, REPEATED, False) for name in ("subject", "user_id", "PatientID")),
        *((name, REPEATED, True) for name in ("NO", "PID", "case", "X")),
        *((name, DISTINCT, True) for name in ("lipid", "ACID", "weight")),
        ("index", DISTINCT / 7, True),
        ("anything", np.arange(1, 25), False),
    ],
)
def test_identifiers(name, numbers, is_variable):
    frame = CLEAN.assign(**{name: numbers})[[name, *"abc"]]
    assert (name in read_data(frame).names) == is_variable
    assert read_data(frame, columns=[name, "a"]).names == (name, "a")


def test_coordinates_are_variables_and_a_rising_column_gets_a_note():
    assert read_data(pd.DataFrame({"X": DISTINCT, "Y": DISTINCT[::-1]})).names == ("X", "Y")
    table = read_data(CLEAN.assign(year=range(1990, 2014))[["year", "a"]])
    assert table.names == ("year", "a") and "exclude=['year']" in table.notes[0]
