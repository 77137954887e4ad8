"""Each threshold in reading a table has a case on each side of it."""

import numpy as np
import pandas as pd
import pytest

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data
from ggmcat.io.tables.cells import find_separator

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=200).round(3)
TABLE = pd.DataFrame(RNG.normal([5, 40, 300], [1, 6, 50], (24, 3)).round(2), columns=[*"abc"])
R = pd.DataFrame(RNG.normal(size=(50, 4)) @ RNG.normal(size=(4, 4)), columns=[*"abcd"]).corr()


def refusal(data, **options):
    """The message, or "" if the data are read."""
    try:
        read_data(data, **options)
    except GgmcatError as error:
        return str(error)
    return ""


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "t.csv").write_text(text)
        return tmp_path / "t.csv"

    return saved


def spread(low, high, count=100):
    return np.linspace(low, high, count).round(1).tolist()


@pytest.mark.parametrize(
    ("code", "measurement"),
    [
        pytest.param([*range(91, 97)] * 9 + [99] * 3, [*range(94, 98)] * 9 + [99] * 9, id="steps"),
        pytest.param([*spread(0, 60), 99, 99], [*spread(0, 70), 99, 99], id="half a range"),
        pytest.param([*spread(0, 16), 99], [*spread(0, 17), 99], id="one copy"),
        pytest.param([*spread(0, 10), 111, 111], [*spread(0, 10), 109, 109], id="any number"),
        pytest.param([*spread(0, 50), -101, -101], [*spread(0, 50), -95, -95], id="negative"),
        pytest.param([*spread(0, 1), 9.9], [*spread(0, 1), 9], id="small"),
        pytest.param([*spread(1, 50), -9], [*spread(1, 50), -8], id="small and negative"),
        pytest.param([*spread(0, 1, 9), 99], [*spread(0, 1, 8), 99], id="rows"),
        pytest.param([10, 20, 30, 40] * 5 + [-9], [10, 20, 40] * 5 + [-9], id="wrong sign"),
        pytest.param([1, 2, 3, 4] * 5 + [500] * 2, [1, 2, 3] * 5 + [500] * 2, id="other values"),
        pytest.param([1, 2, 3, 4] * 5 + [500] * 19, [1, 2, 3, 4] * 5 + [500] * 20, id="share"),
        pytest.param([*range(1, 8)] * 20 + [9] * 9, [*range(1, 8)] * 20 + [9] * 10, id="rarer"),
        pytest.param([*range(1, 6)] * 9 + [9] * 2, [*range(1, 6)] * 5 + [9] * 2, id="chance"),
    ],
)
def test_a_code_and_a_measurement(code, measurement):
    def message(column):
        return refusal(np.column_stack([column, NOISE[: len(column)]]))

    assert "may be a code" in message(code)
    assert not message(measurement)


def test_the_advice_covers_a_column_on_the_same_scale_where_the_code_is_common():
    columns = {"a": [*range(1, 8)] * 20 + [9] * 5, "b": [*range(1, 8)] * 15 + [9] * 40}
    assert "na='9'" in refusal(pd.DataFrame(columns))


def header_of(saved, top, body):
    path = saved(pd.DataFrame(body, columns=top).to_csv(index=False))
    if "names or data" in refusal(path, as_is=True):
        return "doubt"
    return "names" if len(read_data(path, as_is=True).values) == len(body) else "data"


def test_how_long_a_rise_of_fractions_is_in_doubt(saved):
    body, top = RNG.uniform(0, 9, (40, 7)).round(2), np.arange(7) + 1.5
    assert header_of(saved, top, body) == "doubt"
    assert header_of(saved, top[:6], body[:, :6]) == "data"


@pytest.mark.parametrize(("rising", "reading"), [(4, "doubt"), (5, "data")])
def test_a_rise_is_no_sign_where_half_of_the_rows_rise(saved, rising, reading):
    body = [[1, 2, 4, 5]] * rising + [[5, 4, 2, 1]] * (30 - rising)
    assert header_of(saved, [1, 2, 3, 5], body) == reading


@pytest.mark.parametrize(
    ("rows", "far", "near"), [(100, 12.6, 12.4), (10, 20.5, 19.5), (100, -2.6, -2.4)]
)
def test_how_far_from_its_column_a_name_must_be(saved, rows, far, near):
    body = np.column_stack([spread(0, 10, rows), spread(10, 0, rows)])
    assert header_of(saved, [far + 0.01, far], body) == "names"
    assert header_of(saved, [near + 0.01, near], body) == "data"


