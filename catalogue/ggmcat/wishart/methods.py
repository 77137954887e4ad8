"""The ways to get the constant of a prime graph that is not complete, and the choice among them."""

import math

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.completion import maximise_determinant, pd_completion
from ggmcat.likelihood.completion_kernels import complete
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.jit import interpreted
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import one_blas_thread
from ggmcat.wishart.estimate import LogConstant, WorkGoal, determinant_rounding
from ggmcat.wishart.expansion import correction_term, roverato_term
from ggmcat.wishart.integration import fourier
from ggmcat.wishart.integration.annealing import Annealing
from ggmcat.wishart.integration.cover import Cover, chordal_cover, connected_cover
from ggmcat.wishart.integration.integrand import Integrand
from ggmcat.wishart.joins import over_sides
from ggmcat.wishart.primes import over_primes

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


def best_estimate(graph: Graph, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    """Split a join; else integrate if few edges make the graph chordal; else anneal."""
    if split := over_sides(graph, delta, scale, effort, best_estimate):
        return split
    cover = chordal_cover(graph)
    if graph.order > _SMALL_ORDER and len(cover.fill) > np.clip(delta / 3, *_LATTICE_DIMENSIONS):
        return _anneal(cover, delta, scale, effort)
    result = _integrate(cover, delta, scale, effort)
    is_lattice = len(cover.fill) > fourier.MAX_GRID_DIMENSION
    if effort.error and is_lattice and _error(result) > effort.error * effort.share:
        return min(result, _anneal(cover, delta, scale, effort), key=_error)
    return result


def sampled_estimate(graph: Graph, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    return _anneal(chordal_cover(graph), delta, scale, effort)


def expansion(
    method: str, graph: Graph, delta: float, scale: Floats, effort: WorkGoal
) -> LogConstant:
    """Roverato's formula, with the next term if `method` is "corrected"."""
    vertices, edges = MAX_EXPANSION_SIZES[method]
    if graph.order > vertices or graph.size > edges:
        raise GgmcatError(
            f"A prime component has {graph.order:,} vertices and {graph.size:,} edges, and the "
            f"limits for {method} are {vertices} and {edges}. Use {option('method', 'auto')}."
        )
    completion = _completed(scale, graph)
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


def _completed(correlations: Floats, prime: Graph) -> Floats:
    """The PD-completion. A build needs only 4-cycles, which take less time than compiling would."""
    matrix = correlations.copy()
    if prime.order == 4 and interpreted(complete)(matrix, prime.adjacency()):
        return matrix
    return pd_completion(correlations, prime)


def _integrate(cover: Cover, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    integrand = Integrand.of(cover, delta, scale[None])
    floor = min(determinant_rounding(delta, scale) / 4, _FINE)

    def integrate(tolerance: float, work: float) -> LogConstant:
        progress("Integrating")
        (value,), (error,) = fourier.integrate(integrand, max(tolerance, floor), effort.seed, work)
        return LogConstant(float(value), float(error), fourier.method_name(integrand))

    usual = min(effort.slack * _TOLERANCES.get(len(cover.fill), 1e-4), _FINE)
    if effort.error:
        # The usual digits of a grid are cheap, so they are never given up.
        cheap = usual if len(cover.fill) <= fourier.MAX_GRID_DIMENSION else math.inf
        return integrate(min(effort.error * effort.share, cheap), MAX_WORK)
    if cover.graph.order <= _SMALL_ORDER:
        return integrate(usual, fourier.WORK)
    # A larger graph seldom reaches the usual error, so it seeks that only in a short run.
    short = integrate(usual, fourier.WORK / 16)
    return short if _error(short) <= _FINE else integrate(_FINE, fourier.WORK)


def _anneal(cover: Cover, delta: float, scale: Floats, effort: WorkGoal) -> LogConstant:
    completion, usable_work = near_completion(scale, cover.graph), _USABLE_WORK * effort.share
    cover, asked = connected_cover(cover), (effort.error or 0) * effort.share
    with one_blas_thread():  # the products are small, and threads would change their rounding
        annealing = Annealing(cover, delta, completion, effort.seed, max(usable_work, _FINE_WORK))
        annealing.improve(asked or _FINE, _FINE_WORK)
        result = annealing.improve(max(asked, _USABLE), usable_work)
        if asked and annealing.work_needed(asked) < 2 * MAX_WORK:
            return annealing.improve(asked, MAX_WORK)
    return result


def _error(estimate: LogConstant) -> float:
    return math.inf if estimate.error is None else estimate.error
