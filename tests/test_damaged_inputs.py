"""A sound input with a few slips in it gives a result or our own error, never a traceback."""

import io
import json
import random
import zipfile
from contextlib import suppress

import duckdb
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmcat import GgmcatError, Graph, load_graph
from ggmcat.data.reading import read_data
from ggmcat.io.tables.square import load_matrix

HOUSE = nx.house_graph()
WRITTEN_GRAPHS = ["IheA@GUAo", ">>graph6<<Dhc", ":Fa@x^", "grid3x4", "K2,3,3", "Q3", "a-b-c,c-d,e"]
GRAPH_FILES = [
    ("list.g6", ">>graph6<<Dhc\nC~\n:An\n"),
    ("edges.csv", 'from,to,weight\na,b,0.5\nb,"c, d",1\ne,,\n'),
    ("edges.txt", "# a comment\n1 2 {'weight': 3}\n2 3 {}\n"),
    ("tuples.txt", "[(0, 1), (1, 2), (2, 0)]"),
    ("matrix.csv", ",a,b,c\na,1,0.5,0\nb,0.5,1,0.2\nc,0,0.2,1\n"),
    ("matrix.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n"),
    ("fit.json", json.dumps({"variables": ["x", "y", "z"], "edges": [{"a": "x", "b": "y"}]})),
    ("house.json", json.dumps(nx.node_link_data(HOUSE, edges="edges"))),
    ("house.gml", "\n".join(nx.generate_gml(HOUSE))),
    ("house.net", "\n".join(nx.generate_pajek(nx.relabel_nodes(HOUSE, str)))),
    ("house.graphml", "\n".join(nx.generate_graphml(HOUSE))),
]
TABLES = [
    'id,x,y,"z, w"\n1,0.5,2,3\n2,1.5,NA,1\n3,-2,7,4\n4,3,1,9\nTotal,3,10,17\n',
    "A title\n\nx;y\n1,5;2\n2,25;1.000,5\n3;4\n",
    "\ta\tb\tc\na\t1\t\t\nb\t.5\t1\t\nc\t.1\t.2**\t1\nSD\t2\t3\t4\n",
    "| x | y |\n|---|---|\n| 1 | 2% |\n| 3 | 5% |\n| 4 | 1% |\n",
]
SLIPS = [*"\n\r\t ,;:.-\"'#%?~@01ae[]{}()<>é²\0", "", "NA", "inf", "1e999", "9" * 20, "null"]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        lost = draw(st.sampled_from([0, 1, 1, 2, 7, len(text)]))
        text = text[:start] + draw(st.sampled_from(SLIPS)) + text[start + lost :]
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@given(st.sampled_from(WRITTEN_GRAPHS).flatmap(damaged))
def test_a_written_graph(text):
    with suppress(GgmcatError):
        graph = Graph(text)
        assert len(graph.names) == graph.order >= 1


@pytest.mark.parametrize(("name", "text"), GRAPH_FILES, ids=[name for name, _ in GRAPH_FILES])
@settings(max_examples=30)
@given(data=st.data())
def test_a_graphs_file(name, text, folder, data):
    (folder / name).write_bytes(data.draw(damaged(text)).encode())
    with suppress(GgmcatError):
        graph = load_graph(folder / name)
        assert len(graph.names) == graph.order >= 1


@given(text=st.sampled_from(TABLES).flatmap(damaged))
def test_a_table_or_a_matrix(text, folder):
    (path := folder / "table.csv").write_bytes(text.encode())
    with suppress(GgmcatError):
        table = read_data(path)
        assert table.values.shape[1] == len(table.names)
    with suppress(GgmcatError):
        given = read_data(path, covariance=True, samples=9)
        assert given.matrix.shape == (len(given.names),) * 2
    with suppress(GgmcatError):
        matrix = np.asarray(load_matrix(path))
        assert matrix.shape == matrix.T.shape


@pytest.mark.parametrize("end", [" ", "\t", " 1"])
def test_matrix_market_needs_no_last_newline(end, folder):
    (folder / "path.mtx").write_text(dict(GRAPH_FILES)["matrix.mtx"].rstrip() + end)
    assert load_graph(folder / "path.mtx").edges == [(0, 1), (1, 2)]