def test_rising_numbers_are_names_if_half_are_far(saved):
    body = RNG.integers(1, 6, (60, 5))
    assert header_of(saved, [2, 3, 10, 14], body[:, :4]) == "names"
    assert header_of(saved, [1, 2, 3, 10, 14], body) == "doubt"
    assert header_of(saved, [2, 10, 14], body[:, :3]) == "names"
    assert header_of(saved, [2, 10], [[5, 1], [4, 2], [1, 5]] * 20) == "doubt"


def test_one_or_two_numbers_say_little(saved):
    assert header_of(saved, [50], RNG.integers(1, 6, (60, 1))) == "data"
    assert header_of(saved, [0, 1], RNG.integers(0, 6, (60, 2))) == "data"


def test_one_name_above_two_columns_is_a_title(saved):
    assert read_data(saved("Trial\n" + "1,5\n5,1\n" * 6)).names == ("V1", "V2")


def test_marks_for_missing_cells_are_no_names(saved):
    assert len(read_data(saved("*,*,3\n" + "1,5,2\n5,1,4\n" * 6), na="*").values) == 13


@pytest.mark.parametrize(("whole", "reading"), [(10, "names"), (11, "data")])
def test_whole_numbers_are_names_above_columns_that_are_half_fractions(saved, whole, reading):
    body = [["3", "3"]] * whole + [["1.5", "4.5"], ["4.5", "1.5"]] * 5
    assert header_of(saved, [3, 2], body) == reading


@pytest.mark.parametrize(("names", "is_header"), [("a,b,c,,,", True), ("a,b,,,,", False)])
def test_a_header_names_half_of_the_columns(saved, names, is_header):
    path = saved(names + "\n" + "1,2,2,4,5,6\n6,5,4,3,2,1\n" * 6)
    assert ("has no name" in refusal(path)) == is_header


@pytest.mark.parametrize(("lines", "separator"), [(10, ";"), (9, " ")])
def test_a_separator_is_on_half_as_many_lines_as_the_commonest_mark(lines, separator):
    assert find_separator(("1;" * 40 + "2\n") * lines + "a note\n" * 20) == separator


@pytest.mark.parametrize(("cells", "is_stray"), [(206, False), (207, True)])
def test_a_row_far_wider_than_the_rest(saved, cells, is_stray):
    path = saved(TABLE.to_csv(index=False) + "," * (cells - 1) + "note\n")
    assert ("Expected 3 fields" in refusal(path)) == is_stray


@pytest.mark.parametrize(("comment", "is_swallowed"), [("1,2\nx,y,z", True), ("1,w\nx,y,z", False)])
def test_a_quoted_cell_is_rows_if_half_of_a_rows_numbers_are_in_it(saved, comment, is_swallowed):
    path = saved(TABLE.assign(d=1.5, t=[comment] + ["none"] * 23).to_csv(index=False))
    assert ("has a quote" in refusal(path)) == is_swallowed


@pytest.mark.parametrize(("marks", "is_text"), [("xyx", False), ("xyz", True)])
def test_two_kinds_of_word_may_be_marks_for_missing_cells(marks, is_text):
    frame = TABLE.assign(d=[*marks * 7, "1.5", "2.5", "3.5"])
    assert ("column 'd'" in refusal(frame)) != is_text


def test_one_list_of_ticked_boxes_may_be_a_slip():
    assert "column 'd'" in refusal(TABLE.assign(d=["1;5", *"123" * 7, "4", "2"]))
    assert not refusal(TABLE.assign(d=["1;5", *"123" * 7, "4", "2;3"]))


def with_row(cells, table=TABLE, label=None):
    frame = pd.concat([table, pd.DataFrame([np.asarray(cells)], columns=table.columns)])
    return frame.set_axis([*(f"s{k}" for k in range(len(table))), label or "last"])


@pytest.mark.parametrize(("miss", "is_exact"), [(5e-7, True), (2e-6, False)])
def test_how_exact_a_total_is(miss, is_exact):
    assert ("rounded total" in refusal(with_row(TABLE.sum() * (1 + miss)))) != is_exact


@pytest.mark.parametrize(("total", "is_rounded"), [(97, True), (94, False)])
def test_how_far_rounding_may_move_a_total(total, is_rounded):
    table = TABLE / TABLE.sum() * total
    assert ("rounded total" in refusal(with_row([100] * 3, table))) == is_rounded


@pytest.mark.parametrize(("unit", "is_rounded"), [(1e4, True), (1e5, False)])
def test_how_coarsely_a_total_may_be_rounded(unit, is_rounded):
    table = TABLE / TABLE.sum() * 23.4 * unit
    assert ("rounded total" in refusal(with_row([23 * unit] * 3, table))) == is_rounded


