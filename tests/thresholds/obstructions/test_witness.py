import networkx as nx
import numpy as np
import pytest

from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.packed import adjacency_of, rows_of
from ggmcat.thresholds.obstructions.witness import find_witness, is_witness
from ggmcat.thresholds.rigidity.columns import are_circuits, completion_ranks, peel_each
from rigidity_oracles import matrix_of, rational_kernel, rational_stresses, two_sum

C4 = matrix_of(nx.cycle_graph(4))
K55 = matrix_of(nx.complete_bipartite_graph(5, 5))


@pytest.mark.parametrize(
    ("graph", "dimension"), [(nx.cycle_graph(5), 1), (two_sum(5), 3), (two_sum(6), 4)]
)
def test_a_witness_holds_in_rational_arithmetic(graph, dimension):
    circuit = matrix_of(graph)
    data = find_witness(circuit, dimension)
    (stress,) = rational_stresses(circuit, data)
    (generic,) = rational_stresses(circuit, np.random.default_rng(0).integers(999, size=data.shape))
    rank = len(graph) - len(rational_kernel(whole(stress)))
    assert rank == len(graph) - len(rational_kernel(whole(generic)))
    eigenvalues = np.linalg.eigvalsh((stress / stress.trace()).astype(float))
    assert np.sum(eigenvalues > 1e-13) == rank


def whole(fractions):
    return fractions * np.lcm.reduce([entry.denominator for entry in fractions.flat], dtype=object)


@pytest.mark.parametrize("order", range(3, 9))
def test_every_small_circuit_has_a_witness(order):
    """This proves again that the MLT is the gcr on so many vertices."""
    rows = rows_of(order, graph_classes(order))
    gcr = completion_ranks(rows, peel_each(rows))
    is_circuit = are_circuits(rows, gcr)
    assert is_circuit.any()
    for circuit, rank in zip(adjacency_of(rows[is_circuit]), gcr[is_circuit], strict=True):
        assert find_witness(circuit, rank - 2) is not None


def test_k55_has_none_as_its_only_stress_has_a_zero_diagonal():
    (stress,) = rational_stresses(K55, np.random.default_rng(0).integers(10**9, size=(10, 4)))
    assert stress.any()
    assert not stress.diagonal().any()
    assert find_witness(K55, 3) is None


def test_the_4_cycle_has_no_mle_exactly_when_its_points_lie_in_cyclic_order():
    # Buhl's condition. The last vertex is the hub, at infinity.
    assert is_witness(C4, np.array([[0, 1], [1, 1], [2, 1], [1, 0]]))
    assert not is_witness(C4, np.array([[1, 1], [0, 1], [2, 1], [1, 0]]))


@pytest.mark.parametrize(
    ("circuit", "data"),
    [
        (C4, [[0, 1], [0, 1], [2, 1], [1, 0]]),  # semidefinite, but below the generic rank
        (matrix_of(nx.path_graph(4)), [[0, 1], [0, 1], [2, 1], [1, 0]]),  # no generic stress
        (matrix_of(nx.complete_graph(4)), [[0, 1], [1, 1], [2, 1], [1, 0]]),  # several
        (C4, [[0, 1], [1, 1], [2, 1], [1, 5]]),  # not in the normal form
    ],
)
def test_degenerate_data_are_no_witness(circuit, data):
    assert not is_witness(circuit, np.array(data))
