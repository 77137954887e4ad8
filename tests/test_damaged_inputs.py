"""A sound input with a few slips in it gives a result or our own error, never a traceback."""

import json
import zipfile
from contextlib import suppress

import networkx as nx
import numpy as np
import openpyxl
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
