"""A logarithm of a constant, with its error and the method that gave it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.wishart.closed_forms import log_complete_prior

CLOSED_FORM = "closed-form"


@dataclass(frozen=True)
class LogConstant:
    """The logarithm of a G-Wishart normalising constant. `float()` gives the value alone."""

    log_constant: float
    error: float | None
    """A bound on the absolute error that holds at least 95 times in 100; None if none is known."""
    method: str
    """The method used on the prime components that have no closed form; "a+b" if several."""
    prior_error: float | None = None
    """Roverato's formula contains log C_G(δ, I). This bounds the error in that term."""

    def __float__(self) -> float:
        return self.log_constant


class WorkGoal(NamedTuple):
    """How hard to work at a constant."""

    seed: int = 0
    error: float = 0.0
    """The error to reach; 0 for each method's own."""
    share: float = 1.0
    """The part of the time that falls to the subgraph at hand."""
    slack: float = 1.0
    """A factor on the Fourier integral's own tolerance."""

    def part(self, share: float) -> "WorkGoal":
        return WorkGoal(self.seed, self.error * share, self.share * share, self.slack)


def product(factors: Iterable[LogConstant]) -> LogConstant:
    """The product of some constants. Their errors add, since all may have the same sign."""
    factors = list(factors)
    errors = [factor.error for factor in factors if factor.error is not None]
    prior_errors = [factor.prior_error for factor in factors if factor.prior_error is not None]
    methods = {name for factor in factors for name in factor.method.split("+")} - {CLOSED_FORM}
    return LogConstant(
        math.fsum(factor.log_constant for factor in factors),
        math.fsum(errors) if len(errors) == len(factors) else None,
        "+".join(sorted(methods)) or CLOSED_FORM,
        math.fsum(prior_errors) if prior_errors else None,
    )


def rounding(delta: float, correlations: Floats, other_terms: float = 0.0) -> float:
    """A bound on the rounding in log C. `other_terms` is the size of any more terms in its sum."""
    order = len(correlations)
    gammas = order * abs(math.lgamma(delta / 2)) + abs(log_complete_prior(order, delta))
    return determinant_rounding(delta, correlations) + float(5e-16 * (gammas + other_terms))


def determinant_rounding(delta: float, correlations: Floats) -> float:
    """A bound on the rounding in δ · log det D, which no numerical integral can do better than."""
    eigenvalues = np.linalg.eigvalsh(correlations)
    condition = eigenvalues[-1] / eigenvalues[0] if eigenvalues[0] > 0 else math.inf
    noise = float(1e-15 * (delta + len(correlations)) * condition)
    if noise > 0.5:
        raise GgmcatError(
            f"Rounding would leave no digit of the answer: δ is {delta:g} and the scale matrix, as "
            f"correlations, has condition number {condition:.2g}. Drop a redundant variable."
        )
    return noise
