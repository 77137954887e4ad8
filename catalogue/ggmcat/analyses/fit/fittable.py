"""Where the lasso's graph has no MLE, the nearest penalty whose graph has one."""

from bisect import bisect_left
from itertools import count

import numpy as np

from ggmcat.analyses.fit.selectors.choice import ScoredPath, graph_of
from ggmcat.likelihood.existence.decision import decide, is_plainly_fittable
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.progress import progress


def nearest_fittable(S: Floats, path: ScoredPath, alpha: float) -> int | None:
    """The position of the penalty nearest to `alpha`, in ratio, whose graph has an MLE."""
    distances = np.abs(np.log(path.alphas / alpha)).round(9)  # a tie goes to the larger penalty
    queue = [k for k in np.argsort(distances, kind="stable") if np.isfinite(path.scores[k])]
    stride = 4
    while queue:
        progress("Ruling out penalties", len(distances) - len(queue), len(distances))
        # Neighbouring graphs share most edges, so one obstruction on those often refutes them all.
        verdict = decide(S, graph_of(np.logical_and.reduce(path.supports[queue[:stride]])))
        if verdict.exists is False:
            entries = np.nonzero(verdict.matrix)
            queue = [k for k in queue if not path.supports[k][entries].all()]
            stride += stride // 2
        elif stride > 1:
            stride //= 2
        elif verdict.exists:
            return int(queue[0])
        else:
            del queue[0]
    return None


def fittable_by_bisection(S: Floats, path: ScoredPath, alpha: float) -> int | None:
    """The position of a penalty above `alpha` with an MLE, where the next one down showed none.

    For wide tables, where ruling out every nearer graph would take minutes.
    """
    larger = np.flatnonzero((path.alphas > alpha) & np.isfinite(path.scores)).tolist()
    steps = count()

    def fails(position: int) -> bool:
        progress("Seeking a penalty that can be fitted", next(steps), len(larger).bit_length())
        return not is_plainly_fittable(S, graph_of(path.supports[position]))

    first_failure = bisect_left(larger, True, key=fails)
    return larger[first_failure - 1] if first_failure else None
