"""The G-Wishart normalising constant of any graph, and the choice of a method for it."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.likelihood.completion import maximise_determinant, pd_completion
from ggmcat.runtime.arguments import positive_number, require_choice, whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import one_blas_thread
from ggmcat.wishart.estimate import LogConstant, WorkGoal, determinant_rounding
from ggmcat.wishart.expansion import correction_term, roverato_term
from ggmcat.wishart.inputs import checked_problem
from ggmcat.wishart.integration import fourier
from ggmcat.wishart.integration.annealing import Annealing
from ggmcat.wishart.integration.cover import chordal_cover, connected_cover
from ggmcat.wishart.integration.integrand import Integrand
from ggmcat.wishart.reductions import PrimeMethod, over_primes, over_sides

MAX_EXPANSION_SIZES = {"roverato": (150, 800), "corrected": (60, 250)}
"""The most vertices, and the most edges, in a prime component."""

MAX_WORK = 5e12
"""The most multiplications that annealing spends on an error that was asked for: some minutes."""

_LATTICE_DIMENSIONS = (10, 30)  # the most added edges for a lattice, at a small δ and a large one
_SMALL_ORDER = 9  # graphs up to this size are always integrated
_TOLERANCES = {1: 1e-10, 2: 1e-9, 3: 1e-8, 4: 1e-5}  # by added edges
_FINE = 1e-3  # the error that annealing seeks first
_FINE_WORK = 2e10  # the multiplications that it may spend on that: about a second
_USABLE = 0.05  # the error that it then settles for
_USABLE_WORK = 8e10  # about five seconds


def log_constant(
    graph: GraphSource,
    delta: float = 3,
    scale: ArrayLike | PathLike | None = None,
    method: str = "auto",
    seed: int = 0,
    *,
    error: float | None = None,
) -> LogConstant:
    """log C_G(δ, D) = log ∫ det(K)^((δ−2)/2) exp(−tr(KD)/2) dK, over positive definite K on G.

    Parameters
    ----------
    graph : a name, graph6, edge list, networkx graph, adjacency matrix or `Graph`.
    delta : the shape δ, any positive number.
    scale : the positive definite matrix D, by default the identity. Vertex i is its row i, unless
        the graph has labels and `scale` is a data frame with those columns.
    method : how to treat the parts of the graph that have no closed form: "auto" (the most
        accurate), "roverato", "corrected" (Roverato's formula and the next term) or "monte-carlo".
    seed : for the random methods.
    error : the error to reach, which may take minutes. By default the work is a few seconds' at
        most. If this error is out of reach, the result's own `error` is larger.

    Returns a `LogConstant`: the value, a bound on its error and the method that gave it.

    >>> round(log_constant("C4", 3.9).log_constant, 6)
    11.494699
    """
    require_choice("method", method, ("auto", *MAX_EXPANSION_SIZES, "monte-carlo"))
    graph, delta, scale = checked_problem(graph, delta, scale)
    asked = 0 if error is None else positive_number(error, option("error"))
    methods: dict[str, PrimeMethod] = {"auto": best_estimate, "monte-carlo": _anneal}
    on_primes = methods.get(method, partial(_expansion, method))
    effort = WorkGoal(whole_number(seed, "The seed"), asked)
    result = over_primes(graph, delta, scale, effort, on_primes)
    if math.inf in (result.error, result.prior_error):
        raise GgmcatError(
            "No method gives even a rough value: the graph is too far from chordal for so small "
            "a δ. Use a smaller or sparser graph."
        )
    return result


def best_estimate(graph: Graph, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    """Split a join; else integrate if few edges make the graph chordal; else anneal."""
    if split := over_sides(graph, delta, scale, effort, best_estimate):
        return split
    cover = chordal_cover(graph)
    if graph.order > _SMALL_ORDER and len(cover.fill) > np.clip(delta / 3, *_LATTICE_DIMENSIONS):
        return _anneal(graph, delta, scale, effort)
    is_grid = len(cover.fill) <= fourier.MAX_GRID_DIMENSION
    integrand = Integrand(cover, delta, scale[None])
    floor = min(determinant_rounding(delta, scale) / 4, _FINE)

    def integrate(tolerance: float, work: float) -> tuple[float, float]:
        progress("Integrating")
        (value,), (error,) = fourier.integrate(integrand, max(tolerance, floor), effort.seed, work)
        return float(value), float(error)

    usual = min(effort.slack * _TOLERANCES.get(len(cover.fill), 1e-4), _FINE)
    if effort.error:
        # The usual digits of a grid are cheap, so they are never given up.
        value, error = integrate(min(effort.error, usual) if is_grid else effort.error, MAX_WORK)
        if error > effort.error and not is_grid:
            annealed = _anneal(graph, delta, scale, effort)
            if (annealed.error or 0) < error:
                return annealed
    elif graph.order <= _SMALL_ORDER:
        value, error = integrate(usual, fourier.WORK)
    else:
        # A larger graph seldom reaches the usual error, so it seeks that only in a short run.
        value, error = integrate(usual, fourier.WORK / 16)
        if error > _FINE:
            value, error = integrate(_FINE, fourier.WORK)
    return LogConstant(value, error, "quadrature" if is_grid else "lattice")


def _anneal(graph: Graph, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    cover, completion = connected_cover(graph), near_completion(scale, graph)
    asked, usable_work = effort.error, _USABLE_WORK * effort.share
    with one_blas_thread():  # the products are small, and threads would change their rounding
        annealing = Annealing(cover, delta, completion, effort.seed, max(usable_work, _FINE_WORK))
        annealing.improve(asked or _FINE, _FINE_WORK)
        result = annealing.improve(max(asked, _USABLE), usable_work)
        if asked and annealing.work_needed(asked) < 2 * MAX_WORK:
            return annealing.improve(asked, MAX_WORK)
    return result


def _expansion(
    method: str, graph: Graph, delta: float, scale: Floats, effort: WorkGoal
) -> LogConstant:
    """Roverato's formula, with the next term if `method` is "corrected"."""
    vertices, edges = MAX_EXPANSION_SIZES[method]
    if graph.order > vertices or graph.size > edges:
        raise GgmcatError(
            f"A prime component has {graph.order:,} vertices and {graph.size:,} edges, and the "
            f"limits for {method} are {vertices} and {edges}. Use {option('method', 'auto')}."
        )
    completion = pd_completion(scale, graph)
    prior = over_primes(graph, delta, np.eye(graph.order), effort, best_estimate)
    value = prior.log_constant + roverato_term(graph, delta, completion)
    if method == "corrected":
        value += correction_term(graph, delta, completion)
    return LogConstant(value, None, method, prior_error=prior.error)


def near_completion(correlations: Floats, prime: Graph) -> Floats:
    """The PD-completion, or as near as rounding allows. A sampler is exact from any of these."""
    matrix = correlations.copy()
    if np.count_nonzero(matrix) > prime.order:  # the identity is its own, with nothing to compile
        maximise_determinant(matrix, prime.adjacency())
    return matrix
