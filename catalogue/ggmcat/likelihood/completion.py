"""Positive definite completion: the covariance of the maximum likelihood estimate on a graph.

The completion keeps the diagonal and the edges, and gives the missing entries the values that
maximise the determinant. Its inverse is then zero on the missing entries. Far from the answer
Newton's steps must be short, so sweeps go first.

Dempster (1972), Covariance selection.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.equations import hessian_factor
from ggmcat.likelihood.sweeps import sweep
from ggmcat.linalg.covariance import checked_covariance, correlation, support, unit_products
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress

CHEAP_UNKNOWNS = 3000
"""A larger Newton system takes long, so it is solved only if sweeps have left something to gain."""

_FEW_UNKNOWNS = 300  # up to here the missing entries are solved for, which loses the fewest digits
_MAX_UNKNOWNS = 8000  # of a Newton system that is factorised, which then takes 500 MB
_MAX_SWEEPS = 2000  # between two Newton steps
_ROUND = 8  # sweeps between two looks at how much they change
_OVERSHOOT = 1.7  # of the sweeps after the first round, whose progress is slow
_WORK_AT_ONCE = 1e9  # multiplications in one call of the kernel, which is deaf to Ctrl-C
_MAX_STEPS = 100  # of Newton's method
_FULL_STEP = 0.3  # below this decrement full steps are safe, and converge quadratically
_MAX_SKIPPED_STEPS = 15  # each too large to take, before the method gives up


def pd_completion(matrix: ArrayLike, graph: Graph) -> Floats:
    """The matrix that equals `matrix` on the diagonal and edges, and whose inverse is 0 elsewhere.

    `matrix` must be positive definite; `decision.decide` finds such a start for a singular one.
    """
    start = checked_covariance(matrix, definite=True, what="matrix to complete")
    if len(start) != graph.order:
        raise GgmcatError(f"The matrix has {len(start)} rows but the graph {graph.order} vertices.")
    adjacency, scaled = graph.adjacency(), correlation(start)
    if not maximise_determinant(scaled, adjacency):
        raise GgmcatError("The PD-completion did not converge: the matrix is too near to singular.")
    return np.where(support(adjacency), start, scaled * unit_products(start))


def maximise_determinant(matrix: Floats, adjacency: Bools, *, roughly: bool = False) -> bool:
    """Overwrite a positive definite matrix with its completion; False if that did not converge.

    With `roughly` it stops as soon as the answer is near.
    """
    given = support(adjacency)
    if given.all():
        return True
    previous, skipped = math.inf, 0
    try:
        for _ in range(_MAX_STEPS):
            if previous > _FULL_STEP and len(matrix) > 4:  # a 4-cycle is not worth compiling for
                _sweep_while_cheap(matrix, adjacency)
            decrement = _newton_step(matrix, given)
            skipped += decrement == math.inf
            if skipped == _MAX_SKIPPED_STEPS:
                break
            is_rounding = previous / 2 < decrement < 1e-3
            if decrement < (1 if roughly else 1e-7) or is_rounding:
                return True
            previous = decrement
    except np.linalg.LinAlgError:
        pass
    return False


def sparse_inverse(completion: Floats, adjacency: Bools) -> Floats | None:
    """A completion's inverse, exactly zero off the graph; None if rounding spoils it."""
    given, identity = support(adjacency), np.eye(len(completion))
    root = lower_factors(completion)

    def error(precision: Floats) -> float:
        return float(np.abs(np.linalg.eigvalsh(root.T @ precision @ root) - 1).max())

    inverse = np.linalg.inv(completion)
    best = np.where(given, (inverse + inverse.T) / 2, 0.0)
    if error(best) < 1e-7:
        return best
    # Near a singular matrix, the inverse's rounding errors cancel only if none is set to zero.
    # Solving for each row on its neighbours alone leaves nothing to set to zero.
    rows = np.zeros_like(completion)
    for vertex, near in enumerate(given):
        rows[vertex, near] = np.linalg.solve(completion[np.ix_(near, near)], identity[vertex, near])
    best = min(best, (rows + rows.T) / 2, key=error)
    return best if error(best) < 1e-3 else None


def _sweep_while_cheap(matrix: Floats, adjacency: Bools) -> None:
    """Sweep until nothing moves, or for about as long as a Newton step would take."""
    order, degrees = len(matrix), adjacency.sum(axis=1).astype(float)
    unknowns = min(order + degrees.sum() / 2, (order**2 - degrees.sum()) / 2)
    # Both costs are rough counts of multiplications, with an allowance for each call from Python.
    sweep_cost = np.sum(degrees**3 / 6 + order * degrees + 500) + 2e4
    step_cost = unknowns**3 / 30 + 2 * order**3 if unknowns <= _MAX_UNKNOWNS else 500 * order**3
    parts = np.array_split(np.arange(order), 1 + sweep_cost // _WORK_AT_ONCE)
    most = int(min((step_cost + 3e5) / sweep_cost, _MAX_SWEEPS))
    for done in range(0, most, _ROUND):
        if order > 200:
            progress("Computing the MLE", done)
        before = matrix.copy()
        for vertices in parts * min(_ROUND, most - done):
            sweep(matrix, adjacency, vertices, _OVERSHOOT if done else 1.0, np.zeros(order))
        if np.abs(matrix - before).max() < 1e-13:  # Any sooner would leave work for a slow step.
            return


def _newton_step(matrix: Floats, given: Bools) -> float:
    """Take a Newton step on log det over the missing entries, and return its decrement.

    The step X is zero on the given entries, and has K·X·K = K on the missing ones. If those
    equations are too many, no step is taken and the decrement is infinite.
    """
    whitening = np.linalg.inv(lower_factors(matrix))
    precision = whitening.T @ whitening
    gradient = np.where(given, 0.0, precision)
    pulled = matrix @ gradient @ matrix
    missing = int(np.count_nonzero(~given)) // 2
    specified = len(given) * (len(given) + 1) // 2 - missing
    if min(missing, specified) > CHEAP_UNKNOWNS and np.vdot(pulled, gradient) < 1e-15:
        return 0.0  # That product bounds the squared decrement.
    if min(missing, specified) > _MAX_UNKNOWNS:
        return math.inf
    if missing <= max(specified, _FEW_UNKNOWNS):
        step = _solve_on(~given, precision, gradient)
    else:  # The same step from the smaller, dual system, whose unknowns are the given entries of K.
        step = pulled - matrix @ _solve_on(given, matrix, pulled) @ matrix
        step = np.where(given, 0.0, (step + step.T) / 2)

    rates = np.linalg.eigvalsh(whitening @ step @ whitening.T)
    decrement = float(np.linalg.norm(rates))
    length = 1.0
    if decrement >= _FULL_STEP:
        # Along the step, log det gains Σ log(1 + length·rate); the damped length is always safe.
        lengths = 4 * (4 + 4 * decrement) ** np.linspace(-1, 0, 40)
        factors = np.maximum(1 + np.outer(lengths, rates), 1e-300)
        length = lengths[np.log(factors).sum(axis=1).argmax()]
    matrix += length * step
    return decrement


def _solve_on(pattern: Bools, matrix: Floats, right_side: Floats) -> Floats:
    """The symmetric X, zero off `pattern`, with matrix·X·matrix = right_side on it."""
    from scipy.linalg import cho_solve

    pairs = np.argwhere(np.tril(pattern))
    rows, columns = pairs.T
    factor, lower = (hessian_factor(matrix, pairs).T, False), np.zeros_like(matrix)
    lower[rows, columns] = cho_solve(factor, right_side[rows, columns], check_finite=False)
    return lower + lower.T
