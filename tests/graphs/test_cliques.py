from itertools import combinations

import networkx as nx

from ggmcat import Graph
from ggmcat.graphs.cliques import largest_clique
from ggmcat.graphs.graph import members


def test_largest_cliques_against_networkx():
    networks = [nx.gnp_random_graph(24, (seed + 1) / 40, seed) for seed in range(39)]
    for network in networks + nx.graph_atlas_g()[1::3]:
        clique = members(largest_clique(Graph(network)))
        assert all(network.has_edge(*pair) for pair in combinations(clique, 2))
        assert len(clique) == nx.max_weight_clique(network, weight=None)[1]


def test_ten_pentagons_and_their_complement(catalogue):
    pentagons = nx.disjoint_union_all([nx.cycle_graph(5)] * 10)
    columns = ["clique_number", "independence_number"]
    entries = catalogue.lookup_many([pentagons, nx.complement(pentagons)], columns=columns)
    assert [entries.column(name) for name in columns] == [[2, 20], [20, 2]]
