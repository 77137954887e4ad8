import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.degrees import monodromy
from ggmcat.degrees.monodromy import Fibre, count_solutions
from ggmcat.degrees.tracking import track
from ggmcat.linalg.covariance import support


def closed_fibre(name):
    fibre = Fibre(Graph(name).adjacency(), np.random.default_rng(1))
    assert fibre.close()
    return fibre


@pytest.mark.parametrize("order", range(4, 10))
def test_cycles_against_the_formula_of_dinu_and_vodicka(order):
    assert count_solutions(Graph(f"C{order}")) == (order - 3) * 2 ** (order - 2) + 1


@pytest.mark.parametrize("side", range(2, 7))
def test_two_vertices_joined_to_many(side):
    assert count_solutions(Graph(f"K2,{side}")) == 2 * side + 1


def test_the_solutions_are_distinct_and_solve_the_likelihood_equations():
    fibre, known = closed_fibre("prism"), support(Graph("prism").adjacency())
    for point in fibre.points:
        covariance = fibre.data.copy()
        covariance[tuple(fibre.gaps.T)] = covariance[tuple(fibre.gaps.T[::-1])] = point
        assert np.abs(np.linalg.inv(covariance)[~known]).max() < 1e-7
    assert len(np.unique(fibre.points.round(4), axis=0)) == len(fibre.points) > 20


def test_a_path_ends_at_the_closed_form_of_a_chordal_graph():
    """On the path 0–1–2, the entry at the non-edge is S01·S12/S11."""
    start = np.array([[1, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 1]], complex)
    end = np.array([[2j, 3, 0], [3, 1 + 1j, -1j], [0, -1j, 4]])
    curves = np.array([[start, end - start - 1j * start, 1j * start]])
    ends, times = track(np.array([[2, 0]]), curves, [0] * 11, np.full((11, 1), 0.1 + 0j), 0.03)
    assert (times == 1).all() and ends == pytest.approx(-3j / (1 + 1j), abs=1e-9)


def test_a_path_through_a_pole_is_lost_there():
    start = np.array([[1, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 1]], complex)
    curves = np.array([[start, np.diag([0, -1 / 0.7, 0]), 0 * start]])
    _, (time,) = track(np.array([[2, 0]]), curves, [0], np.array([[0.1 + 0j]]), 0.03)
    assert time < 0.71


@pytest.mark.parametrize("shift", [0, 1e-2], ids=["a repeat", "no solution"])
def test_a_false_point_fails_the_check(shift):
    fibre = closed_fibre("C5")
    assert fibre.is_regular_and_distinct()
    fibre.points = np.vstack([fibre.points[bool(shift) :], fibre.points[:1] + 30 * shift])
    assert not fibre.is_regular_and_distinct()


def test_there_is_no_count_if_a_solution_is_always_out_of_reach(monkeypatch):
    """As when it is too large for double precision: every path is lost as it comes near."""

    def losing_the_largest(gaps, curves, curve_of, starts, pace):
        ends, times = track(gaps, curves, curve_of, starts, pace)
        too_large = np.linalg.norm(ends, axis=1) > limit
        return ends, np.where(too_large, 0.98, times)

    lengths = np.sort(np.linalg.norm(closed_fibre("C5").points, axis=1))
    limit = lengths[-2:].mean()
    monkeypatch.setattr(monodromy, "track", losing_the_largest)
    fibre = Fibre(Graph("C5").adjacency(), np.random.default_rng(1))
    assert not fibre.close() and len(fibre.points) == 16
    limit = 0
    assert count_solutions(Graph("C5")) is None


def test_paths_that_are_lost_near_poles_are_paired_off(monkeypatch):
    times = []

    def recorded(*arguments):
        times.append((found := track(*arguments))[1])
        return found

    monkeypatch.setattr(monodromy, "track", recorded)
    graph = Graph("GoMQzW")
    assert count_solutions(graph) == count_solutions(graph, 1) is not None
    assert np.count_nonzero(np.concatenate(times) < 1) > 20


@pytest.mark.parametrize(
    ("gap", "cosine", "is_one_path"), [(0.1, 0.8, True), (0.2, 0.8, False), (0.1, 0.6, False)]
)
def test_two_lost_ends_pair_only_if_close_in_time_and_aligned(
    gap, cosine, is_one_path, monkeypatch
):
    fibre = closed_fibre("C4")
    (curve,), (scale,) = fibre._random_loops(1)
    ends = 1e6 * np.array([[1, 0], [cosine, np.sqrt(1 - cosine**2)]], complex)
    monkeypatch.setattr(monodromy, "track", lambda *_: (ends, np.array([0.5, 0.5 - gap])))
    assert fibre._permutes(curve, scale, np.array([-1, 1, 2, 3, 4])) == is_one_path
