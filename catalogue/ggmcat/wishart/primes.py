"""Split a graph into prime components, which no clique separates, and pick a method for each."""

import math
from collections.abc import Callable

import numpy as np

from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.completion import complete
from ggmcat.likelihood.mle import pd_completion
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import interpreted
from ggmcat.wishart.closed_forms import log_complete
from ggmcat.wishart.estimate import CLOSED_FORM, LogConstant, determinant_rounding, product
from ggmcat.wishart.integration import fourier, monte_carlo
from ggmcat.wishart.integration.cover import Cover, chordal_cover
from ggmcat.wishart.integration.integrand import Integrand

PrimeMethod = Callable[[Graph, float, Floats], LogConstant]
"""From a prime graph that is not complete, δ and a correlation matrix, to their constant."""

_SMALL_ORDER = 9
_SURE_LATTICE_DIMENSION = 7  # up to here Monte Carlo is not tried
_LATTICE_DIMENSIONS = (150, 400)  # the most added edges at any δ, and at the largest
_MAX_LATTICE_ENTRIES = 4e7
_PILOT = fourier.WORK / 16
_TOLERANCES = {1: 1e-10, 2: 1e-9, 3: 1e-8, 4: 1e-5}  # by added edges
_LOOSEST = 1e-3


def over_primes(
    graph: Graph, delta: float, scale: Floats, method: PrimeMethod, noise: float
) -> LogConstant:
    """The product over the prime components, divided by that over their separators.

    `noise` is a bound on the rounding, and is added to the error.
    """
    exact, factors = [], []
    for part in prime_components(graph):
        prime, block = graph.subgraph(part.vertices), scale[np.ix_(part.vertices, part.vertices)]
        if is_complete(prime):
            exact.append(log_complete(delta, block))
        else:
            factors.append(method(prime, delta, block))
        if part.separator:
            exact.append(-log_complete(delta, scale[np.ix_(part.separator, part.separator)]))
    return product([LogConstant(math.fsum(exact), noise, CLOSED_FORM), *factors])


def is_complete(graph: Graph) -> bool:
    return graph.size == math.comb(graph.order, 2)


def completed(correlations: Floats, prime: Graph) -> Floats:
    """The PD-completion. A build needs it only for 4-cycles, which do not repay compiling."""
    matrix = correlations.copy()
    if prime.order == 4 and interpreted(complete)(matrix, prime.adjacency()):
        return matrix
    return pd_completion(correlations, prime)


def best_estimate(
    graph: Graph, delta: float, scale: Floats, *, seed: int, slack: float = 1.0
) -> LogConstant:
    """The Fourier integral or Monte Carlo: where both may serve, a short pilot run of each decides.

    The error sought depends on how many edges the chordal cover adds, and `slack` multiplies it.
    """
    cover = chordal_cover(graph)
    fill = len(cover.fill)
    tolerance = min(slack * _TOLERANCES.get(fill, 1e-4), _LOOSEST)
    tolerance = max(tolerance, min(determinant_rounding(delta, scale) / 4, _LOOSEST))
    # A large graph seldom reaches the tolerance, so after the pilot run it settles for the loosest.
    small = graph.order <= _SMALL_ORDER
    enough = tolerance if small else _LOOSEST
    if not _lattice_may_serve(cover, delta):
        return _sample(cover, delta, scale, enough, fourier.WORK, seed)
    integrand = Integrand.of(cover, delta, scale[None])

    def integrate(aim: float, work: float, tried: float = 0) -> LogConstant:
        (value,), (error,) = fourier.integrate(integrand, aim, seed, work, tried)
        return LogConstant(float(value), float(error), fourier.method_name(integrand))

    if fill <= _SURE_LATTICE_DIMENSION and small:
        return integrate(tolerance, fourier.WORK)
    lattice = integrate(tolerance, _PILOT)
    if _error(lattice) <= enough:
        return lattice
    if fill > _SURE_LATTICE_DIMENSION:
        sampled = _sample(cover, delta, scale, tolerance, _PILOT, seed)
        if _error(sampled) <= enough:
            return sampled
        if _error(sampled) <= _error(lattice):
            return _sample(cover, delta, scale, enough, fourier.WORK, seed)
    return min(integrate(enough, fourier.WORK, _PILOT), lattice, key=_error)


def _lattice_may_serve(cover: Cover, delta: float) -> bool:
    """Whether the integrand may be near enough to Gaussian, and its Hessian fits in memory."""
    fill, blocks = len(cover.fill), cover.blocks()
    width = min(2 * fill, max(mask.bit_count() for mask in blocks))
    return (
        fill <= np.clip(delta / 2, *_LATTICE_DIMENSIONS)
        and fill * len(blocks) * width**2 <= _MAX_LATTICE_ENTRIES
    )


def sampled_estimate(graph: Graph, delta: float, scale: Floats, *, seed: int) -> LogConstant:
    """Sequential Monte Carlo, to 1e-3 or for about a second."""
    return _sample(chordal_cover(graph), delta, scale, _LOOSEST, fourier.WORK, seed)


def _sample(
    cover: Cover, delta: float, scale: Floats, tolerance: float, work: float, seed: int
) -> LogConstant:
    completion = completed(scale, cover.graph)
    return monte_carlo.sequential(cover, delta, completion, tolerance, work, seed)


def _error(estimate: LogConstant) -> float:
    return math.inf if estimate.error is None else estimate.error
