import gzip
import re
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data
from ggmcat.io.tables.cells import split_rows
from ggmcat.io.tables.sources import rows_sheet
from ggmcat.io.tables.square import matrix_of
from ggmcat.report.first_line import what_was_read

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
    "full-width digits": CSV.replace("-2.25", "－２．２５"),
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
    "a footnote": CSV + "\nSource: field notes, 2024 edition\n",
    "a long title": "".join(f"Setting {k}: on\n" for k in range(12)) + CSV,
    "groups above the names": "body,body,other\n" + CSV,
    "two files joined": CLEAN[:3].to_csv(index=False) + CLEAN[3:].to_csv(index=False),
    "Markdown": "".join(f"| {line} |\n" for line in CSV.replace(",", " | ").splitlines()).replace(
        "c |\n", "c |\n|---|---:|---|\n"
    ),
    "ticked boxes": CLEAN.assign(t=["1;5", "2;3", "4", "1;2;3", "2", "1", "3"]).to_csv(index=False),
    "ticked boxes, commas": CLEAN.assign(t=["1,5", "2,3", *"41213"]).to_csv(index=False),
    "a comment of two lines": CLEAN.assign(t=["wet, cold,\nand 2 late", *"bcdefg"]).to_csv(),
    "inches": CLEAN.assign(t=[f'{k}" pot' for k in range(7)]).to_csv(sep="\t", quoting=3),
    "currency and percent": CSV.replace("1234.5", '"$1,234.50"').replace("0.001", "0.1%"),
    "truth values": CLEAN.assign(ok=[True, False, None, True, True, False, True]).to_csv(),
    "R's row names, read and saved again": CLEAN.set_axis([9, 3, 70, 4, 1, 12, 5]).to_csv(
        index_label="X"
    ),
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
        ("a,b\nNA,NA\n\n1,2\n", ("a", "b"), 1),
        ("Results for 2019, 2020\n\n1940,1945\n1.5,2.5\n3.5,4.5\n", ("1940", "1945"), 2),
        ("7157,672,1956\n" + "4,5,9\n7,6,11\n3,7,10\n" * 2, ("7157", "672", "1956"), 6),
        ('"","50","33"\n' + "".join(f'"{k**3}",{k},5\n' for k in range(2, 9)), ("50", "33"), 7),
        ("1,25,170\n2,30.5,180\n1,28.5,175\n", ("V1", "V2", "V3"), 3),
        ("a\n1\n2\n", ("a",), 2),
        ("NA,3,4\n2,1,5\n4,4,2\n", ("V1", "V2", "V3"), 3),
        (",7157,672\ns1,1.5,2\ns2,3,4\n", ("7157", "672"), 2),
        (",0.5,0.25\n0,1.5,2\n1,3,4\n", ("0.5", "0.25"), 2),
        ("1,2,4\n4,4,1\n2,3,3\n", ("V1", "V2", "V3"), 3),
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
        (CSV + "1,2,3\n" * 600 + "1,2,3,4\n", "skip_rows.*line 609"),
        (CSV.replace("45", "4,5"), "Row 5 .* column 4, which has no name"),
        (CSV.replace("45", "inf"), "Row 5, column 'é b'.*finite"),
        ("a;b\n1,5;2,5\n3,5;4.25\n", "Row 3, column 'b'"),
        ("a\tb\n1,234\t5\n2,345\t6\n", "thousands separator"),
        ("a\tb\n1.234\t5\n985\t6\n", "'1.234' may have .* thousands separator"),
        ("a;b\n1,234;5\n985;6\n", "'1,234' may have .* thousands separator"),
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


@given(st.text(alphabet='012.,,;\t"\n\n\r -eaN#é', max_size=40) | st.text(max_size=20))
def test_any_text_gives_a_result_or_our_own_error(text):
    for parse in (read, lambda text: matrix_of(rows_sheet(split_rows(text, {}), {}), {})):
        try:
            assert parse(text).values.ndim == 2
        except GgmcatError as error:
            assert "\n" not in str(error)


