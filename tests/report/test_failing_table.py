import numpy as np
import pytest
from scipy.linalg import null_space

import ggmcat
from ggmcat.report.failing_table import failing_table


@pytest.mark.parametrize("name", ["K2", "K4", "C4", "C13", "W5", "W6", "double-banana"])
def test_the_table_has_one_stress_and_it_is_semidefinite(catalogue, name):
    graph = ggmcat.Graph(name)
    values, is_responsible = failing_table(graph, ggmcat.mlt(graph) - 1)
    # The likelihood has no maximum if a semidefinite matrix on the graph annuls the data.
    units = np.eye(graph.order)
    cells = [*graph.edges, *((v, v) for v in range(graph.order))]
    basis = np.array(
        [np.outer(units[i], units[j]) + np.outer(units[j], units[i]) for i, j in cells]
    )
    (weights,) = null_space((values @ basis).reshape(len(cells), -1).T).T
    stress = np.tensordot(weights, basis, 1)
    assert np.linalg.eigvalsh(stress / stress.trace())[0] > -1e-10
    assert (is_responsible == (abs(stress.diagonal()) > 1e-10)).all()


def test_there_is_none_with_enough_samples():
    assert failing_table(ggmcat.Graph("C4"), 3) is None
