"""Maximum likelihood on a chosen graph, in the user's names and units."""

from bisect import bisect_left
from dataclasses import replace
from itertools import count

import numpy as np

from ggmcat.analyses.fit.result import Certificate, Mle
from ggmcat.analyses.fit.selection import ScoredPath
from ggmcat.data.sample import Sample
from ggmcat.likelihood.covariance import SINGULAR, correlation, unit_products
from ggmcat.likelihood.existence.certificates import Verdict
from ggmcat.likelihood.existence.decision import decide, is_plainly_fittable
from ggmcat.likelihood.mle import maximise_determinant, sparse_inverse, support
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.workers import Progress


def verdict_for(sample: Sample, adjacency: Bools) -> Verdict:
    """`decide`, in an order set by the data, so that the columns' order picks no obstruction."""
    S = correlation(sample.moments)
    order = np.argsort(np.abs(S).sum(axis=1))
    there, back = np.ix_(order, order), np.ix_(order.argsort(), order.argsort())
    verdict = decide(S[there], adjacency[there])
    return verdict if verdict.exists is None else replace(verdict, matrix=verdict.matrix[back])


def certificate_of(verdict: Verdict, sample: Sample) -> Certificate | None:
    """The verdict's proof in the data's units."""
    if verdict.exists is None:
        return None
    units = unit_products(sample.moments)
    if verdict.exists:
        return Certificate("completion", verdict.matrix * units, verdict.margin, ())
    involved = tuple(sample.names[i] for i in np.flatnonzero(verdict.matrix.diagonal()))
    return Certificate("obstruction", verdict.matrix / units, verdict.margin, involved)


def maximum_likelihood(sample: Sample, adjacency: Bools, start: Floats) -> Mle | None:
    """The MLE from a positive definite completion of the correlations; None if out of reach."""
    fitted, observed = start.copy(), correlation(sample.moments)
    if not maximise_determinant(fitted, adjacency):
        return None
    if (precision := sparse_inverse(fitted, adjacency)) is None:
        return None
    deviance = None
    if np.linalg.eigvalsh(observed)[0] > SINGULAR:
        gain = np.linalg.slogdet(fitted)[1] - np.linalg.slogdet(observed)[1]
        deviance = max(0.0, sample.rows * float(gain))
    units = unit_products(sample.moments)
    return Mle(precision / units, fitted * units, deviance, int((~support(adjacency)).sum()) // 2)


def nearest_fittable(
    sample: Sample, path: ScoredPath, alpha: float, progress: Progress
) -> int | None:
    """The position of the penalty nearest to `alpha`, in ratio, whose graph has an MLE."""
    S, off_diagonal = correlation(sample.moments), ~np.eye(len(sample.names), dtype=bool)
    distances = np.abs(np.log(path.alphas / alpha)).round(9)  # a tie goes to the larger penalty
    queue = [k for k in np.argsort(distances, kind="stable") if np.isfinite(path.scores[k])]
    stride = 4
    while queue:
        progress("Ruling out penalties", len(distances) - len(queue), len(distances))
        # Neighbouring graphs share most edges, so one obstruction on those often refutes them all.
        verdict = decide(S, path.supports[queue[:stride]].all(axis=0) & off_diagonal)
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


def fittable_by_bisection(
    sample: Sample, path: ScoredPath, alpha: float, progress: Progress
) -> int | None:
    """The position of a penalty above `alpha` whose graph has an MLE, while the next showed none.

    For wide tables, where ruling out every nearer graph would take minutes.
    """
    S, off_diagonal = correlation(sample.moments), ~np.eye(len(sample.names), dtype=bool)
    larger = np.flatnonzero((path.alphas > alpha) & np.isfinite(path.scores)).tolist()
    steps = count()

    def fails(position: int) -> bool:
        progress("Seeking a penalty that can be fitted", next(steps), len(larger).bit_length())
        return not is_plainly_fittable(S, path.supports[position] & off_diagonal)

    first_failure = bisect_left(larger, True, key=fails)
    return larger[first_failure - 1] if first_failure else None


def partial_correlations(precision: Floats) -> Floats:
    """The correlation of each pair given all the other variables, off the diagonal."""
    return -correlation(precision)
