import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data
from ggmcat.io.tables.square import parse_matrix

CLEAN = pd.DataFrame(
    {
        "größe": [1.5, -2.25, 3.0, 0.5, 7.0, 1.0, 2.0],
        "é b": [10, 2000, 30, 45, 5, 1, 8],
        "c": [0.001, 1234.5, 2e-9, 4.0, 5.0, 6.5, 0.0],
    }
)
LETTERS = list("abcdefg")
CSV = CLEAN.to_csv(index=False)


def read(text, columns=None, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_data(path, columns=columns, **{"covariance": False, **options})


def assert_clean(table):
    assert table.names == tuple(CLEAN)
    np.testing.assert_allclose(table.values, CLEAN, rtol=1e-15)


SAVED_AS = {
    "plain": CSV,
    "pandas index": CLEAN.to_csv(),
    "pandas index twice": CLEAN.reset_index(names="Unnamed: 0").to_csv(),
    "R write.csv": CLEAN.set_axis(list("1234567")).to_csv(quoting=2),
    "R write.csv2": CLEAN.set_axis(LETTERS).to_csv(sep=";", decimal=","),
    "R write.table": CLEAN.set_axis(LETTERS).to_csv(sep=" ", index_label=False, quoting=2),
    "R write.table, tabs": CLEAN.to_csv(sep="\t", index_label=False),
    "Excel": "\ufeff" + CSV.replace("\n", "\r\n") + ",,\r\n,,\r\n",
    "old Mac": CSV.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "title": "Trial 3, spring\n\n" + CSV,
    "padded title": '"Trial ""3""",,\nYear,2024,\n,,\n' + CSV,
    "empty rows": "\n" + CSV.replace("\n", "\n\n"),
    "empty margins": "".join(f",{line},\n" for line in CSV.splitlines()),
    "trailing separator": CSV.replace("\n", ",\n").replace("c,\n", "c\n"),
    "padding": CSV.replace(",", " , "),
    "thousands": CSV.replace("1234.5", '"1,234.5"').replace("2000", '"2,000"'),
    "minus sign": CSV.replace("-2.25", "−2.25"),
    "savetxt header": "# " + CSV,
    "text and ID": CLEAN.assign(site="a; b", PatientID=range(70, 0, -10)).to_csv(index=False),
    "row counter": CLEAN.assign(n=range(1, 8)).to_csv(index=False),
    "total": pd.concat([CLEAN, CLEAN.sum().to_frame().T]).to_csv(index=False),
    "mean": pd.concat([CLEAN, CLEAN.mean().to_frame("Mean").T]).to_csv(),
    "mean and SD": pd.concat([CLEAN, CLEAN.agg(["mean", "std"])]).to_csv(),
    "describe": pd.concat([CLEAN, CLEAN.describe()]).to_csv(),
    "a rating of average": CLEAN.assign(r=["average", *"bcdef", "average"]).to_csv(),
    "a last row called Max": CLEAN.set_axis([*"abcdef", "Max"]).to_csv(),
    "R write.table, commas": CLEAN.to_csv(sep=" ", decimal=",", index=False),
    "title as wide as the table": "Made by,me,today\n\n" + CSV,
    "two levels of index": CLEAN.set_index([[5, 5, 5, 2, 2, 2, 2], [3, 1, 2, 3, 1, 2, 9]]).to_csv(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_table(form):
    assert_clean(read(SAVED_AS[form]))


def test_a_workbook_with_a_title_and_other_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="cover", header=False, index=False)
        pd.DataFrame([["Trial 3"]]).to_excel(book, sheet_name="one", header=False, index=False)
        CLEAN.to_excel(book, sheet_name="one", startrow=2, startcol=1)
        CLEAN.to_excel(book, sheet_name="two")
    table = read_data(tmp_path / "t.xlsx")
    assert_clean(table)
    assert "first of 2 sheets" in table.notes[0]


def test_parquet_whose_name_looks_like_a_pattern(tmp_path):
    labelled = CLEAN.assign(__index_level_0__=range(7, 0, -1), day=pd.Timestamp("2020-01-01"))
    duckdb.from_df(labelled).to_parquet(str(tmp_path / "t[1].parquet"))
    duckdb.from_df(2 * CLEAN).to_parquet(str(tmp_path / "t1.parquet"))
    assert_clean(read_data(tmp_path / "t[1].parquet"))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv", "absent.csv"])
def test_a_file_that_is_not_what_it_says(tmp_path, name):
    if name != "absent.csv":
        (tmp_path / name).write_bytes(bytes(range(256)) * 3)
    with pytest.raises(GgmcatError, match=name):
        read_data(tmp_path / name)


def test_what_is_set_aside_is_named_and_can_be_asked_for():
    text = SAVED_AS["text and ID"]
    assert read(text).notes == (
        "Set aside column 'site' (not numbers).",
        "Set aside column 'PatientID' (row labels).",
    )
    assert read(text, ["PatientID", "c"]).values[0].tolist() == [70, 0.001]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5 2\n3   4\n", ("V1", "V2"), 2),
        ("0,1,2\n0.5,1,2\n3,4,5\n", ("0", "1", "2"), 2),
        ("land,2019,2020\nFR,1.5,2\nDE,3,4\n", ("2019", "2020"), 2),
        ("a,b\nNA,NA\n\n1,2\n", ("a", "b"), 2),
        ("a\n1\n2\n", ("a",), 2),
        (",7157,672\ns1,1.5,2\ns2,3,4\n", ("7157", "672"), 2),
        (",0.5,0.25\n0,1.5,2\n1,3,4\n", ("0.5", "0.25"), 2),
        ("1.5,2,2.5,3,3.5,4\n1,5,2,7,3,3\n", ("1.5", "2", "2.5", "3", "3.5", "4"), 1),
        ("1,2,3,4\n4,4,1,5\n2,3,3,1\n", ("V1", "V2", "V3", "V4"), 3),
        (CLEAN.to_csv(header=False), ("V2", "V3", "V4"), 7),
    ],
)
def test_headers(text, names, rows):
    table = read(text)
    assert (table.names, len(table.values)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CSV.replace("45", "oops"), "Row 7, column 'é b'.*'oops'"),
        (CSV.replace("1.5", "?"), "Row 2, column 'größe'"),
        (CSV + "1,2,3\n" * 600 + "1,x,3\n", "Row 609, column 'é b'"),
        (CSV + "1,2,3\n" * 600 + "1,2,3,4\n", "line 609"),
        (CSV.replace("45", "4,5"), "Row 5 .* column 4, which has no name"),
        (CSV.replace("45", "inf"), "Row 5, column 'é b'.*finite"),
        ("a;b\n1,5;2,5\n3,5;4.25\n", "Row 3, column 'b'"),
        ("a\tb\n1,234\t5\n2,345\t6\n", "thousands separator"),
        ("a,b,a\n1,2,3\n", "'a' is in .*t.csv' twice"),
        ("a,b\n", "no column of numbers"),
        ("", "no column of numbers"),
    ],
)
def test_faults_are_placed(text, message):
    with pytest.raises(GgmcatError, match=message):
        read(text)


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(GgmcatError, match="Did you mean 'größe'"):
        read(CSV, ["größer"])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2,3\n2,5.5,1\n3,1,9\n", None),
        ("0,1,2\n1,2,3\n2,5.5,1\n3,1,9\n", ("0", "1", "2")),
        (",0,1,2\n0,1,2,3\n1,2,5.5,1\n2,3,1,9\n", ("0", "1", "2")),
        ('"";"a";"b";"c"\n"c";3;1;9\n"a";1;2;3\n"b";2;5,5;1\n', ("a", "b", "c")),
        ("a 1 2 3\nb 2 5.5 1\nc 3 1 9\n", ("a", "b", "c")),
        ("a,b,c\n1\n2,5.5\n3,1,9\n", ("a", "b", "c")),
        ("1,2,3\n,5.5,1\n,,9\n", None),
    ],
)
def test_matrices(text, names):
    matrix = parse_matrix(text, "m.csv")
    assert matrix.names == names
    assert matrix.values.tolist() == [[1, 2, 3], [2, 5.5, 1], [3, 1, 9]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n1,0\n", "1 row and 2 columns"), ("a,b\n1,NaN\nNaN,1\n", "Row 1, column 'b'")],
)
def test_bad_matrices(text, message):
    with pytest.raises(GgmcatError, match=message):
        parse_matrix(text, "m.csv")


@given(st.text(alphabet='012.,,;\t"\n\n\r -eaN#é', max_size=40) | st.text(max_size=20))
def test_any_text_gives_a_result_or_our_own_error(text):
    for parse in (read, lambda text: parse_matrix(text, "m.csv")):
        try:
            assert parse(text).values.ndim == 2
        except GgmcatError as error:
            assert "\n" not in str(error)
