"""Whether an MLE exists, for large graphs: project the identity onto the cone of obstructions.

Let the columns of N span the kernel of S, and let X be free on the missing entries. The dual of
that projection minimises the squared norm of Z, the positive part of I − NᵀXN. If NᵀXN becomes
positive definite, S + εX is a completion for a small ε. If it cannot, then the gradient, which is
NZNᵀ on the missing entries, vanishes at the minimum, and NZNᵀ is an obstruction.
"""

import numpy as np

from ggmcat.likelihood.existence.certificates import UNDECIDED, Verdict, check_completion
from ggmcat.likelihood.existence.polish import kernel_of, obstruction_near
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.progress import progress

_TOLERANCES = (1e-4, 1e-7)  # errors at which to try polishing a rough obstruction
_MAX_EVALUATIONS = 800  # of the objective, for each tolerance
_QUICK_EVALUATIONS = 120  # when only a completion is sought
_POSITIVE = 1e-6  # NᵀXN counts as definite if its eigenvalues exceed this


def project_identity(S: Floats, adjacency: Bools, quickly: bool = False) -> Verdict:
    """The verdict for a singular correlation matrix. A step costs one eigendecomposition.

    `quickly`, it takes only a few steps, and seeks no obstruction, which costs far more.
    """
    dual = _Dual(kernel_of(S), np.tril(~adjacency, -1))
    for tolerance in _TOLERANCES:
        if dual.minimise(tolerance, _QUICK_EVALUATIONS if quickly else _MAX_EVALUATIONS):
            trials = (S + length * dual.filling for length in 0.2 ** np.arange(1, 18))
            verdicts = (check_completion(trial, S, adjacency) for trial in trials)
            return next((verdict for verdict in verdicts if verdict.exists), UNDECIDED)
        if quickly:
            break
        if dual.error < _TOLERANCES[0]:
            verdict = obstruction_near(dual.root, S, adjacency)
            if verdict.exists is False:
                return verdict
    return UNDECIDED


class _Dual:
    """The dual objective. It keeps X (`filling`) and a root of NZNᵀ from its last evaluation."""

    def __init__(self, kernel: Floats, missing: Bools) -> None:
        self.kernel, self.missing = kernel, missing
        self.entries, self.smallest, self.error = np.zeros(missing.sum()), 0.0, np.inf

    def minimise(self, tolerance: float, evaluations: int) -> bool:
        """Minimise until either proof is close at hand. True if that proof is a completion."""
        from scipy.optimize import minimize

        def stop_if_done(_: Floats) -> None:
            if self.smallest > 0.5 or (self.smallest <= _POSITIVE and self.error < tolerance):
                raise StopIteration

        if self.entries.size and self.kernel.size:
            self.entries = minimize(
                self.evaluate,
                self.entries,
                jac=True,
                method="L-BFGS-B",
                callback=stop_if_done,
                options={"maxfun": evaluations, "ftol": 0, "gtol": 1e-12},
            ).x
        return self.smallest > _POSITIVE

    def evaluate(self, entries: Floats) -> tuple[float, Floats]:
        if len(self.missing) > 200:
            progress("Deciding whether the MLE exists")
        lower = np.zeros(self.missing.shape)
        lower[self.missing] = entries
        self.filling = lower + lower.T
        spectrum, vectors = np.linalg.eigh(self.kernel.T @ self.filling @ self.kernel)
        shortfall = 1 - spectrum[spectrum < 1]
        self.smallest = spectrum[0]
        self.root = self.kernel @ (vectors[:, : len(shortfall)] * np.sqrt(shortfall))
        stray = (self.root @ self.root.T)[self.missing]
        self.error = np.linalg.norm(stray) / max(shortfall.sum(), 1.0)
        return shortfall @ shortfall / 4, -stray
