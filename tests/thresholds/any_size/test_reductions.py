import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from ggmcat import watching
from ggmcat.graphs.convert import as_graph
from ggmcat.thresholds.any_size import reductions, subgraph_ranks
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.bounds import Effort, UndecidedThreshold, complete_bipartite_mlt
from ggmcat.thresholds.obstructions import search
from ggmcat.thresholds.rigidity import framework, lanczos
from rigidity_oracles import completion_rank, cone, two_sum

K = nx.complete_bipartite_graph


def bounds_of(graph, **options):
    return mlt_bounds(as_graph(graph), **options)


def glued(first, second, shared):
    """The graphs side by side, with the vertices `shared` in both."""
    moved = {vertex: (vertex, "second") for vertex in second if vertex not in shared}
    return nx.compose(first, nx.relabel_nodes(second, moved))


@pytest.mark.parametrize(
    ("graph", "mlt", "gcr"),
    [
        (nx.empty_graph(30), 1, 1),
        (nx.path_graph(30), 2, 2),
        (nx.petersen_graph(), 3, 3),
        (nx.grid_2d_graph(10, 10), 3, 3),
        (nx.cycle_graph(1000), 3, 3),
        (nx.icosahedral_graph(), 4, 4),  # a triangulated sphere is minimally rigid in space
        (nx.complete_graph(20), 20, 20),
        (two_sum(7), 7, 7),
        (two_sum(12), 12, 12),
        # Blekherman and Sinn, and reductions to their graphs
        (K(5, 5), 4, 5),
        (K(6, 6), 5, 6),
        (K(4, 40), 5, 5),
        (K(100, 100), 20, None),
        (cone(K(5, 5)), 5, 6),
        (cone(cone(K(6, 6))), 7, 8),
        (nx.compose(K(5, 5), nx.Graph([(10, 0), (10, 1), (10, 6)])), 4, 5),
        (nx.compose(K(7, 7), nx.Graph([(14, 0), (14, 1), (14, 7), (14, 8)])), 5, 7),
        (nx.restricted_view(K(10, 10), [], [(0, 10)]), 6, 9),
        (nx.compose(K(12, 12), nx.Graph([(0, 1)])), 7, 12),
        (glued(K(5, 5), K(5, 5), ()), 4, 5),
        (glued(K(5, 5), K(5, 5), (0, 5)), 4, 5),
        (glued(K(7, 7), nx.complete_graph(6), (0,)), 6, 7),
    ],
)
def test_known_thresholds(graph, mlt, gcr):
    found = bounds_of(graph)
    assert (found.mlt, found.gcr) == (mlt, gcr)


def test_chordal_graphs_are_exact_without_a_rank():
    for seed in range(30):
        graph, _ = nx.complete_to_chordal_graph(nx.gnm_random_graph(18, 20 + seed, seed))
        assert bounds_of(graph, effort=Effort.COUNTING).mlt == max(map(len, nx.find_cliques(graph)))


def test_the_bounds_meet_on_99_in_100_random_graphs():
    rng = np.random.default_rng(0)
    graphs = [nx.gnp_random_graph(rng.integers(10, 31), rng.random(), rng) for _ in range(500)]
    found = [bounds_of(graph) for graph in graphs]
    assert sum(each.mlt is not None for each in found) >= 495
    assert [each.gcr for each in found[:30]] == [completion_rank(graph) for graph in graphs[:30]]
    quick = [bounds_of(graph, effort=Effort.COUNTING) for graph in graphs]
    assert sum(each.mlt is None for each in quick) > 200
    for rough, fine in zip(quick, found, strict=True):
        assert rough.lower <= fine.lower <= fine.upper <= fine.gcr <= rough.upper


def test_the_catalogue_withheld(catalogue):
    rows = catalogue.query("SELECT graph6, mlt FROM graphs WHERE hash(graph6) % 100 = 0").records
    assert len(rows) > 2000
    for graph6, mlt in rows:
        assert bounds_of(graph6)[:3] == (mlt, mlt, mlt)


def test_the_rules_for_bipartite_graphs_cones_and_clique_sums_hold_in_the_catalogue(catalogue):
    def mlt(graph):
        return catalogue.bounds(as_graph(graph)).mlt

    for a in range(1, 9):
        for b in range(1, 10 - a):
            assert mlt(K(a, b)) == complete_bipartite_mlt(a, b)
    for seed in range(100):
        graph = nx.gnp_random_graph(8, seed / 100, seed)
        assert mlt(cone(graph)) == mlt(graph) + 1
        parts = [nx.gnp_random_graph(6, seed / 100, seed + side) for side in (0, 100)]
        parts = [nx.compose(part, nx.complete_graph(3)) for part in parts]
        assert mlt(glued(*parts, (0, 1, 2))) == max(map(mlt, parts))


def test_a_core_that_fits_is_looked_up():
    asked = []

    def known(graph):
        asked.append(graph.names)
        return 3

    assert bounds_of(glued(K(3, 3), nx.path_graph(20), (0,)), known=known).mlt == 3
    assert asked == [(0, 1, 2, 3, 4, 5)]


def test_the_gcr_is_not_passed_off_as_the_mlt(monkeypatch):
    monkeypatch.setattr(search, "data_with_semidefinite_stress", lambda *_: None)
    monkeypatch.setattr(search, "split_at_hinges", lambda circuit, _: [circuit])
    assert bounds_of(two_sum(6)).mlt == 6  # by a witness
    found = bounds_of(two_sum(12))  # too large for one
    assert found[:3] == (11, 12, 12)
    assert found.mlt is None


def test_zeros_on_the_diagonal_give_the_bipartite_formula_again(monkeypatch):
    monkeypatch.setattr(reductions, "bipartition", lambda *_: None)
    for a in range(2, 10):
        for b in range(a, 14):
            assert bounds_of(K(a, b)).mlt == complete_bipartite_mlt(a, b)


