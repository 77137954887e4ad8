"""Bounds on the MLT of a graph's subgraphs from ranks and stresses, within an allowance of work."""

from bisect import bisect_left
from contextlib import suppress

import numpy as np

from ggmcat.graphs.graph import Graph, members
from ggmcat.runtime.arrays import Bools
from ggmcat.thresholds.bounds import MAX_RANK_EDGES
from ggmcat.thresholds.evidence import Argument, Evidence, Finding
from ggmcat.thresholds.framework import Framework
from ggmcat.thresholds.obstructions import Miss, Obstruction, find_obstruction
from ggmcat.thresholds.peeling import Core

# An elimination counts as edges³ of work. A limit in seconds would give irreproducible answers.
_ALLOWANCE = 4 * MAX_RANK_EDGES**3
_FAILED_SEARCH = _ALLOWANCE // 20


class _TooCostly(Exception):
    pass


class RankBounds:
    """Each method improves the bounds found so far for a subgraph, given that one's cores."""

    def __init__(self, graph: Graph, *, seek_witnesses: bool) -> None:
        self._seek_witnesses = seek_witnesses
        self._adjacency = graph.adjacency()
        self._allowance = _ALLOWANCE
        self._last_dependent: dict[tuple[int, int], Framework] = {}

    def with_gcr(self, found: Finding, cores: list[Core]) -> Finding:
        """Find the least dimension in which the edges are independent."""

        def is_independent(dimension: int) -> bool:
            core = cores[dimension + 1]  # a vertex with fewer neighbours lies in no circuit
            return not core.vertices or not self._framework(core, dimension).stress_count

        least = found.lower.value - 1
        while any(core.has_too_many_edges(least) for core in cores[least + 1 :]):
            least += 1
        with suppress(_TooCostly):
            # The count of edges nearly always gives the dimension, or falls short of it by 1.
            dimension = next(filter(is_independent, (least, least + 1)), 0) or bisect_left(
                range(len(cores) - 2), True, lo=least + 2, key=is_independent
            )
            upper = Evidence(dimension + 1, Argument.RANK, cores[dimension + 1].vertices)
            return found.improved(upper=upper)._replace(gcr=upper.value)
        return found

    def with_stresses(self, found: Finding, cores: list[Core]) -> Finding:
        """Seek a subgraph that forces the upper bound and, failing that, bisect for the best."""
        target = ceiling = found.upper.value
        with suppress(_TooCostly):
            while target > found.lower.value:
                core = cores[target - 1]
                framework = self._framework(core, target - 2)
                outcome = find_obstruction(framework, self._make_framework, self._seek_witnesses)
                if isinstance(outcome, Obstruction):
                    lower = Evidence(target, outcome.argument, core.vertices, None, outcome)
                    found = found.improved(lower=lower)
                else:
                    ceiling = target - 1
                    if outcome is Miss.NONE_EXISTS:
                        upper = Evidence(ceiling, Argument.ZERO_DIAGONAL, core.vertices)
                        found = found.improved(upper=upper)
                    else:
                        self._allowance -= _FAILED_SEARCH
                target = (found.lower.value + ceiling + 1) // 2
        return found

    def _framework(self, core: Core, dimension: int) -> Framework:
        if framework := self._last_dependent.get((core.vertices, dimension)):
            return framework
        kept = np.array(members(core.vertices))
        framework = self._make_framework(self._adjacency.take(kept, 0).take(kept, 1), dimension)
        if framework.stress_count:
            self._last_dependent = {(core.vertices, dimension): framework}
        return framework

    def _make_framework(self, adjacency: Bools, dimension: int) -> Framework:
        edges = int(np.count_nonzero(adjacency)) // 2
        if edges > MAX_RANK_EDGES or edges**3 > self._allowance:
            raise _TooCostly
        self._allowance -= edges**3
        return Framework(adjacency, dimension)