@pytest.mark.parametrize(("agreeing", "is_total"), [(4, True), (3, False)])
def test_a_total_holds_in_half_of_the_columns(agreeing, is_total):
    table = pd.DataFrame(RNG.uniform(1, 2, (24, 8)))
    cells = table.sum().where(np.arange(8) < agreeing, 1.5)
    assert len(read_data(with_row(cells, table)).values) == 25 - is_total


@pytest.mark.parametrize(("miss", "is_mean"), [(0.04, True), (0.07, False)])
def test_a_mean_is_rounded_to_its_own_last_digit(miss, is_mean):
    table = TABLE - TABLE.mean() + 7.3 + miss
    assert len(read_data(with_row([7.3] * 3, table, "Mean")).values) == 25 - is_mean


def test_one_column_makes_no_total():
    assert len(read_data(with_row([TABLE.a.sum(), 40], TABLE[["a", "b"]])).values) == 25


@pytest.mark.parametrize(
    ("how", "miss", "is_summary"),
    [("sum", 0.4, True), ("sum", 0.6, False), ("mean", 0.04, True), ("mean", 0.06, False)],
)
def test_a_summary_may_be_of_the_rows_before_they_were_rounded(how, miss, is_summary):
    table = TABLE.round(1)
    frame = with_row(table.agg(how) + miss + 1e-4, table, "Overall")
    assert (not refusal(frame) and len(read_data(frame).values) == 24) == is_summary


@pytest.mark.parametrize(("times", "is_in_doubt"), [([2, 2, 1], True), ([2, 1, 1], False)])
def test_a_false_total_is_in_doubt_if_it_towers_in_most_columns(times, is_in_doubt):
    assert bool(refusal(with_row(TABLE.max() * times, label="Total"))) == is_in_doubt


def test_two_rows_below_a_table_are_too_few_to_show_a_matrix():
    frame = pd.concat([TABLE[["a", "b"]], pd.DataFrame({"a": [1, 0.25], "b": [0.5, 1]})])
    assert not refusal(frame)


@pytest.mark.parametrize(("times", "is_matrix"), [(1.4, True), (1.7, False)])
def test_a_matrix_below_the_table_has_about_its_variances(times, is_matrix):
    frame = pd.concat([TABLE, times * TABLE.cov(ddof=0)], ignore_index=True)
    assert ("matrix below" in refusal(frame, covariance=False)) == is_matrix


def test_two_rows_and_columns_in_a_corner_are_too_few_to_show_a_matrix():
    assert not refusal(np.array([[1, 0.5], [0.25, 1], [7, 5], [4, 6]]))


@pytest.mark.parametrize(("gap", "is_averaged"), [(5e-6, True), (2e-5, False)])
def test_how_far_mirror_entries_may_differ(gap, is_averaged):
    matrix = read_data(R + gap * np.eye(4, k=1), covariance=True, samples=50).matrix
    assert (matrix == matrix.T).all() == is_averaged


@pytest.mark.parametrize(("extras", "is_noticed"), [(12, True), (13, False)])
def test_how_many_columns_may_stand_beside_a_matrix(extras, is_noticed):
    frame = R.join(pd.DataFrame(RNG.uniform(2, 3, (4, extras)), R.index).add_prefix("x"))
    assert ("square and symmetric" in refusal(frame)) == is_noticed


@pytest.mark.parametrize(("extras", "is_noticed"), [(28, True), (29, False)])
def test_how_many_rows_may_stand_below_a_matrix(extras, is_noticed):
    below = pd.DataFrame(RNG.uniform(2, 3, (extras, 4)), columns=R.columns)
    assert ("square and symmetric" in refusal(pd.concat([R, below]).to_numpy())) == is_noticed


@pytest.mark.parametrize(
    ("diagonal", "entries", "is_matrix"),
    [
        (1, [0.5, 0.25, 0.25], True),
        (1, [0.5, 0.5, 0.5], False),
        (2, [0.5, 0.25, 0.75], True),
        (2, [0.5, 0.25, 0.25], False),
        (1, [0.5, 0.25, 1.0004], True),
        (1, [0.5, 0.25, 1.001], False),
    ],
)
def test_which_numbers_alone_show_a_matrix(diagonal, entries, is_matrix):
    a, b, c = entries
    rows = [[diagonal, a, b], [a, diagonal, c], [b, c, diagonal], [7, 5, 6]]
    assert ("square and symmetric" in refusal(np.array(rows))) == is_matrix