NAMES = {
    "utf-8": ["größe", "质量", "µg/l", "a, b"],
    "utf-8-sig": ["größe", "рост", "a;b", "x y"],
    "utf-16": ["größe", "质量", "рост", "x y"],
    "utf-16-be": ["mass", "größe", "рост", "x y"],
    "cp1252": ["año", "Höhe", "température (°C)", "vægt"],
    "cp1250": ["długość", "wysokość", "ciężar", "wiek"],
    "cp1251": ["масса", "длина", "высота", "возраст"],
    "gbk": ["质量", "长度", "身高", "年龄"],
    "cp932": ["質量", "長さ", "身長", "年齢"],
}


@pytest.mark.parametrize("encoding", NAMES)
def test_no_dialect_or_encoding_changes_the_table(encoding):
    rng = np.random.default_rng(list(encoding.encode()))
    for _ in range(40):
        rows = rng.choice([3, 10, 40, 300])
        values = rng.normal(size=(rows, 4)) * 10.0 ** rng.integers(-1, 4, size=4)
        clean = pd.DataFrame(values.round(rng.choice([2, 4, 20])), columns=NAMES[encoding])
        saved = clean.copy()
        if rng.random() < 0.5:
            labels = rng.choice(["a; b", "St. John's, NL", 'the "old" one', "x|y", "z"], rows)
            saved.insert(rng.integers(5), "site", labels)
        sep, end = str(rng.choice(list(",;\t| "))), rng.choice(["\n", "\r\n", "\r"])
        text = saved.to_csv(
            sep=sep,
            decimal=rng.choice(list(".,")),
            quoting=int(rng.integers(3)),
            index=rng.random() < 0.5,
            lineterminator=end,
        )
        above = rng.choice(["", "Trial 3, spring" + end * 2, end])
        below = rng.choice(["", end * 2, "Source: notes" + end])
        table = read((above + text + below).encode(encoding))
        assert table.names == tuple(clean), text
        assert table.values.tolist() == clean.to_numpy().tolist(), text


def test_every_digit_of_a_tiny_number_is_read():
    assert read("a,b\n0.00000000000000000123,1\n2.5,3\n").values[0, 0] == 1.23e-18


def test_a_footnote_wider_than_a_long_table_is_refused_until_it_is_skipped():
    text = CSV + "1,2,3\n" * 600 + "Thanks to A, B, C, D and E\n"
    with pytest.raises(GgmcatError, match=r"skip_rows.*line 609"):
        read(text)
    assert len(read(text, skip_rows=609).values) == 607


PRINTED = {
    "with the index": lambda frame: frame.to_string(),
    "without the index": lambda frame: frame.to_string(index=False),
    "before columns of text": lambda frame: frame.assign(s="x", t="y").to_string(),
}


@pytest.mark.parametrize("form", PRINTED)
def test_a_printed_table_is_read_unless_a_name_has_a_space(form):
    table = read(PRINTED[form](CLEAN.rename(columns={"é b": "b"})))
    assert table.names == ("größe", "b", "c")
    np.testing.assert_allclose(table.values, CLEAN)
    for frame in (CLEAN, CLEAN.rename(columns={"é b": "b"}, index="site {}".format)):
        if " " in frame.columns[1] or form != "without the index":
            with pytest.raises(GgmcatError, match="one name for each column"):
                read(PRINTED[form](frame))


RATINGS = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 8)))


@pytest.mark.parametrize(
    ("top", "reading"),
    [
        ([2, 9, 10, 14, 17], "names"),  # they rise, and most are far from the answers
        ([40, 12, 31], "names"),  # all are far
        ([0, 1, 2, 3], "names"),
        ([0, 1, 2], "doubt"),
        ([1, 2, 3, 4, 5, 6, 7], "doubt"),
        ([1, 2, 3, 4, 5, 6], "doubt"),
        ([1, 2, 3, 5], "doubt"),
        ([1, 2, 5], "data"),
        ([3, 7, 1, 2], "doubt"),  # a quarter of them are far
        ([3, 7, 1, 2, 4], "data"),
        ([3, 6, 1, 2], "data"),  # one step past the range is not far
        ([3, 12, 3, 12], "data"),
    ],
)
def test_a_first_row_of_numbers_is_names_or_data_or_in_doubt(top, reading):
    text = RATINGS.iloc[:, : len(top)].set_axis(top, axis=1).to_csv(index=False)
    if reading == "doubt":
        with pytest.raises(GgmcatError, match=r"header_row=1 for names, or header_row=0 for data"):
            read(text)
    else:
        assert len(read(text, as_is=True).values) == 60 + (reading == "data")
    assert read(text, header_row=1, as_is=True).values.shape == (60, len(top))


