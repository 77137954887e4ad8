"""Each column against networkx or brute force. A new column needs a line in ORACLES."""

from functools import cache
from itertools import combinations, count, permutations
from math import factorial
from unittest.mock import ANY

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import null_space

from ggmcat.degrees.monodromy import count_solutions
from ggmcat.graphs.convert import as_graph
from ggmcat.invariants.columns import COLUMNS


def rank(graph, dimension, edges=None):
    points = np.random.default_rng(0).normal(size=(len(graph), dimension))
    edges = list(graph.edges if edges is None else edges)
    matrix = np.zeros((len(edges), *points.shape))
    for row, (a, b) in zip(matrix, edges, strict=True):
        row[a], row[b] = points[a] - points[b], points[b] - points[a]
    return np.linalg.matrix_rank(matrix.reshape(len(edges), -1)) if matrix.size else 0


def gcr(graph):
    return next(d + 1 for d in count() if rank(graph, d) == graph.size())


def global_rigid_dimension(graph):
    """By a stress of full rank (Gortler, Healy and Thurston), in floating point."""
    order, rng = len(graph), np.random.default_rng(0)
    if nx.density(graph) == 1:
        return order - 1
    incidence = nx.incidence_matrix(graph, oriented=True).toarray().T
    for dimension in range(order - 2, 0, -1) if graph.size() else ():
        bars = incidence @ rng.normal(size=(order, dimension))
        stresses = null_space((incidence[:, :, None] * bars[:, None]).reshape(len(bars), -1).T)
        stress = incidence.T * (stresses @ rng.normal(size=stresses.shape[1])) @ incidence
        if np.linalg.matrix_rank(stress, 1e-9) == order - dimension - 1:
            return dimension
    return None


def is_hamiltonian(graph):
    return any(len(cycle) == len(graph) for cycle in nx.simple_cycles(graph))


def cut_vertices(graph):
    pieces = nx.number_connected_components
    return sum(pieces(graph.subgraph(graph.nodes - {v})) > pieces(graph) for v in graph)


def is_circuit(graph):
    if not graph.size() or nx.number_of_isolates(graph):
        return False
    d, edges = gcr(graph) - 2, set(graph.edges)
    return all(rank(graph, d, edges - {edge}) == len(edges) - 1 for edge in edges)


def rigid_dimension(graph):
    complete = nx.complete_graph(len(graph))
    rigid = [d for d in range(1, len(graph)) if rank(graph, d) == rank(complete, d)]
    return max(rigid, default=None)


def clique_number(graph):
    return max(map(len, nx.find_cliques(graph)))


def best_elimination(graph, combine):
    """The least, over all orders, of `combine` of the degrees at elimination."""

    @cache
    def best(edges, left):
        options = []
        for vertex in left:
            around = [u for u in left if frozenset((u, vertex)) in edges]
            kept = {e for e in edges if vertex not in e} | {
                *map(frozenset, combinations(around, 2))
            }
            options.append(combine([len(around), best(frozenset(kept), left - {vertex})]))
        return min(options, default=0)

    return best(frozenset(map(frozenset, graph.edges)), frozenset(graph))


def chromatic_number(graph):
    independent_sets = list(map(frozenset, nx.find_cliques(nx.complement(graph))))
    for colours in count(1):
        for classes in combinations(independent_sets, colours):
            if len(frozenset().union(*classes)) == len(graph):
                return colours


def is_prime(graph):
    rests = (graph.subgraph(graph.nodes - c) for c in [[], *nx.enumerate_all_cliques(graph)])
    return all(nx.number_connected_components(rest) <= 1 for rest in rests)


def is_perfect(graph):
    holes = (cycle for g in (graph, nx.complement(graph)) for cycle in nx.chordless_cycles(g))
    return not any(len(cycle) > 3 and len(cycle) % 2 for cycle in holes)


@cache
def automorphisms(graph):
    return list(nx.vf2pp_all_isomorphisms(graph, graph))


def labelled_count(graph):
    if len(graph) > 5:
        return factorial(len(graph)) // len(automorphisms(graph))
    relabellings = permutations(graph)
    return len({frozenset(frozenset((p[a], p[b])) for a, b in graph.edges) for p in relabellings})


def degrees(graph):
    return sorted(dict(graph.degree).values(), reverse=True)


def ml_degree(graph):
    """By a count on the whole graph, where that is quick. tests/degrees has the other oracles."""
    if nx.is_chordal(graph):
        return 1
    return count_solutions(as_graph(graph)) if len(graph) <= 7 else ANY


