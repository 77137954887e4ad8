"""Checks of the witnesses of `lookup --explain`, as docs/commands/lookup.md describes them.

Each takes a networkx graph and asserts. They share no code with ggmcat.
"""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, milp

from rigidity_oracles import is_circuit, rigidity_rank


def is_positive_definite(matrix):
    """By elimination in fractions."""
    rest = np.array(matrix, object) * Fraction(1)
    while len(rest) and rest[0, 0] > 0:
        rest = rest[1:, 1:] - np.outer(rest[0, 1:], rest[0, 1:]) / rest[0, 0]
    return not len(rest)


def has_good_orientation(graph, longest=6):
    """Whether each short cycle can have two edges each way, as an integer program."""
    edges, rows, limits = list(graph.edges), [], []
    for cycle in nx.simple_cycles(graph, longest):
        steps = set(nx.utils.pairwise(cycle, cyclic=True))
        rows.append([(edge in steps) - (edge[::-1] in steps) for edge in edges])
        limits.append(np.array([2, len(cycle) - 2]) - rows[-1].count(-1))
    if not rows:
        return True
    constraint = LinearConstraint(rows, *np.transpose(limits))
    return milp(np.zeros(len(edges)), constraints=constraint, integrality=1, bounds=(0, 1)).success


def check_clique(graph, vertices):
    assert all(graph.has_edge(*pair) for pair in combinations(vertices, 2))


def remove_in_turn(graph, vertices, bound):
    graph = graph.copy()
    for vertex in vertices:
        assert graph.degree(vertex) < bound
        graph.remove_node(vertex)
    return graph


def check_weak_lower(graph, witness):
    if witness["argument"] == "clique":
        check_clique(graph, witness["vertices"])
        assert len(set(witness["vertices"])) == witness["bound"]
        return
    for vertex in witness["vertices"]:
        check_clique(graph, [vertex, *witness["apexes"]])
    assert witness["bound"] == 3 + len(witness["apexes"])
    assert not has_good_orientation(graph.subgraph(witness["vertices"]))


def check_weak_upper(graph, witness):
    if witness["argument"] == "mlt":
        return
    graph = remove_in_turn(graph, witness["removed"], witness["bound"])
    row = {vertex: k for k, members in enumerate(witness["classes"]) for vertex in members}
    assert set(row) == set(graph) and all(row[u] != row[v] for u, v in graph.edges)
    if witness["argument"] == "colouring":
        assert len(witness["classes"]) <= witness["bound"]
        return
    data, completion = np.array(witness["data"], object), np.array(witness["completion"], object)
    assert data.shape[1] == witness["bound"] and np.array_equal(completion, completion.T)
    for u, v in [*graph.edges, *zip(graph, graph, strict=True)]:
        assert completion[row[u], row[v]] == data[row[u]] @ data[row[v]]
    assert is_positive_definite(completion)


def check_mlt_lower(graph, witness):
    bound, vertices = witness["bound"], witness["vertices"]
    match witness["argument"]:
        case "clique":
            check_weak_lower(graph, witness)
        case "cone":
            (part,) = witness["parts"]
            for vertex in part["vertices"]:
                check_clique(graph, [vertex, *vertices])
            assert bound == part["bound"] + len(vertices)
            check_mlt_lower(graph, part)
        case "edge_count" | "catalogue":
            inside = graph.subgraph(vertices)
            assert bound <= 4 or len(inside) <= 9
            assert rigidity_rank(inside, bound - 2) < inside.size()
        case _:
            assert all(graph.has_edge(*edge) for edge in witness["edges"])
            check_obstruction(witness, bound - 2)


def check_obstruction(witness, dimension):
    graph = nx.empty_graph(witness["vertices"])
    graph.add_edges_from(witness["edges"])
    assert rigidity_rank(graph, dimension) < graph.size()
    match witness["argument"]:
        case "small_circuit":
            assert dimension <= 2 or len(graph) <= 9
        case "globally_rigid":
            data = np.random.default_rng(0).standard_normal((len(graph), dimension + 1))
            stress = stresses(graph, data).sum(axis=0)
            assert np.linalg.matrix_rank(stress, 1e-9) == len(graph) - dimension - 1
        case "glued":
            edges = set()
            for piece in witness["pieces"]:
                assert is_circuit(nx.Graph(piece["edges"]), dimension)
                check_obstruction(piece, dimension)
                edges ^= set(map(frozenset, piece["edges"]))
            assert edges == set(map(frozenset, graph.edges))
        case argument:
            assert argument in ("orthogonal", "witness")
            (stress,) = stresses(graph, np.array(witness["data"], float))
            assert np.linalg.eigvalsh(stress * np.sign(stress.trace()))[0] > -1e-8


def stresses(graph, data):
    """A basis of the symmetric matrices on the edges and the diagonal that annihilate `data`."""
    places = np.argwhere(np.triu(nx.to_numpy_array(graph) + np.eye(len(graph))))
    units = np.zeros((len(places), len(graph), len(graph)))
    for unit, (i, j) in zip(units, places, strict=True):
        unit[i, j] = unit[j, i] = 1
    return np.tensordot(null_space((units @ data).reshape(len(units), -1).T, 1e-10).T, units, 1)


def check_mlt_upper(graph, witness):
    bound, vertices, parts = witness["bound"], witness["vertices"], witness.get("parts", [])
    match witness["argument"]:
        case "peeling":
            assert not remove_in_turn(graph, vertices, bound)
        case "rank" | "catalogue":
            assert rigidity_rank(graph, bound - 1) == graph.size()
        case "cone":
            assert bound == parts[0]["bound"] + len(vertices)
            check_mlt_upper(graph.subgraph(graph.nodes - vertices), parts[0])
        case "core":
            assert bound >= parts[0]["bound"]
            check_mlt_upper(nx.k_core(nx.Graph(graph), bound), parts[0])
        case "split":
            for part in parts:
                assert bound >= part["bound"]
                check_mlt_upper(graph.subgraph(extent(part)), part)
        case "zero_diagonal":
            data = np.random.default_rng(0).standard_normal((len(graph), bound))
            while len(basis := stresses(graph, data)):
                kept = np.abs(basis.diagonal(axis1=1, axis2=2)).max(axis=0) > 1e-9
                assert not kept.all()
                if not kept.any():
                    break
                graph, data = nx.Graph(nx.to_numpy_array(graph)[np.ix_(kept, kept)]), data[kept]
        case argument:
            assert argument in ("bipartite", "complete_bipartite") and nx.is_bipartite(graph)
            assert bound * (bound + 1) // 2 >= len(graph)


def extent(witness):
    inner = extent(witness["parts"][0]) if witness["argument"] == "cone" else []
    return [*witness["vertices"], *inner]
