"""Bounds on the MLT of a graph's subgraphs from ranks and stresses, within an allowance of work."""

from bisect import bisect_left
from contextlib import suppress
from functools import partial

import numpy as np

from ggmcat.graphs.graph import Graph, members
from ggmcat.runtime.arrays import Bools
from ggmcat.thresholds.any_size import parts
from ggmcat.thresholds.bounds import MAX_CIRCUIT_EDGES, full_rank
from ggmcat.thresholds.derivation import Argument, Derivation, Finding, Obstruction
from ggmcat.thresholds.obstructions.search import (
    AnyFramework,
    CircuitSearch,
    Miss,
    by_gluing,
    by_orthogonal_vectors,
    by_witness,
    find_obstruction,
)
from ggmcat.thresholds.peeling import Core, least_gcr
from ggmcat.thresholds.rigidity.framework import Framework, conditions_shape
from ggmcat.thresholds.rigidity.lanczos import LargeFramework

# Work is estimated from sizes, in steps of about a nanosecond. A limit on the time really taken
# would give answers that differ between machines.
_LARGEST_RANK = 15 * 10**9  # the most for one rank
_QUICK_RANK = 2 * 10**8  # a rank this cheap is always found by elimination
_ALLOWANCE = 4 * 10**10  # for all the ranks of one graph
_FAILED_SEARCH = _ALLOWANCE // 20  # charged for each search that finds no obstruction


class _TooCostly(Exception):
    pass


class RankBounds:
    """Each method improves the bounds found so far for a subgraph, given that one's cores."""

    def __init__(self, graph: Graph, *, seek_witnesses: bool) -> None:
        self.was_too_large = False
        """Whether some step has been cut short, so that a part of the graph may show more."""
        searches = [by_orthogonal_vectors] + ([by_witness] if seek_witnesses else [])
        self._searches: list[CircuitSearch] = [partial(by_gluing, searches), *searches]
        self._adjacency = graph.adjacency()
        self._allowance, self._held_back = _ALLOWANCE, _LARGEST_RANK
        self._last_dependent: dict[tuple[int, int], AnyFramework] = {}

    def with_gcr(self, found: Finding, cores: list[Core]) -> Finding | None:
        """Find the least dimension in which the edges are independent, if that is affordable."""
        least = least_gcr(cores, found.lower.value) - 1
        surely_dependent = {least - 1}

        def is_independent(dimension: int) -> bool:
            core = cores[dimension + 1]  # a vertex with fewer neighbours lies in no circuit
            if not core.vertices or not (tested := self._framework(core, dimension)).stress_count:
                return True
            if tested.is_conclusive or tested.is_rigid:
                surely_dependent.add(dimension)
            return False

        with suppress(_TooCostly):
            # The count of edges nearly always gives the dimension, or falls short of it by 1.
            dimension = next(filter(is_independent, (least, least + 1)), 0) or bisect_left(
                range(len(cores) - 2), True, lo=least + 2, key=is_independent
            )
            upper = Derivation(dimension + 1, Argument.RANK, cores[dimension + 1].vertices)
            gcr = upper.value if dimension - 1 in surely_dependent else None
            return found.improved(upper=upper)._replace(gcr=gcr)
        return None

    def with_stresses(self, found: Finding, cores: list[Core], ceiling: int) -> Finding:
        """Seek a subgraph that forces an MLT of `ceiling`, then of 1 less, and then bisect."""
        target = first_target = ceiling
        with suppress(_TooCostly):
            while target > found.lower.value:
                core = cores[target - 1]
                framework = self._framework(core, target - 2)
                outcome = find_obstruction(framework, self._searches, self._make_framework)
                if isinstance(outcome, Obstruction):
                    lower = Derivation(target, outcome.argument, core.vertices, None, outcome)
                    found = found.improved(lower=lower)
                else:
                    ceiling = target - 1
                if outcome is Miss.NONE_EXISTS:
                    upper = Derivation(ceiling, Argument.ZERO_DIAGONAL, core.vertices)
                    found = found.improved(upper=upper)
                self._allowance -= _FAILED_SEARCH * (outcome is Miss.NONE_FOUND)
                self.was_too_large |= outcome is Miss.TOO_LARGE
                middle = (found.lower.value + ceiling + 1) // 2
                target = ceiling if target == first_target else middle
        return found

    def quick_part(self, vertices: int) -> int:
        """A dense part of these vertices, whose ranks take a moment."""
        return parts.dense_part(self._adjacency, vertices, partial(_excess, _QUICK_RANK))

    def largest_part(self, vertices: int) -> int:
        """A dense part that is as large as one more rank allows, for which work is held back."""
        self._allowance, self._held_back = max(self._allowance, self._held_back), 0
        work = min(self._allowance, _LARGEST_RANK)
        return parts.dense_part(self._adjacency, vertices, partial(_excess, max(work, 1)))

    def loosely_joined_parts(self, core: Core) -> list[int]:
        return parts.loosely_joined_parts(self._adjacency, core.vertices)

    def _framework(self, core: Core, dimension: int) -> AnyFramework:
        if framework := self._last_dependent.get((core.vertices, dimension)):
            return framework
        kept = np.array(members(core.vertices))
        framework = self._make_framework(self._adjacency.take(kept, 0).take(kept, 1), dimension)
        if framework.stress_count:
            self._last_dependent = {(core.vertices, dimension): framework}
        return framework

    def _make_framework(self, adjacency: Bools, dimension: int) -> AnyFramework:
        """By elimination, unless Lanczos's method is cheaper and either suffices or has to."""
        edges = int(np.count_nonzero(adjacency)) // 2
        elimination = _elimination_work(adjacency, edges, dimension)
        lanczos = _lanczos_work(len(adjacency), edges, dimension)
        if elimination > max(lanczos, _QUICK_RANK):
            self._spend(lanczos)
            large = LargeFramework(adjacency, dimension)
            if edges > MAX_CIRCUIT_EDGES or not large.stress_count or large.is_globally_rigid():
                return large
        self._spend(elimination)
        return Framework(adjacency, dimension)

    def _spend(self, work: int) -> None:
        if work > min(_LARGEST_RANK, self._allowance):
            self.was_too_large = True
            raise _TooCostly
        self._allowance -= work


def _elimination_work(adjacency: Bools, edges: int, dimension: int) -> int:
    """A dense graph has a small matrix. A sparse one has a large matrix, with many zeros."""
    if (if_sparse := edges**3 // 100) <= _QUICK_RANK:
        return if_sparse
    rows, columns = conditions_shape(adjacency, dimension)
    if_dense = rows * columns * (min(rows, columns) + 100) // 15 + rows * dimension**2
    return min(if_dense, if_sparse) if edges <= MAX_CIRCUIT_EDGES else if_dense


def _excess(work: int, order: int, edges: int) -> float:
    """How many times this much work a graph of this size needs for a rank that decides it."""
    dimension = bisect_left(range(order), edges, key=lambda dimension: full_rank(order, dimension))
    return _lanczos_work(order, edges, dimension) / work


def _lanczos_work(order: int, edges: int, dimension: int) -> int:
    """There is a pass over the edges for each unit of the rank."""
    return min(edges, order * dimension) * edges * (20 + dimension) // 2
