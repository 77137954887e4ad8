import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data
from ggmcat.data.sample.preparation import prepare_sample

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
    "subtotals above their rows": pd.concat([TOTAL, with_subtotals("Total {}", step=-1)]),
    "in another language": pd.concat([SITES, summary(SITES, "Yhteensä")]),
}
LABELLED = {
    "rounded": pd.concat([SITES, TOTAL.round()]),
    "with its size": pd.concat([SITES, summary(SITES, "Overall (n = 24)", "mean")]),
    "a sum beside a rate": pd.concat([SITES, TOTAL.assign(b=41.7)]),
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


@pytest.mark.parametrize("form", [form for form in EXACT if "subtotals" not in form])
def test_exact_totals_need_no_label(form):
    table = read_data(EXACT[form].to_numpy(), columns=["V3"])
    assert table.values[:, 0].tolist() == CLEAN.c.tolist()
    assert sum(len(item.which) for item in table.left_out) == len(EXACT[form]) - len(CLEAN)


def test_a_long_column_of_names_with_a_total():
    frame = pd.DataFrame(np.random.default_rng(3).random((12_000, 2)), columns=["a", "b"])
    frame.iloc[-1] = frame[:-1].mean()
    frame.insert(0, "site", pd.array([f"s{k}" for k in range(11_999)] + ["Total"], "string"))
    table = read_data(frame)
    assert (table.names, len(table.values)) == (("a", "b"), 11_999)


@pytest.mark.parametrize("label", [None, "SD"])
def test_a_summary_of_only_the_last_columns(label):
    wide = pd.DataFrame(np.random.default_rng(4).normal(50, 9, (30, 60))).add_prefix("x")
    last = wide.iloc[:, -5:].agg("std" if label else "sum").to_frame(label or 30).T
    frame = pd.concat([wide, last])
    assert len(read_data(frame, columns="x0,x59").values) == 30


@pytest.mark.parametrize(("terms", "rows"), [(4, 5), (5, 5)])
def test_the_sum_of_very_few_rows_may_be_by_design(terms, rows):
    assert len(read_data(pd.concat([CLEAN[:terms], summary(CLEAN[:terms], 9)])).values) == rows


@pytest.mark.parametrize("label", ["Total", "average", "Sum", "Min", "Max", "N", "Overall"])
@pytest.mark.parametrize("place", [0, 11, 23])
def test_no_row_goes_on_its_name_alone(label, place):
    for table in (CLEAN, LIKERT[:24]):
        named = table.assign(name=np.where(np.arange(24) == place, label, SITES.index))
        assert len(read_data(named).values) == 24


def test_a_lone_answer_is_no_mean_though_a_lone_fraction_is():
    table = pd.DataFrame({"a": [1, 5, 3, 2, 4] * 3, "b": [2.0, 1, 4] * 5}).rename("s{}".format)
    for cells, rows in ([3, np.nan], 16), ([np.nan, 2.33], 15):
        frame = pd.concat([table, pd.DataFrame([cells], ["average"], table.columns)])
        assert len(read_data(frame).values) == rows


def test_someone_called_max_stays_above_a_real_summary():
    people = SITES.rename(index={"s23": "Max"})
    assert len(read_data(pd.concat([people, people.agg(["mean", "std"])])).values) == 24


def test_a_total_that_does_not_add_up_is_noted_or_in_doubt():
    def with_total(times):
        return pd.concat([SITES, times * summary(SITES, "Total", "max")])

    assert "Kept row 25" in read_data(with_total(1.4)).notes[0]
    with pytest.raises(GgmcatError, match=r"'Total', but no summary.*skip_rows='25'"):
        read_data(with_total(1.6))


def test_one_or_two_rows_below_a_summary_are_in_doubt():
    extras = SITES.agg(["skew", "kurt", "prod"]).clip(-3, 3)
    with pytest.raises(GgmcatError, match="skip_rows='26,27'"):
        read_data(pd.concat([SITES, summary(SITES, "Mean", "mean"), extras[:2]]))
    assert len(read_data(pd.concat([SITES, TOTAL, SITES[:3] + 1])).values) == 27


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
        (TOTAL.round(-1), "total.*skip_rows='25'"),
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


def test_the_advice_on_a_code_spares_the_columns_that_measure_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 6, (200, 3)), columns=[*"abc"])
    frame = frame.mask(np.arange(600).reshape(200, 3) % 20 == 0, 9)
    frame["sleep"] = rng.integers(4, 12, 200)
    with pytest.raises(GgmcatError, match="na='a,b,c=9'"):
        read_data(frame)
    assert np.isnan(read_data(frame, na="a,b,c=9").values).sum(axis=0).tolist() == [10, 10, 10, 0]


def test_an_extreme_row_is_kept_and_named_unless_ranks_are_used():
    returns = np.random.default_rng(1).normal(0, 0.01, (500, 4))
    returns[0] = 0  # the first day has no return
    returns[122, 1] = 0.06  # which makes under a tenth of the variance
    assert prepare_sample(returns).notes == ()
    returns[122, 1:3] = -0.69  # two shares split
    sample = prepare_sample(returns)
    assert sample.rows == 500 and "row 123 makes 9" in sample.notes[0]
    assert prepare_sample(returns, correlation="spearman").notes == ()


def test_one_message_gets_past_every_constant_column():
    flat = [f"How often were you bothered by the same trouble, number {k}" for k in range(29)]
    with pytest.raises(GgmcatError) as refusal:
        prepare_sample(CLEAN.assign(**dict.fromkeys(flat, 1.5)), covariance=False)
    assert f"exclude={flat!r}" in str(refusal.value)


def test_blank_rows_are_no_missing_cells():
    frame = CLEAN.reindex(range(27)).assign(site="x")
    assert prepare_sample(frame, missing="error").rows == 24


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
        *((name, np.arange(24) // 2 + 10, False) for name in ("subject", "user_id", "PatientID")),
        *((name, np.arange(24) % 11, True) for name in ("patient", "PartyID")),
        *((name, REPEATED, True) for name in ("NO", "PID", "case", "X")),
        *((name, DISTINCT, True) for name in ("lipid", "ACID", "weight")),
        ("index", DISTINCT / 7, True),
        ("anything", np.arange(1, 25), False),
        ("id", DISTINCT, False),
    ],
)
def test_identifiers(name, numbers, is_variable):
    frame = CLEAN.assign(**{name: numbers})[[name, *"abc"]]
    assert (name in read_data(frame).names) == is_variable
    assert read_data(frame, columns=[name, "a"]).names == (name, "a")
    assert name in read_data(frame, as_is=True).names


def test_an_identifier_that_repeats_unevenly_is_in_doubt():
    with pytest.raises(GgmcatError, match=r"exclude=\['id'\].*as_is=True"):
        read_data(CLEAN.assign(id=np.arange(24) % 21))
    for labels in (np.arange(24) % 22, np.arange(24).clip(0, 11)):
        assert read_data(CLEAN.assign(id=labels)).names == tuple("abc")


@pytest.mark.parametrize(("rows", "is_variable"), [(5, True), (6, False)])
def test_a_short_count_may_be_chance(rows, is_variable):
    assert ("n" in read_data(CLEAN[:rows].assign(n=range(1, rows + 1))).names) == is_variable


def test_coordinates_are_variables_and_a_rising_column_gets_a_note():
    assert read_data(pd.DataFrame({"X": DISTINCT, "Y": DISTINCT[::-1]})).names == ("X", "Y")
    table = read_data(CLEAN.assign(year=range(1990, 2014))[["year", "a"]])
    assert table.names == ("year", "a") and "exclude=['year']" in table.notes[0]
