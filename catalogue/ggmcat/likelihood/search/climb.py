"""Score graphs at their MLEs, and improve the best of them by adding and dropping edges.

Predictions only choose which changes to try: a change is kept if its refit converges and its score
is lower. So the search ends, and never stands on a graph that has no MLE.
"""

import math

import numpy as np

from ggmcat.likelihood.search.moves import benefits_of, separate_moves
from ggmcat.likelihood.search.newton import TO_ROUNDING, largeness, refit
from ggmcat.likelihood.search.scores import FittedGraph, Scoring, score_of
from ggmcat.likelihood.search.steps import degrees_of
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.jit import interpreted, jit

_NO_GRAPHS = np.empty((0, 0, 0), bool)

_kernel = jit(arithmetic="reordered")
_leaf = jit(allocates=False, arithmetic="reordered")


class Search:
    """The best graph that has been seen for some correlations S. `Scoring` explains the rest.

    Attributes
    ----------
    best, score : That graph with its MLE, and its score.
    doubts : For a pair i > j whose change has failed, the benefit that must be predicted before it
        is tried again. It is infinite if the change led to no MLE, and 0 for any other pair.
    """

    def __init__(self, S: Floats, rows: int, samples: int, prices: Floats, weights: Floats) -> None:
        order, large = len(S), largeness(len(S))
        tolerance = min(2 / rows, 3e-3)  # This keeps the error in a score well below 1.
        self._scoring = Scoring(S, float(rows), samples, prices, weights, tolerance, large)
        self.best, self._trial = (
            FittedGraph(np.zeros(S.shape, bool), np.eye(order), np.eye(order)) for _ in range(2)
        )
        self.score, self.doubts = math.inf, np.zeros((order, order))
        # A large search leaves its outer loops to Python, which hears Ctrl-C.
        self._kernel = interpreted(_advance, (score_of, refit)) if large else _advance

    def score_graphs(self, supports: Bools, margin: float) -> Floats:
        """Score a stack of graphs in turn, up to one that is worse than the best by the margin."""
        return self._advance(supports, margin, 0)[0]

    def climb(self) -> bool:
        """Improve the best graph for a short while. Returns whether no change is left to try."""
        return self._advance(_NO_GRAPHS, 0.0, 1 + 10**5 // len(self.doubts) ** 3)[1]

    def finish_fit(self) -> None:
        """Take the best graph's MLE as far as rounding allows. That ends the search."""
        graph, K, W = self.best
        self._trial = FittedGraph(graph.copy(), K.copy(), W.copy())
        self._scoring, self.score = self._scoring._replace(tolerance=TO_ROUNDING), math.inf
        self.score_graphs(graph[None], 0.0)

    def _advance(self, supports: Bools, margin: float, rounds: int) -> tuple[Floats, bool]:
        scores, state = np.empty(len(supports)), (self.best, self._trial, self.doubts)
        scored, self.score, is_done = self._kernel(
            self._scoring, state, self.score, supports, scores, margin, rounds
        )
        return scores[:scored], is_done


@_kernel
def _advance(
    scoring: Scoring,
    state: tuple[FittedGraph, FittedGraph, Floats],
    score: float,
    supports: Bools,
    scores: Floats,
    margin: float,
    rounds: int,
) -> tuple[int, float, bool]:
    """Score some graphs, and then make some rounds of changes.

    Returns how many were scored, the best score, and whether no change is left. One kernel does
    both jobs so that the refit, which they share, is compiled once.
    """
    best, trial, doubts = state
    for k in range(len(supports)):
        if _adopt(supports[k], trial.graph) or k == 0:
            is_allowed = _is_sparse_enough(trial.graph, scoring.samples)
            scores[k] = score_of(scoring, trial) if is_allowed else math.inf
        else:
            scores[k] = scores[k - 1]
        if scores[k] < score:
            score = scores[k]
            _copy(trial, best)
        if scores[k] >= score + margin:
            return k + 1, score, False

    for _ in range(rounds):
        benefits = benefits_of(scoring, best, doubts)
        moves = separate_moves(scoring, best, benefits)
        count = len(moves)
        if not count:
            return len(supports), score, True
        while count:  # If the changes fail together, the better half of them is tried.
            _copy(best, trial)
            for k in range(count):
                i, j = moves[k, 0], moves[k, 1]
                trial.graph[i, j] = trial.graph[j, i] = not best.graph[i, j]
            trial_score = score_of(scoring, trial)
            if trial_score < score - 1e-3:  # by more than rounding
                score = trial_score
                _copy(trial, best)
                break
            if count == 1:
                i, j = moves[0, 0], moves[0, 1]
                doubts[i, j] = math.inf if trial_score == math.inf else 2 * benefits[j, i] + 1
            count //= 2
    return len(supports), score, False


@_leaf
def _adopt(support: Bools, graph: Bools) -> bool:
    """Make the graph that of a matrix with this support. Returns whether that changed it."""
    changed = False
    for i in range(len(graph)):
        for j in range(len(graph)):
            changed |= graph[i, j] != (support[i, j] and i != j)
            graph[i, j] = support[i, j] and i != j
    return changed


@_kernel
def _is_sparse_enough(graph: Bools, samples: int) -> bool:
    """Whether every edge has an end with fewer neighbours than there are samples."""
    degrees = degrees_of(graph)
    for i in range(len(graph)):
        for j in range(i):
            if graph[i, j] and min(degrees[i], degrees[j]) >= samples:
                return False
    return True


@_leaf
def _copy(source: FittedGraph, target: FittedGraph) -> None:
    for i in range(len(source.graph)):
        for j in range(len(source.graph)):
            target.graph[i, j] = source.graph[i, j]
            target.precision[i, j] = source.precision[i, j]
            target.covariance[i, j] = source.covariance[i, j]
