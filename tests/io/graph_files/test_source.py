from pathlib import Path

import networkx as nx
import pytest

import ggmcat
from ggmcat import GgmcatError, Graph, load_graph


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_gml(nx.wheel_graph(6), "my-model")
    return "my-model"


def test_whatever_takes_a_graph_takes_a_file(wheel, catalogue, run):
    for path in (wheel, Path(wheel)):
        assert ggmcat.mlt(path) == catalogue.explain(path).mlt == 4
        assert catalogue.lookup(path).name == "W6"
        assert catalogue.lookup_many([path, "C4"]).column("name") == ["W6", "C4"]
        assert catalogue.lookup_many(path).column("name") == ["W6"]
        assert ggmcat.log_constant(path) == ggmcat.log_constant("W6")
    assert run("lookup", wheel, "--format", "json").json()[0]["name"] == "W6"
    assert (
        run("wishart", wheel, "--format", "json").json()
        == run("wishart", "W6", "--format", "json").json()
    )


def test_a_name_is_never_a_file_and_graph_opens_none(wheel):
    Path(wheel).rename("C5")
    assert load_graph("C5") == Graph("C5") != load_graph("./C5")
    Path("C5").rename(wheel)
    assert Graph(wheel).labels == ("my", "model")


def test_a_missing_file_is_not_an_edge(wheel):
    with pytest.raises(GgmcatError, match=r"Cannot read my-model\.gml: No such file"):
        load_graph("my-model.gml")