def test_numbers_saved_as_text_above_typed_numbers_are_names(tmp_path):
    frame = RATINGS.iloc[:, :3].set_axis(["3", "1", "2"], axis=1)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    table = read_data(tmp_path / "t.xlsx")
    assert (table.names, len(table.values)) == (("3", "1", "2"), 60)


def test_repeated_names_are_numbered():
    table = read("ease,grip,ease,ease.1\n1.5,2,3,4\n2.5,6,7,9\n")
    assert table.names == ("ease", "grip", "ease.2", "ease.1") and "'ease.2'" in table.notes[0]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("質問①", "質問②", "年齢", "身長"), "cp932"),
        (("똠방각하", "나이", "몸무게", "키 측정"), "cp949"),
    ],
)
def test_the_letters_that_only_windows_code_pages_have(names, encoding):
    assert read(f"{','.join(names)}\n1,2,3,4\n5,3,2,7\n".encode(encoding)).names == names


def test_reading_in_threads_leaves_the_warning_filters_alone(tmp_path):
    (path := tmp_path / "t.csv").write_text(CSV + "1,2,3\n" * 600 + "Source: notes\n")
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert {len(table.values) for table in pool.map(read_data, [path] * 24)} == {607}
    assert warnings.filters == before


def test_what_is_left_out_on_a_guess_is_a_warning_in_python():
    with pytest.warns(UserWarning, match="column 'n' .row labels"):
        read_data(CLEAN.assign(n=range(1, 8), m=1.5), exclude="m")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata_files_with_their_missing_values(tmp_path, suffix):
    path, frame = tmp_path / f"t.{suffix}", RATINGS.iloc[:, :3].set_axis([*"abc"], axis=1) * 1.0
    saved = frame.assign(site="north").astype({"a": object})
    labels = {"b": {1: "never", 5: "always"}}
    if suffix == "sav":
        saved = saved.astype({"a": float})
        saved.loc[4, "a"], declared = 3.5, {"missing_ranges": {"a": [3.5]}}
    else:
        saved.loc[4, "a"], declared = "r", {"missing_user_values": {"a": ["r"]}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(saved, str(path), variable_value_labels=labels, **declared)
    frame.loc[4, "a"] = np.nan
    np.testing.assert_array_equal(read_data(path).values, frame)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(GgmcatError, match="Cannot read"):
        read_data(path)


def test_a_parquet_index_is_no_variable_and_a_folder_is_one_table(tmp_path):
    labelled = CLEAN.assign(plot=[70, 12, 33, 9, 41, 5, 68], site=[*"aaabbbb"])
    duckdb.register("labelled", labelled)
    index = 'KV_METADATA {pandas: \'{"index_columns": ["plot"]}\'}'
    duckdb.sql(f"COPY labelled TO '{tmp_path}/t.parquet' ({index})")
    duckdb.sql(f"COPY labelled TO '{tmp_path}/parts' (FORMAT parquet, PARTITION_BY site, {index})")
    assert_clean(read_data(tmp_path / "t.parquet"))
    assert_clean(read_data(tmp_path / "parts"))
    assert len(read_data(tmp_path / "parts", where="site=a", covariance=False).values) == 3


SURVEY = RATINGS.iloc[:, :4].set_axis(["Q1", "Q2", "hours [h]", "age, years"], axis=1)
SURVEY = SURVEY.assign(site=["north", "south", "east"] * 20, wave=[1, 2] * 30)


def test_patterns_name_columns():
    assert read_data(SURVEY, columns="Q*,* [h]").names == ("Q1", "Q2", "hours [h]")
    assert read_data(SURVEY, columns="*e*", exclude="wa?e").names == ("age, years",)
    with pytest.raises(GgmcatError, match=r"no column 'R\*'"):
        read_data(SURVEY, exclude="R*")


@pytest.mark.parametrize("na", ["Q*=5", "Q1,Q2=5.0", ["Q1=5", "Q2=5"], {"Q1": 5, "Q2": [5, 9]}])
def test_a_missing_code_for_some_columns(na):
    expected = (SURVEY.iloc[:, :4] == 5) & [True, True, False, False]
    assert (np.isnan(read_data(SURVEY, na=na).values[:, :4]) == expected).all(axis=None)


def test_a_missing_mark_may_hold_an_equals_sign_but_a_wrong_column_is_refused():
    assert np.isnan(read("a,b\n1,n=0\n2,3\n5,4\n", na="n=0").values).sum() == 1
    with pytest.raises(GgmcatError, match="no column 'q1'"):
        read_data(SURVEY, na="q1=5")


def test_where_keeps_the_rows_that_meet_every_column():
    table = read(SURVEY.to_csv(), where=["site=north", "site=east", "wave=2.0"])
    expected = SURVEY[(SURVEY.site != "south") & (SURVEY.wave == 2)].iloc[:, :4]
    assert (table.names, table.values.tolist()) == (tuple(expected), expected.to_numpy().tolist())
    for where, message in [("site=North", "holds 'north', 'south'"), ("site", "COLUMN=VALUE")]:
        with pytest.raises(GgmcatError, match=message):
            read_data(SURVEY, where=where)


def test_a_transposed_table_takes_every_option(tmp_path):
    turned = SURVEY.rename(index="person {}".format).T
    turned.insert(0, "description", "an item")
    turned.to_csv(tmp_path / "t.csv", index_label="item")
    options = {"where": "site=east", "na": "Q1=5", "exclude": "wave"}
    for data in (tmp_path / "t.csv", turned.drop(columns="description")):
        table = read_data(data, transpose=True, **options)
        assert table.names == tuple(SURVEY)[:4]
        np.testing.assert_array_equal(table.values, read_data(SURVEY, **options).values)


def test_a_transposed_table_is_not_advised_to_skip_the_files_rows():
    text = CLEAN.astype(object).replace(45, "oops").T.to_csv()
    with pytest.raises(GgmcatError, match=r"'oops'.*remove the file's column 5"):
        read(text, transpose=True)


@pytest.mark.parametrize("name", ["PM2.5 µg/m³", "Hb µmol at 20 °C"])
def test_units_are_no_sign_of_another_language(name):
    assert read(f"{name},b\n1,2\n3,5\n".encode("cp1252")).names == (name, "b")


def test_indian_grouping():
    assert read('a,b\n"12,34,567.5",1\n"1,00,000",2\n').values[:, 0].tolist() == [1234567.5, 1e5]


def test_the_content_tells_a_workbook_from_text(tmp_path):
    CLEAN.to_csv(tmp_path / "text.xls", sep="\t")
    CLEAN.to_excel(tmp_path / "book.xlsx")
    assert_clean(read_data(tmp_path / "text.xls"))
    assert_clean(read_data((tmp_path / "book.xlsx").rename(tmp_path / "book.csv")))


def test_a_compressed_file(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CSV.encode()))
    assert_clean(read_data(tmp_path / "t.csv.gz"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CSV.replace(",", ":"), {"sep": ":"}),
        (CSV.replace(",", "\t"), {"sep": "tab"}),
        (CSV.encode("mac_roman"), {"encoding": "mac_roman"}),
        ("p,q,r,s\n1,2,3,4\n5,6,7,8\n" + CSV, {"header_row": 4}),
        ("1,2,3\n" * 300 + CSV, {"header_row": 301}),
        (CSV.replace("c\n", "c\ng,m,s\n") + "1,2,3,4,5\n", {"skip_rows": "2,10"}),
        (CSV.replace("c\n", "c\n1,2,3\n4,5,6\n"), {"skip_rows": [2, 3]}),
        (CLEAN.assign(n=range(1, 8)).iloc[[0, 1, 1, 2, 3, 4, 5, 6]].to_csv(), {"skip_rows": 3}),
        (CLEAN.assign(d="oops", e=[*range(6), "?"]).to_csv(), {"exclude": "d, e"}),
    ],
)
def test_each_guess_can_be_overridden(text, options):
    assert_clean(read(text, **options))


