"""The maximum likelihood estimate (MLE) on a given graph, and the choice of a solver for it.

Newton's method on the precision matrix is usually the quicker solver, but it is slow to give up
where there is no MLE. So for a singular S, `existence` settles that question first. Its proof is
also the start for the other solver, which completes the covariance matrix and loses fewer digits.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ggmcat.likelihood.completion import maximise_determinant, sparse_inverse
from ggmcat.likelihood.existence.certificates import UNDECIDED, Verdict, check_completion
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.search.newton import TO_ROUNDING, fit_precision
from ggmcat.linalg.covariance import is_definite
from ggmcat.runtime.arrays import Bools, Floats

_ROUGH_TOLERANCE = 1e-6  # for Newton's decrement, which leaves about six digits
_MISMATCH = 1e-8  # the largest error in the likelihood equations that passes for rounding

_EXISTS = replace(UNDECIDED, exists=True)  # Newton's method stops only on a proof, but keeps none


class Estimate(NamedTuple):
    """On the correlation scale. The matrices are None without an MLE that can be computed."""

    verdict: Verdict
    precision: Floats | None = None
    covariance: Floats | None = None


def mle_on_graph(
    S: Floats,
    adjacency: Bools,
    *,
    found: Floats | None = None,
    near: Floats | None = None,
    roughly: bool = False,
) -> Estimate:
    """Whether the MLE exists for the correlations S, and the MLE.

    Parameters
    ----------
    found : the MLE's precision matrix, if a search has found it. It is checked before it is used.
    near : the precision matrix of the MLE on a similar graph, for a walk along a path of graphs.
        Only Newton's method is then tried, and the verdict is undecided if that fails.
    roughly : whether about six digits will do, and the verdict may lack its certificate.
    """
    if found is not None:
        return _checked(S, adjacency, found)
    if near is not None:
        return _by_newton(S, adjacency, near.copy(), roughly) or Estimate(UNDECIDED)

    verdict = UNDECIDED
    if not is_definite(S):  # A definite S has an MLE on every graph.
        verdict = decide(S, adjacency) if roughly else _decide_in_fixed_order(S, adjacency)
        if not (roughly and verdict.exists):
            return _by_completion(verdict, adjacency)
    if estimate := _by_newton(S, adjacency, np.eye(len(S)), roughly):
        return estimate
    return _by_completion(verdict if verdict.exists else decide(S, adjacency), adjacency)


def _by_newton(S: Floats, adjacency: Bools, K: Floats, roughly: bool) -> Estimate | None:
    W = fit_precision(S, adjacency, K, _ROUGH_TOLERANCE if roughly else TO_ROUNDING)
    if W is None:
        return None
    return Estimate(_EXISTS, K, W) if roughly else _checked(S, adjacency, K)


def _checked(S: Floats, adjacency: Bools, K: Floats) -> Estimate:
    """K, if it solves the likelihood equations. Near a singular matrix it may have lost digits."""
    inverse = np.linalg.inv(K)
    W = (inverse + inverse.T) / 2
    verdict = check_completion(W, S, adjacency)
    if not verdict.exists:
        verdict = _decide_in_fixed_order(S, adjacency)
    elif np.abs(K @ (verdict.matrix - W)).max() < _MISMATCH:
        return Estimate(verdict, K, verdict.matrix)
    return _by_completion(verdict, adjacency)


def _by_completion(verdict: Verdict, adjacency: Bools) -> Estimate:
    W = verdict.matrix.copy()
    if not (verdict.exists and maximise_determinant(W, adjacency)):
        return Estimate(verdict)
    K = sparse_inverse(W, adjacency)
    return Estimate(verdict) if K is None else Estimate(verdict, K, W)


def _decide_in_fixed_order(S: Floats, adjacency: Bools) -> Verdict:
    """`decide`, with the variables sorted, so that its proof is the same however they came."""
    order = np.argsort(np.abs(S).sum(axis=1))
    there, back = np.ix_(order, order), np.ix_(order.argsort(), order.argsort())
    verdict = decide(S[there], adjacency[there])
    return verdict if verdict.exists is None else replace(verdict, matrix=verdict.matrix[back])
