"""The compiled search for certificates, against `decide`, which shares only the checks."""

import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.likelihood.existence import stacks
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.existence.proposals import COMPLETION, OBSTRUCTION
from ggmcat.linalg.covariance import correlation


def problems(order, rank, density, count=40):
    rng = np.random.default_rng(order)
    data = rng.normal(size=(count // 2, order, rank))
    graphs = np.triu(rng.random((count, order, order)) < density, 1)
    return correlation(data @ data.mT), np.arange(count) // 2, graphs | graphs.mT, rank


def decided(matrices, which, graphs, _):
    return [decide(matrices[k], graph).exists for k, graph in zip(which, graphs, strict=True)]


@pytest.mark.parametrize("size", [(4, 1, 0.1), (7, 2, 0.35), (9, 4, 0.65), (14, 3, 0.3)])
def test_the_kernel_alone_settles_random_problems_as_decide_does(size, monkeypatch):
    expected = decided(*problems(*size))
    monkeypatch.delattr(stacks, "decide")
    exists, fails = stacks.verdicts_of(*problems(*size))
    assert exists.tolist() == (~fails).tolist() == expected
    assert exists.any() and fails.any()


@pytest.mark.parametrize("kind", [COMPLETION, OBSTRUCTION])
def test_a_wrong_proposal_is_never_believed(kind, monkeypatch):
    def propose(*arguments):
        *_, candidates, kinds = arguments
        candidates[:], kinds[:] = np.eye(7), kind

    monkeypatch.setattr(stacks, "propose", propose)
    exists, fails = stacks.verdicts_of(*problems(7, 2, 0.35))
    assert exists.tolist() == (~fails).tolist() == decided(*problems(7, 2, 0.35))


def test_a_matrix_of_lower_rank_than_was_said():
    matrices, which, graphs, _ = problems(7, 2, 0.35)
    exists, _ = stacks.verdicts_of(matrices, which, graphs, 3)
    assert exists.tolist() == decided(matrices, which, graphs, 2)


def test_a_large_lattice_is_refuted_by_a_small_part_of_it(monkeypatch):
    monkeypatch.delattr(stacks, "decide")
    matrices, lattice = problems(100, 2, 0, count=4)[0], Graph("grid10x10").adjacency()
    assert stacks.verdicts_of(matrices, np.arange(2), np.array([lattice] * 2), 2)[1].all()


def test_a_blurred_obstruction_is_left_to_decide(monkeypatch):
    exact, expected = stacks.propose, decided(*problems(7, 2, 0.35))

    def blurred(*arguments):
        exact(*arguments)
        *_, candidates, kinds = arguments
        candidates[kinds == OBSTRUCTION] += 1e-9 * np.eye(7)

    monkeypatch.setattr(stacks, "propose", blurred)
    assert (~stacks.verdicts_of(*problems(7, 2, 0.35))[1]).tolist() == expected