def test_only_the_columns_in_use_decide_the_decimal_mark():
    text = "a\tb\tc\n1.234\t1\t0,5\n2.345\t3\t0,25\n3.456\t2\t0,75\n"
    assert read(text, ["a", "b"]).values[0, 0] == 1.234
    assert read(text, exclude=["c"]).values[0, 0] == 1.234
    assert read(text, decimal=",").values[0, 0] == 1234
    with pytest.raises(GgmcatError, match=r"'1\.234' may have .*`decimal`"):
        read(text)


def test_a_decimal_mark_that_first_shows_far_down_must_be_given():
    text = "a;b\n" + "".join(f"{k % 7};{k % 11}\n" for k in range(300)) + "1.125;2.25\n"
    with pytest.raises(GgmcatError, match=r"Row 302.*decimal mark"):
        read(text)
    assert read(text, decimal=".").values[-1].tolist() == [1.125, 2.25]


def test_header_row_zero_says_that_there_is_none():
    text = "2019,2020\n1.5,2.5\n3.5,4.5\n"
    assert (len(read(text).values), len(read(text, header_row=0).values)) == (2, 3)


@pytest.mark.parametrize("mark", ["*", ".", "-99", "no answer"])
def test_a_mark_for_missing_cells_is_refused_until_it_is_named(mark):
    text = CLEAN.astype(object).mask(np.eye(7, 3) + np.eye(7, 3, -3) > 0, mark).to_csv(index=False)
    with pytest.raises(GgmcatError, match=f"na='{re.escape(mark)}'"):
        read(text)
    assert np.isnan(read(text, na=[mark]).values).sum() == 6


