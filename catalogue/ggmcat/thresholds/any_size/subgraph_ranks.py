"""Bounds on the MLT of a graph's subgraphs from ranks and stresses, within an allowance of work."""

from bisect import bisect_left
from contextlib import suppress
from functools import partial

import numpy as np

from ggmcat.graphs.graph import Graph, mask_of, members
from ggmcat.runtime.arrays import Bools
from ggmcat.runtime.progress import progress
from ggmcat.thresholds.bounds import MAX_CIRCUIT_EDGES, full_rank
from ggmcat.thresholds.derivation import Argument, Derivation, Finding
from ggmcat.thresholds.obstructions.search import AnyFramework, Miss, find_obstruction
from ggmcat.thresholds.peeling import Core, least_gcr
from ggmcat.thresholds.rigidity.framework import Framework, conditions_shape
from ggmcat.thresholds.rigidity.lanczos import LargeFramework

# Work is estimated from sizes, in steps of about a nanosecond. A limit on the time really taken
# would give answers that differ between machines.
_LARGEST_RANK = 15 * 10**9  # the most for one rank
_QUICK_RANK = 2 * 10**8  # a rank this cheap is always found by elimination
_ALLOWANCE = 4 * 10**10  # for all the ranks of one graph
_FAILED_SEARCH = _ALLOWANCE // 20  # charged for each search that finds no obstruction

_ROWS_PER_PRODUCT = 500  # so that Ctrl-C is heard between products
_WALK_STEPS = 8  # of the random walk that finds a loose join
_LOOSE = 0.2  # the share of the smaller side's edge ends that may cross a loose join


class _TooCostly(Exception):
    pass


class RankBounds:
    """Each method improves the bounds found so far for a subgraph, given that one's cores."""

    def __init__(self, graph: Graph, *, seek_witnesses: bool) -> None:
        self.was_too_large = False
        """Whether some step has been cut short, so that a part of the graph may show more."""
        self._adjacency = graph.adjacency()
        self._searches = [Argument.GLUED, Argument.ORTHOGONAL] + [Argument.WITNESS] * seek_witnesses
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
                framework, vertices = self._framework(core, target - 2), members(core.vertices)
                outcome = find_obstruction(
                    framework, np.array(vertices), self._searches, self._make_framework
                )
                if isinstance(outcome, Derivation):
                    found = found.improved(lower=outcome)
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
        return self._dense_part(vertices, _QUICK_RANK)

    def largest_part(self, vertices: int) -> int:
        """A dense part that is as large as one more rank allows, for which work is held back."""
        self._allowance, self._held_back = max(self._allowance, self._held_back), 0
        return self._dense_part(vertices, max(min(self._allowance, _LARGEST_RANK), 1))

    def _dense_part(self, vertices: int, work: int) -> int:
        """Some of `vertices` with many edges, few enough that this much work decides their MLT.

        The vertices that lie on the fewest closed walks of 4 steps go first. Unlike the degree,
        that tells a tight cluster from a large sparse graph. Unlike triangles, it suits a bipartite
        graph. A poor choice only weakens the lower bound.
        """
        kept = np.array(members(vertices))
        while (order := len(kept)) > 1:
            among = self._adjacency[np.ix_(kept, kept)].astype(np.float32)
            edges = int(np.count_nonzero(among)) // 2
            dimension = bisect_left(range(order), edges, key=partial(full_rank, order))
            if (excess := _lanczos_work(order, edges, dimension) / work) <= 1:
                break
            progress("Seeking a dense part for the MLT")
            blocks = np.array_split(among, 1 + order // _ROWS_PER_PRODUCT)
            walks = np.concatenate([np.square(block @ among).sum(axis=1) for block in blocks])
            share = np.clip(excess**-0.25, 0.75, 0.99)  # a rank costs about order⁴
            kept = kept[np.argsort(-walks, kind="stable")[: int(share * order)]]
        return mask_of(kept)

    def loosely_joined_parts(self, vertices: int) -> list[int]:
        """Two parts of a core with few edges between them, or none if no such parts are found.

        The vertices are ranked by how often a short random walk from one of them ends there, and
        the ranking is cut at its thinnest place.
        """
        places = np.array(members(vertices))
        among = self._adjacency[np.ix_(places, places)]
        degrees, steps = among.sum(axis=1), among.astype(np.float32)
        visits = np.eye(1, len(places), degrees.argmax(), np.float32)[0]
        for _ in range(_WALK_STEPS):
            visits += steps @ (visits / degrees).astype(np.float32)
        ranked = np.argsort(-visits / degrees, kind="stable")
        ends = degrees[ranked].cumsum()
        crossing = ends - 2 * np.tril(among[np.ix_(ranked, ranked)]).sum(axis=1).cumsum()
        shares = crossing[:-1] / np.minimum(ends, ends[-1] - ends)[:-1]
        if shares.min() > _LOOSE:
            return []
        return [mask_of(part) for part in np.split(places[ranked], [shares.argmin() + 1])]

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


def _lanczos_work(order: int, edges: int, dimension: int) -> int:
    """There is a pass over the edges for each unit of the rank."""
    return min(edges, order * dimension) * edges * (20 + dimension) // 2
