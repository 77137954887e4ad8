import json

import duckdb
import networkx as nx
import numpy as np
import pytest

from ggmcat import Catalogue
from ggmcat.store.checking.weak_samples import check_weak_samples
from ggmcat.thresholds.weak import samples
from ggmcat.thresholds.weak.samples import are_completions, find_samples, zero_completions
from rigidity_oracles import matrix_of
from witness_checks import is_positive_definite


def test_stored_samples_have_an_mle(catalogue):
    rows = catalogue.query(
        """SELECT graph6, weak_mlt, data, completion FROM ggmcat_weak_samples JOIN graphs
           USING (graph6)"""
    ).records
    assert len(rows) > 50
    for graph6, weak_mlt, data, completion in rows:
        data = np.array(json.loads(data))
        known = matrix_of(nx.from_graph6_bytes(graph6.encode())) | np.eye(len(data), dtype=bool)
        matrix = np.array(json.loads(completion)) if completion else data @ data.T * known
        assert data.shape[1] == weak_mlt
        assert np.array_equal(matrix[known], (data @ data.T)[known])
        assert np.array_equal(matrix, matrix.T) and is_positive_definite(matrix.tolist())


def test_just_the_maximal_graphs_that_no_colouring_settles_have_samples(catalogue):
    maximal = catalogue.query(
        """SELECT g.graph6 FROM (FROM graphs WHERE vertices <= 8 AND chromatic_number > weak_mlt) g,
               unnest(edge_additions(g.graph6)) AS t(denser) JOIN graphs h ON h.graph6 = denser
           GROUP BY g.graph6 HAVING bool_and(h.clique_number > g.clique_number)"""
    )
    stored = catalogue.query("SELECT graph6 FROM ggmcat_weak_samples WHERE graph6 < 'H'")
    assert sorted(stored) == sorted(maximal) and len(stored) > 10


def test_no_sample_is_smaller_than_a_clique_and_none_depends_on_the_batch():
    graphs = np.array([matrix_of(nx.gnp_random_graph(9, 0.45, seed)) for seed in range(30)])
    cliques = [max(map(len, nx.find_cliques(nx.Graph(graph)))) for graph in graphs]
    together = find_samples(graphs, 3)
    assert together.graphs.tolist() == [k for k, clique in enumerate(cliques) if clique <= 3]
    assert 5 < len(together.graphs) < 25
    for graph, data in zip(together.graphs, together.data, strict=True):
        assert np.array_equal(find_samples(graphs[[graph]], 3).data, [data])


def test_the_exact_check_never_passes_a_matrix_that_is_not_definite():
    rng = np.random.default_rng(0)
    graphs = np.array([matrix_of(nx.gnp_random_graph(6, 0.5, seed)) for seed in range(300)])
    data = rng.integers(-40, 40, (300, 6, 3))
    matrices = zero_completions(graphs, data)
    passed = are_completions(graphs, data, matrices)
    definite = np.array([is_positive_definite(matrix.tolist()) for matrix in matrices])
    assert not (passed & ~definite).any()
    assert 20 < 0.95 * definite.sum() < passed.sum() < 250
    assert not are_completions(graphs, data, matrices + np.eye(6, dtype=int)).any()
    # Products of these would wrap round to the same 64 bits.
    assert not are_completions(graphs, data + np.iinfo(int).min, matrices).any()


def test_the_exact_check_does_not_trust_the_cholesky_factor(monkeypatch):
    """With a factor of zero, only a matrix whose diagonal strictly dominates can pass."""
    monkeypatch.setattr(samples, "_cholesky", lambda matrices: np.zeros(matrices.shape))
    data = np.array([[[1, 1], [1, 1]], [[2, 1], [1, 2]]])  # the first has no MLE
    edges = np.array([~np.eye(2, dtype=bool)] * 2)
    assert are_completions(edges, data, data @ data.mT).tolist() == [False, True]


@pytest.mark.parametrize(
    "doctoring",
    [
        "DELETE FROM ggmcat_weak_samples",
        "UPDATE ggmcat_weak_samples SET data = '[[1, 0], [1, 0], [0, 1], [0, 1], [1, 0]]'",
        "UPDATE ggmcat_weak_samples SET data = '[[1, 2], [3]]'",
        "UPDATE ggmcat_weak_samples SET data = 'x'",
        "UPDATE ggmcat_weak_samples SET completion = data",
    ],
)
def test_a_doctored_sample_is_noticed(doctoring, small):
    with duckdb.connect(small) as connection:
        connection.execute(f"{doctoring} WHERE length(graph6) = 3")  # the one graph is C5
    with Catalogue(small) as catalogue:
        assert list(check_weak_samples(catalogue)) == [catalogue.lookup("C5").graph6]
