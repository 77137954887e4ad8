import networkx as nx
import pytest

from ggmcat import GgmcatError, Graph
from ggmcat.graphs import minors
from ggmcat.graphs.minors import Minor


@pytest.mark.parametrize(
    ("forbidden", "column"),
    [
        ("has_minor(graph6, 'K5') OR has_minor(graph6, 'K3,3')", "is_planar"),  # Wagner
        ("has_minor(graph6, 'K4')", "treewidth <= 2"),
        ("has_minor(graph6, 'K3')", "is_forest"),
        ("has_minor(graph6, 'P4')", "NOT has_subgraph(graph6, 'P4')"),
        ("has_minor(graph6, 'a-b,c,d')", "vertices < 4 OR edges = 0"),
    ],
)
def test_classes_that_forbid_a_minor(forbidden, column, catalogue):
    sql = f"SELECT count_if(({forbidden}) = ({column})), count_if({column}) FROM graphs"
    ((wrong, free),) = catalogue.query(sql + " WHERE vertices <= 7").records
    assert wrong == 0 and 0 < free < 1252


def test_larger_graphs(monkeypatch):
    assert Minor(Graph("K5")).is_in(Graph("petersen"))
    assert not Minor(Graph("K6")).is_in(Graph("petersen"))
    assert Minor(Graph("K4")).is_in(Graph("grid10x10"))
    assert not Minor(Graph("K5")).is_in(Graph("grid30x30"))
    assert not Minor(Graph("K4")).is_in(Graph(nx.ladder_graph(100)))
    monkeypatch.setattr(minors, "_MOST_WORK", 1000)
    with pytest.raises(GgmcatError, match="reached its limit"):
        Minor(Graph("K7")).is_in(Graph("Q4"))
