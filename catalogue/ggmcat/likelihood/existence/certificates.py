"""The two proofs about whether an MLE exists, and the checks that every verdict must pass.

For a correlation matrix S and a graph, exactly one of these exists:

- a completion: a positive definite W that equals S on the diagonal and the edges;
- an obstruction: a non-zero semidefinite Ω, zero off the diagonal and the edges, with SΩ = 0.

Both cannot, because tr(WΩ) would be positive and also equal to tr(SΩ) = 0.
"""

from dataclasses import dataclass

import numpy as np

from ggmcat.linalg.covariance import SINGULAR, support
from ggmcat.runtime.arrays import Bools, Floats, Ints

RESIDUAL = 1e-9
"""The largest entry of SΩ that counts as zero, where Ω has trace 1."""


@dataclass(frozen=True)
class Verdict:
    exists: bool | None
    matrix: Floats
    """The completion if the MLE exists, the obstruction if it does not, and else empty."""
    margin: float
    """The completion's smallest eigenvalue, or the largest entry of SΩ."""


UNDECIDED = Verdict(None, np.empty((0, 0)), np.nan)


def check_completion(candidate: Floats, S: Floats, adjacency: Bools) -> Verdict:
    """True if the candidate, with its given entries set to those of S, is positive definite."""
    completion, smallest = _completed(candidate, S, adjacency)
    return Verdict(True, completion, float(smallest)) if smallest > SINGULAR else UNDECIDED


def check_obstruction(candidate: Floats, S: Floats, adjacency: Bools) -> Verdict:
    """False if the candidate, cut down to the graph and scaled to trace 1, is an obstruction.

    It then proves that no completion has a smallest eigenvalue above `SINGULAR`.
    """
    omega = np.where(support(adjacency), candidate, 0.0)
    if not omega.trace() > 0:
        return UNDECIDED
    omega /= omega.trace()
    involved = np.flatnonzero(omega.any(axis=0))
    passes, residual = _passes(omega[involved][:, involved], S[:, involved], involved)
    return Verdict(False, omega, float(residual)) if passes else UNDECIDED


def are_completions(candidates: Floats, S: Floats, adjacencies: Bools) -> Bools:
    """Which of a stack of candidates pass `check_completion`."""
    return _completed(candidates, S, adjacencies)[1] > SINGULAR


def are_obstructions(candidates: Floats, S: Floats, adjacencies: Bools) -> Bools:
    """Which of a stack of candidates, each with a positive trace, pass `check_obstruction`."""
    omegas = np.where(support(adjacencies), candidates, 0.0)
    omegas /= np.trace(omegas, axis1=1, axis2=2)[:, None, None]
    return _passes(omegas, S, np.arange(S.shape[-1]))[0]


def _completed(candidate: Floats, S: Floats, adjacency: Bools) -> tuple[Floats, Floats]:
    completion = np.where(support(adjacency), S, candidate)
    return completion, np.linalg.eigvalsh(completion)[..., 0]


def _passes(omega: Floats, columns: Floats, involved: Ints) -> tuple[Bools, Floats]:
    """The verdict and the residual, from Ω's block on some variables and their columns of S."""
    deficit = np.maximum(0.0, -np.linalg.eigvalsh(omega)[..., 0])
    product = columns @ omega
    # Ω + deficit·I is semidefinite, so this bounds the smallest eigenvalue of every completion.
    bound = np.trace(product[..., involved, :], axis1=-2, axis2=-1) + deficit * len(involved)
    residual = np.abs(product).max(axis=(-2, -1))
    return (bound <= SINGULAR) & (residual <= RESIDUAL), residual