def test_a_sparse_graph_on_1000_vertices():
    # Its 2,500 edges exceed the 1,997 that can be independent in the plane.
    assert bounds_of(nx.random_regular_graph(5, 1000, seed=0))[:3] == (4, 4, 4)
    # 3,000 edges exceed the 2,994 of dimension 3, and take a global rigidity test.
    assert bounds_of(nx.random_regular_graph(6, 1000, seed=0))[:3] == (5, 5, 5)


@pytest.fixture
def low_limits(monkeypatch):
    """Limits at which some hundreds of edges are handled as tens of thousands really are."""
    for module in (reductions, subgraph_ranks):
        monkeypatch.setattr(module, "MAX_CIRCUIT_EDGES", 100)
    monkeypatch.setattr(subgraph_ranks, "_QUICK_RANK", 10**5)
    monkeypatch.setattr(subgraph_ranks, "_LARGEST_RANK", 3 * 10**7)


@pytest.mark.parametrize(("order", "density"), [(70, 0.5), (150, 0.08), (300, 0.025)])
def test_lanczos_decides_what_elimination_does(order, density, request, monkeypatch):
    graph = nx.gnp_random_graph(order, density, seed=1)
    expected = bounds_of(graph)
    request.getfixturevalue("low_limits")
    monkeypatch.setattr(subgraph_ranks, "_elimination_work", lambda *_: 10**20)
    assert bounds_of(graph) == expected
    assert expected.mlt > 4


def test_a_hint_from_lanczos_is_never_a_bound(low_limits, monkeypatch):
    """With coordinates of 0 and 1, ranks are often too low."""
    monkeypatch.setattr(subgraph_ranks, "_elimination_work", lambda *_: 10**20)
    monkeypatch.setattr(lanczos, "_COORDINATES", 2)
    misled = 0
    for seed in range(12):
        graph = nx.gnm_random_graph(40, 110 + 12 * seed, seed)
        found, truth = bounds_of(graph), completion_rank(graph)
        assert found.lower <= truth <= found.upper
        assert found.gcr in (None, truth)
        misled += found.mlt is None
    assert misled > 2


@pytest.mark.parametrize("method", ["elimination", "lanczos"])
def test_a_long_rank_reports_its_progress_and_a_short_one_does_not(method, request, monkeypatch):
    told = []
    with watching(lambda stage, done, total: told.append((done, total))):
        bounds_of(nx.gnp_random_graph(30, 0.5, seed=1))
        assert not told
        monkeypatch.setattr(framework, "_WORTH_TELLING", 1000 if method == "elimination" else 10**9)
        if method == "lanczos":
            request.getfixturevalue("low_limits")
            monkeypatch.setattr(subgraph_ranks, "_elimination_work", lambda *_: 10**20)
        bounds_of(nx.gnp_random_graph(60, 0.5, seed=1))
    assert any(0 < done < total for done, total in told)


def test_with_no_allowance_only_counting_is_left(monkeypatch):
    graph = nx.gnm_random_graph(20, 100, seed=0)
    monkeypatch.setattr(subgraph_ranks, "_ALLOWANCE", 0)
    assert bounds_of(graph) == bounds_of(graph, effort=Effort.COUNTING)


def test_past_the_limit_the_lower_bound_is_that_of_a_subgraph_within_it(low_limits):
    graph = nx.gnp_random_graph(150, 0.5, seed=1)
    within = [bounds_of(graph.subgraph(range(order))) for order in range(60, 150, 8)]
    decided = [each.mlt for each in within if each.mlt]
    assert 0 < len(decided) < len(within)
    assert max(decided) <= bounds_of(graph).lower < bounds_of(graph).upper


def test_loosely_joined_parts_are_bounded_each_by_itself(low_limits):
    parts = [nx.gnp_random_graph(order, 0.5, seed=order) for order in (50, 60, 55)]
    graph = nx.disjoint_union_all(parts)
    graph.add_edges_from((vertex, (vertex + 62) % 165) for vertex in range(0, 165, 4))
    assert bounds_of(graph).lower == max(bounds_of(part).mlt for part in parts) > 15


def test_a_graph_too_large_for_a_rank_is_split_at_its_cliques():
    graph = glued(K(90, 90), cone(K(9, 9)), (0,))
    assert bounds_of(graph)[:3] == (19, 19, None)


def test_a_tight_cluster_is_found_in_a_graph_that_is_too_large_for_a_rank(low_limits):
    dense = nx.gnp_random_graph(40, 0.5, seed=0)
    graph = nx.compose(nx.random_regular_graph(22, 400, seed=0), dense)
    assert bounds_of(graph).lower >= bounds_of(dense).mlt > 10


def test_cheap_bounds_import_no_numerical_library():
    script = (
        "import sys; from ggmcat.graphs.convert import as_graph;"
        "from ggmcat.thresholds.any_size.reductions import mlt_bounds;"
        "print(mlt_bounds(as_graph('C50')).mlt, {'numpy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "3 set()"


def test_the_error_carries_its_bounds_between_processes():
    error = pickle.loads(pickle.dumps(UndecidedThreshold(7, 12)))
    assert (error.lower, error.upper) == (7, 12)
    assert "between 7 and 12" in str(error)


def test_a_graph_too_large_for_a_rank_is_bounded_by_a_part_of_it(catalogue, low_limits):
    # It contains K50,50, whose MLT is 14, and its edges alone force no more than 4.
    found = catalogue.explain("K2,50,50")
    assert 6 < found.lower <= found.upper
    assert found.upper >= 14
    assert len(found.lower_reason.vertices) < 102