ORACLES = {
    "vertices": len,
    "edges": nx.number_of_edges,
    "mlt": gcr,  # on at most 9 vertices, and on all of 10 but K5,5
    "gcr": gcr,
    "kcore_bound": lambda g: next(k for k in count(1) if not nx.k_core(g, k)),
    "clique_number": clique_number,
    "treewidth": lambda g: best_elimination(g, max),
    "is_chordal": nx.is_chordal,
    "is_prime": is_prime,
    "min_fill_in": lambda g: best_elimination(g, sum) - g.size(),
    "components": nx.number_connected_components,
    "vertex_connectivity": nx.node_connectivity,
    "edge_connectivity": lambda g: nx.edge_connectivity(g) if len(g) > 1 else 0,
    "is_circuit": is_circuit,
    "rigid_dimension": rigid_dimension,
    "automorphisms": lambda g: len(automorphisms(g)),
    "orbits": lambda g: len({min(image[v] for image in automorphisms(g)) for v in g}),
    "labelled_count": labelled_count,
    "degree_sequence": degrees,
    "min_degree": lambda g: min(degrees(g)),
    "max_degree": lambda g: max(degrees(g)),
    "triangles": lambda g: sum(nx.triangles(g).values()) // 3,
    "girth": lambda g: None if nx.is_forest(g) else nx.girth(g),
    "diameter": lambda g: nx.diameter(g) if nx.is_connected(g) else None,
    "radius": lambda g: nx.radius(g) if nx.is_connected(g) else None,
    "chromatic_number": chromatic_number,
    "independence_number": lambda g: clique_number(nx.complement(g)),
    "is_connected": nx.is_connected,
    "is_forest": nx.is_forest,
    "is_bipartite": nx.is_bipartite,
    "is_planar": nx.is_planar,
    "is_perfect": is_perfect,
    "is_regular": nx.is_regular,
    "weak_mlt": clique_number,  # tests/thresholds/weak/ checks the samples that show it
    "global_rigid_dimension": global_rigid_dimension,
    "ml_degree": ml_degree,
    "cut_vertices": cut_vertices,
    "matching_number": lambda g: len(nx.max_weight_matching(g)),
    "is_hamiltonian": is_hamiltonian,
    "spanning_trees": lambda g: round(nx.number_of_spanning_trees(g)),
    "spectral_radius": lambda g: pytest.approx(max(nx.adjacency_spectrum(g).real), abs=1e-11),
    "algebraic_connectivity": lambda g: (
        pytest.approx(nx.laplacian_spectrum(g)[1], abs=1e-11) if len(g) > 1 else None
    ),
}
GRAPH_VALUED = {"graph6": lambda g: g, "name": lambda g: g, "complement": nx.complement}


@pytest.fixture(scope="module")
def cases(catalogue):
    """All graphs on up to 6 vertices, and a sample of 7 to 11; those past 9 are computed."""
    graphs = nx.graph_atlas_g()[1:209]
    for order, many in [(7, 20), (8, 20), (9, 20), (10, 5), (11, 2)]:
        densities = np.linspace(0.25, 0.8, many)
        graphs += [nx.gnp_random_graph(order, p, seed) for seed, p in enumerate(densities)]
    return list(zip(graphs, catalogue.lookup_many(graphs), strict=True))


@pytest.mark.parametrize("name", [column.name for column in COLUMNS])
def test_column(name, cases):
    for graph, entry in cases:
        value = getattr(entry, name)
        if name not in GRAPH_VALUED:
            assert value == ORACLES[name](graph), entry
        elif value is not None or name != "name":
            assert nx.is_isomorphic(as_graph(value).to_networkx(), GRAPH_VALUED[name](graph))


@pytest.mark.parametrize("name", ["W12", "grid3x4", "P12", "C13"])
def test_what_is_given_of_a_larger_graph_is_right(name, catalogue):
    graph, entry = as_graph(name).to_networkx(), catalogue.lookup(name)
    assert entry.name == name
    assert entry.is_planar
    for column, oracle in ORACLES.items():
        if getattr(entry, column) is not None:
            assert getattr(entry, column) == oracle(graph), column


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("C200", {"weak_mlt": 2, "is_hamiltonian": True, "spanning_trees": 200, "cut_vertices": 0}),
        ("P300", {"matching_number": 150, "is_hamiltonian": False, "spanning_trees": 1}),
        ("a-b-c-a," + ",".join(map(str, range(60))), {"spanning_trees": 0, "components": 61}),
        ("K17", {"spanning_trees": 17**15, "global_rigid_dimension": 16, "spectral_radius": 16}),
        ("K18", {"spanning_trees": None, "algebraic_connectivity": 18}),  # 18¹⁶ > 2⁶³
        ("K7,8", {"is_hamiltonian": False, "weak_mlt": 2, "spanning_trees": 7**7 * 8**6}),
        ("W26", {"weak_mlt": 3, "mlt": 4, "is_circuit": True, "global_rigid_dimension": 2}),
    ],
)
def test_known_values_of_large_graphs(name, expected, catalogue):
    entry = catalogue.lookup(name)
    assert {column: getattr(entry, column) for column in expected} == expected


def test_the_weak_mlt_can_exceed_the_clique_number(catalogue):
    """The Grötzsch graph has no triangle, and yet no MLE with two samples."""
    grotzsch = nx.mycielski_graph(4)
    bits = {edge: 1 << place for place, edge in enumerate(grotzsch.edges)}
    orientations = np.arange(2 ** len(bits))
    for cycle in nx.simple_cycles(grotzsch, 5):  # the argument in docs/methods/weak-threshold.md
        steps = list(nx.utils.pairwise(cycle, cyclic=True))
        along, against = (sum(bits.get(step[::way], 0) for step in steps) for way in (1, -1))
        forward = np.bitwise_count((orientations ^ against) & (along | against))
        orientations = orientations[(forward > 1) & (forward < len(cycle) - 1)]
    assert not len(orientations)
    for entry in catalogue.lookup_many([grotzsch, nx.disjoint_union(grotzsch, nx.path_graph(2))]):
        assert (entry.clique_number, entry.chromatic_number, entry.weak_mlt) == (2, 4, 3)