def test_a_column_of_mostly_marks_is_not_taken_for_text():
    with pytest.raises(GgmcatError, match="column 'd'"):
        read(CLEAN.assign(d=[".", ".", "<1", ".", 2.5, 3.5, 4.5]).to_csv())


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.assign(t=list('a"bc"de')).to_csv(sep="\t", quoting=3), {}, "Row 3 has a quote"),
        ('t,a,b\nx,1,2\n",3,NA\n",5,6\ny,7,8\n', {}, "Row 3 has a quote"),
        ('a,b,t\n1,2,x\n3,4,"\n5,6,"\n7,8,y\n', {}, "Row 3 has a quote"),
        ("NO,b\n<0.1,1\n0.5,2\n0.7,4\n", {}, "Row 2, column 'NO'"),
        (CLEAN.assign(t=list('ab"cdef')).to_csv(sep="\t", quoting=3), {}, "quotes.*row 3"),
        (CSV.replace("c\n", 'c\nHow big?,Why?,Who?\n"{""Id"":1}",x,y\n'), {}, "skip_rows='2,3'"),
        ("q1,q2\nAgree,Disagree\nAgree,Agree\n", {}, "'Agree'.*code them as numbers"),
        (
            "age,q1\n31,Agree\n45,Disagree\n",
            {"columns": "age,q1"},
            "code any answers in words as numbers",
        ),
        (CSV.replace("45", "#DIV/0!"), {}, "Row 5.*na='#DIV/0!'"),
        (CLEAN.assign(d=None).to_csv(), {"columns": "c,d"}, "'d' is empty"),
        ("body mass age\n1.5 31\n2.25 4\n", {}, "one name for each column"),
        pytest.param(CSV + "," * 500 + "1\n", {}, "skip_rows.*line 9, saw 501", id="stray cell"),
        (CSV, {"exclude": "C"}, "no column 'C'. Did you mean 'c'"),
        (CSV, {"sep": "::"}, "one ASCII character"),
        (CSV, {"decimal": ";"}, "`decimal` must be"),
        (CSV, {"encoding": "klingon"}, "unknown encoding"),
        (CSV, {"encoding": "ascii"}, "Check `encoding`"),
        (CSV, {"sheet": 1}, "does not apply"),
        (CSV, {"header_row": 99}, "Row 99 is empty"),
        (CSV, {"skip_rows": 99}, "no row 99"),
        (CSV, {"skip_rows": [0]}, "at least 1"),
    ],
)
def test_a_refusal_names_the_cause(text, options, message):
    with pytest.raises(GgmcatError, match=message):
        read(text, **options)


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="'seperator'"):
        read_data(CLEAN, seperator=";")


