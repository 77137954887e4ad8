"""The two proofs about whether an MLE exists, and the checks that every verdict must pass.

For a correlation matrix S and a graph, exactly one of these exists:

- a completion: a positive definite W that equals S on the diagonal and the edges;
- an obstruction: a non-zero semidefinite Ω, zero off the diagonal and the edges, with SΩ = 0.

Both cannot, because tr(WΩ) would be positive and also equal to tr(SΩ) = 0.
"""

from dataclasses import dataclass

import numpy as np

from ggmcat.likelihood.covariance import SINGULAR
from ggmcat.likelihood.mle import support
from ggmcat.runtime.arrays import Bools, Floats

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
    completion = np.where(support(adjacency), S, candidate)
    smallest = float(np.linalg.eigvalsh(completion)[0])
    return Verdict(True, completion, smallest) if smallest > SINGULAR else UNDECIDED


def check_obstruction(candidate: Floats, S: Floats, adjacency: Bools) -> Verdict:
    """False if the candidate, cut down to the graph and scaled to trace 1, is an obstruction.

    It then proves that no completion has a smallest eigenvalue above `SINGULAR`.
    """
    omega = np.where(support(adjacency), candidate, 0.0)
    if not omega.trace() > 0:
        return UNDECIDED
    omega /= omega.trace()
    involved = np.flatnonzero(omega.any(axis=0))
    block = omega[involved][:, involved]
    deficit = max(0.0, -np.linalg.eigvalsh(block)[0])
    product = S[:, involved] @ block
    # Ω + deficit·I is semidefinite, so this bounds the smallest eigenvalue of every completion.
    bound = product[involved].trace() + deficit * len(involved)
    residual = float(np.abs(product).max())
    return (
        Verdict(False, omega, residual) if bound <= SINGULAR and residual <= RESIDUAL else UNDECIDED
    )
