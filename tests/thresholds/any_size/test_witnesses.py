import json
import random

import networkx as nx
import pytest

from ggmcat import Graph
from ggmcat.thresholds.any_size.explain import explain
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.bounds import Effort
from rigidity_oracles import cone, two_sum
from witness_checks import check_mlt_lower, check_mlt_upper, check_weak_lower, check_weak_upper

CHECKS = {
    "mlt_lower": check_mlt_lower,
    "mlt_upper": check_mlt_upper,
    "weak_mlt_lower": check_weak_lower,
    "weak_mlt_upper": check_weak_upper,
}
K55 = nx.complete_bipartite_graph(5, 5)


def glued(pieces, seed):
    """Each piece is glued to the earlier ones along a random edge, which is then removed."""
    rng, graph = random.Random(seed), pieces[0].copy()
    for piece in pieces[1:]:
        hinge = dict(zip(next(iter(piece.edges)), rng.choice(list(graph.edges)), strict=True))
        names = {vertex: hinge.get(vertex, max(graph) + 1 + vertex) for vertex in piece}
        graph = nx.compose(graph, nx.relabel_nodes(piece, names))
        graph.remove_edge(*hinge.values())
    return Graph(nx.to_numpy_array(graph, rng.sample(list(graph), len(graph)), dtype=bool))


@pytest.mark.parametrize(("size", "count"), [(5, 6), (5, 10), (6, 8), (5, 120)])
def test_glued_circuits_are_decided_in_any_labelling(size, count):
    for seed in range(max(1, 40 // count)):
        graph = glued([nx.complete_graph(size)] * count, seed)
        assert mlt_bounds(graph, effort=Effort.RANKS)[:2] == (size, size)
    if count <= 10:
        witness = explain(graph).lower_reason.witness
        assert len(witness["pieces"]) == count
        check_mlt_lower(graph.to_networkx(), witness)


def test_a_piece_with_no_semidefinite_stress_spoils_the_whole():
    assert mlt_bounds(glued([nx.complete_graph(5)] * 3 + [K55], 0))[:3] == (4, 4, 5)


def test_each_witness_can_be_checked_without_ggmcat(run):
    graphs = [nx.gnp_random_graph(n, p, n) for n in (1, 6, 9, 12, 16) for p in (0.3, 0.5, 0.8)]
    graphs += [K55, cone(K55), nx.disjoint_union(K55, two_sum(5)), two_sum(7), nx.wheel_graph(14)]
    graphs += [nx.mycielski_graph(4), nx.disjoint_union(K55, nx.octahedral_graph())]
    graphs += [Graph("Jt~^jwtLHi_")]
    names, seen = [Graph(graph).graph6 for graph in graphs], set()
    for row in run("lookup", *names, "--explain", "--format", "json").json():
        for key, check in CHECKS.items():
            assert row["witness"][key]["bound"] == row[key]
            check(nx.from_graph6_bytes(row["input"].encode()), row["witness"][key])
            seen.add(row["witness"][key]["argument"])
    assert seen >= {"glued", "globally_rigid", "orthogonal", "core", "sample", "orientations"}


def test_a_witness_has_the_users_names_and_is_json_in_a_csv(run):
    text = run("lookup", "x-y-z-x,z-w", "--explain", "--columns", "mlt", "--format", "csv").stdout
    witness = json.loads(text[text.index('"{') + 1 : text.rindex('"')].replace('""', '"'))
    assert witness["mlt_lower"] == {"bound": 3, "argument": "clique", "vertices": ["x", "y", "z"]}