FOUND_BY_FUZZING = {
    "a number too large for a float": f"a,b\n1,{'9' * 400}\n2,3\n",
    "a product that overflows": "a,b\n1,1e308\n1e308,1\n",
    "a quotient that overflows": "1e-320,1,0,0\n1,1e-320,0,0\n0,0,1,0\n0,0,0,1\n",
    "a row with only its name": '"","gene","partner"\n"1","a","b"\n"2"\n"3","b","c"',
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", FOUND_BY_FUZZING)
def test_a_rare_fault(fault, folder):
    (path := folder / "rare.csv").write_text(FOUND_BY_FUZZING[fault])
    for read in (read_data, load_matrix, load_graph):
        with suppress(GgmcatError):
            assert read(path) is not None


def test_long_runs_of_one_character(folder):
    """Patterns that backtrack would take minutes over these."""
    (path := folder / "long.csv").write_text("x;y\n1;2\n3;" + "." * 100_000 + "x\n4;5\n")
    with pytest.raises(GgmcatError, match="Row 3, column 'y'"):
        read_data(path)
    path.write_text("a-b\nb-c\n" + "z " * 50_000 + "d")
    with pytest.raises(GgmcatError, match="if it is a note"):
        load_graph(path)
    with pytest.raises(GgmcatError, match="Nor is it a name"):
        Graph("grid" + "9999x" * 2000 + "9")


def test_a_workbook_without_a_sheet(folder):
    openpyxl.Workbook().save(folder / "sound.xlsx")
    with (
        zipfile.ZipFile(folder / "sound.xlsx") as sound,
        zipfile.ZipFile(folder / "bare.xlsx", "w") as bare,
    ):
        for name in sound.namelist():
            bare.writestr(name, sound.read(name).replace(b"<sheet ", b"<other "))
    with pytest.raises(GgmcatError, match="no sheet"):
        read_data(folder / "bare.xlsx")


FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)).round(2), columns=[*"abc"])


def with_a_slip(raw, draws):
    place = draws.randrange(len(raw))
    slip = draws.choice([b"", b"\0", b"\xff" * 4, b"9", b"9999"])
    return raw[:place] + slip + raw[place + draws.choice([len(slip), 1, len(raw)]) :]


def test_a_workbook_with_a_slip_in_one_of_its_parts(folder):
    FRAME.to_excel(sound := io.BytesIO())
    draws, read = random.Random(0), 0
    for _ in range(60):
        part = draws.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
        with zipfile.ZipFile(sound) as old, zipfile.ZipFile(folder / "t.xlsx", "w") as new:
            for name in old.namelist():
                raw = old.read(name)
                new.writestr(name, with_a_slip(raw, draws) if name == part else raw)
        with suppress(GgmcatError):
            read += bool(read_data(folder / "t.xlsx").names)
    assert 0 < read < 60


@pytest.mark.parametrize("metadata", ["{}", "{", '{"index_columns": ["z"]}'])
def test_parquet_with_damaged_notes_from_pandas(metadata, folder):
    duckdb.sql(f"COPY FRAME TO '{folder}/t.parquet' (KV_METADATA {{pandas: '{metadata}'}})")
    with pytest.raises(GgmcatError, match="not usable Parquet"):
        read_data(folder / "t.parquet")


def test_an_spss_file_that_crashes_its_reader(folder):
    pyreadstat.write_sav(FRAME, path := str(folder / "t.sav"))
    with open(path, "r+b") as file:
        file.seek(180)  # the type of the first variable
        file.write(b"\xff")
    with pytest.raises(GgmcatError, match="Export it as CSV"):
        read_data(path)


def test_a_saved_table_comes_back_the_same(folder):
    names = ["age", "body mass", "a;b", "a, b", "% fat", "#visits", "N", 'say "x"', "two\nlines"]
    rng = np.random.default_rng(0)
    for _ in range(100):
        values = rng.lognormal(rng.integers(-9, 7, 3), size=(rng.choice([9, 30, 250]), 3))
        values[:, 1] = rng.integers(1, 6, len(values))
        values[:, 2] = np.where(rng.random(len(values)) < 0.2, np.nan, values[:, 2].round(12))
        table = pd.DataFrame(values, columns=rng.choice(names, 3, replace=False))
        text = table.assign(site=rng.choice(["a; b", "St. John's, NL", ""], len(table))).to_csv(
            sep=str(rng.choice([*",;\t|"])), decimal=rng.choice([*".,"]), index=rng.random() < 0.5
        )
        text = rng.choice(["", "My data\n", "Trial 3, spring\n\n"]) + text
        (folder / "t.csv").write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        found = read_data(folder / "t.csv")
        assert found.names == tuple(table), text
        np.testing.assert_array_equal(found.values, values)