def test_a_workbook_keeps_its_typed_cells_and_its_hidden_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.sheet_state = "hidden"
    for row in [("x", "y"), (1, 2), (3, 5), (4, "#DIV/0!")]:
        book.active.append(row)
    shown = book.create_sheet("data")
    for row in [("a", 2019, "ticked"), (1.125, "7", "2,4"), (2.375, 9, "1"), (3.625, 8, "1,3")]:
        shown.append(row)
    book.save(path)
    table = read_data(path)
    assert table.names == ("a", "2019")
    assert table.values.tolist() == [[1.125, 7], [2.375, 9], [3.625, 8]]
    assert read_data(path, sheet=1, na="#DIV/0!").names == ("x", "y")
    with pytest.raises(GgmcatError, match=r"Row 4, column 'y'.*'#DIV/0!'"):
        read_data(path, sheet="Sheet")
    with pytest.raises(GgmcatError, match=r"no sheet 'Data'.*'Sheet', 'data'"):
        read_data(path, sheet="Data")


def test_parquet_names_that_differ_only_in_case(tmp_path):
    path = tmp_path / "t.parquet"
    rows = "SELECT i * i AS qq, {'a': [i], 'b': 1} AS nested, 1 / (i + 1) AS zz FROM range(5) t(i)"
    duckdb.sql(rows).to_parquet(str(path))
    path.write_bytes(path.read_bytes().replace(b"\x02zz", b"\x02QQ"))  # DuckDB will not write it
    assert read_data(path).names == ("qq", "QQ")


def test_data_frames_and_arrays_take_the_same_options_and_are_not_changed():
    frame = CLEAN.replace(45, -1).astype({"é b": "Int64"}).assign(day=pd.Timestamp("2020-01-01"))
    before = frame.copy()
    table = read_data(frame, na=-1, skip_rows=[1], exclude=["c"])
    assert (table.names, table.row_numbers[0]) == (("größe", "é b"), 2)
    assert np.argwhere(np.isnan(table.values)).tolist() == [[2, 1]]
    pd.testing.assert_frame_equal(frame, before)
    floats = CLEAN.astype(float)
    assert np.isnan(read_data(floats, na=45).values).any() and not floats.isna().any(axis=None)
    masked = np.ma.masked_equal(CLEAN.to_numpy(), 45)
    assert np.argwhere(np.isnan(read_data(masked).values)).tolist() == [[3, 1]]


def test_the_first_line_says_what_was_left_out():
    table = read(
        "Title\n" + CLEAN.assign(site="x").to_csv(index=False) + "Source: me\n", skip_rows=4
    )
    assert what_was_read(len(table.values), table.names, table.left_out) == (
        "Read 6 rows of 3 variables; left out row 1 (above the table), "
        "row 4 (as asked), row 10 (no numbers) and column 'site' (not numbers). "
        "Variables: 'größe' to 'c'."
    )


def test_a_space_is_a_missing_cell_as_spss_saves_it_even_far_down():
    for above in (0, 600):
        table = read(CSV + "1,2,3\n" * above + "4, ,6\n \n ,7,8\n")
        np.testing.assert_array_equal(table.values[-1], [np.nan, 7, 8])
        assert np.isfinite(table.values).sum() == 3 * (7 + above) + 4
