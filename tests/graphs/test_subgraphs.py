import random

import networkx as nx
import pytest
from networkx.algorithms.isomorphism import GraphMatcher

from ggmcat import GgmcatError, Graph
from ggmcat.graphs import subgraphs
from ggmcat.graphs.subgraphs import Pattern


def holds(host, pattern, induced):
    graph = Graph(host)
    return Pattern(Graph(pattern), induced).is_in(graph.order, graph.code)


@pytest.mark.parametrize("induced", [False, True])
def test_every_small_pattern_against_networkx(induced):
    draws, answers = random.Random(0), []
    for pattern in nx.graph_atlas_g()[1:209]:
        for order in (6, 8, 12) if len(pattern) < 6 else (7,):
            host = nx.gnp_random_graph(order, draws.uniform(0.15, 0.85), draws)
            matcher = GraphMatcher(host, pattern)
            test = matcher.subgraph_is_isomorphic if induced else matcher.subgraph_is_monomorphic
            answers.append(holds(host, pattern, induced))
            assert answers[-1] == test()
    assert 0.2 < sum(answers) / len(answers) < 0.8


def test_a_hopeless_search_is_given_up_and_not_answered(monkeypatch):
    monkeypatch.setattr(subgraphs, "_MOST_ROUNDS", 2)
    with pytest.raises(GgmcatError, match="limit"):
        holds("K30,31", "C61", induced=False)


def test_a_copy_among_the_last_of_many_vertices():
    host = nx.disjoint_union(nx.grid_2d_graph(11, 11), nx.petersen_graph())
    found = [length for length in range(3, 10) if holds(host, f"C{length}", induced=True)]
    assert found == [4, 5, 6, 8]
    assert holds(host, "petersen", induced=False) and not holds(host, "K2,3", induced=False)
