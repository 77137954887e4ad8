import pandas as pd
import pytest

from ggmcat import GgmcatError
from ggmcat.data.given.groups import groups_on

NAMES = ("A1", "A2", "größe [m]", "7", "spare")
GROUPS = {"A1": "first", "A2": "first", "größe [m]": "body size", "7": "body size"}
ROWS = "".join(f"{name},{group}\n" for name, group in GROUPS.items())


def assert_is_the_example(groups):
    notes = []
    assert list(groups_on(NAMES, groups, notes).items()) == list(GROUPS.items())
    return notes


@pytest.mark.parametrize(
    "groups",
    [
        GROUPS,
        {"first": ["A*"], "body size": ("größe [m]", 7)},
        [*GROUPS.values(), None],
        pd.Series(GROUPS).reindex(NAMES),
        pd.Series([*GROUPS.values(), None], dtype="string"),
        pd.DataFrame(GROUPS.items()),
        "first = A?; body size=größe [m], 7;",
    ],
)
def test_every_form_gives_the_same_groups(groups):
    assert not assert_is_the_example(groups)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ROWS, "utf-8"),
        ("variable,notes,group\n" + ROWS.replace(",", ",,"), "utf-8"),
        ("variable,group\n" + ROWS + "spare,\n", "utf-8-sig"),
        ("My groups\n\nVariable;Group\n" + ROWS.replace(",", ";") + ";\n", "cp1252"),
        (ROWS.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("".join(f'"{group}", "{name}"\n' for name, group in GROUPS.items()), "utf-8"),
        (pd.DataFrame(GROUPS.items(), columns=["name", "group"]).to_csv(), "utf-8"),
    ],
)
def test_a_file_as_people_save_it(text, encoding, tmp_path):
    (tmp_path / "a=b.csv").write_bytes(text.encode(encoding))
    assert not assert_is_the_example(str(tmp_path / "a=b.csv"))


def test_a_workbook(tmp_path):
    rows = [(7 if name == "7" else name, group) for name, group in GROUPS.items()]
    pd.DataFrame(rows, columns=["name", "group"]).to_excel(tmp_path / "groups.xlsx", index=False)
    assert_is_the_example(tmp_path / "groups.xlsx")


def test_a_name_that_is_no_variable_is_noted():
    assert "'A3'" in assert_is_the_example(GROUPS | {"A3": "third"})[0]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("one=A*;two=A2", "'A2' is in two groups"),
        ("one=A1,two=A2", "semicolon"),
        ("one=B*", "none of the variables"),
        ("grups.csv", "There is no file"),
        (["one", "two"], "each of the 5 variables"),
        (5, "each of the 5 variables in turn"),
        (set("vwxyz"), "each of the 5 variables in turn"),
        ([(name, "one") for name in NAMES], "each of the 5 variables in turn"),
        (".", ".: It is a folder"),
    ],
)
def test_a_mistake_is_named(groups, message):
    with pytest.raises(GgmcatError, match=message):
        groups_on(NAMES, groups, [])


def test_a_cell_that_never_ends_is_named(tmp_path):
    (tmp_path / "groups.csv").write_text('A1,"one\n' + "A2,two\n" * 30_000)
    with pytest.raises(GgmcatError, match=r"groups\.csv: field larger"):
        groups_on(NAMES, tmp_path / "groups.csv", [])


def test_the_limit_on_groups():
    names = [f"x{k}" for k in range(41)]
    assert len(groups_on(names[:40], range(40), [])) == 40
    with pytest.raises(GgmcatError, match="41 groups"):
        groups_on(names, range(41), [])
