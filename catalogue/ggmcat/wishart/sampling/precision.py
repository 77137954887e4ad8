"""Random precision matrices from the G-Wishart distribution on a given graph."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.graph import Graph
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.linalg.covariance import correlation, support, unit_products
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import counted, option
from ggmcat.wishart.constant import near_completion
from ggmcat.wishart.inputs import checked_problem
from ggmcat.wishart.integration.coordinates import factor_rows
from ggmcat.wishart.integration.cover import CoverTooLarge, chordal_cover
from ggmcat.wishart.reductions import is_complete
from ggmcat.wishart.sampling.gibbs import GibbsChains
from ggmcat.wishart.sampling.rejection import complete_draws, exact_draws, is_affordable

MAX_ENTRIES = 250_000_000
"""The most numbers in the result: 2 GB."""

MAX_OPERATIONS = 3e12
"""The most work in Gibbs sweeps: some minutes."""

_BATCH_ENTRIES = 1 << 22
_SAFE_DELTA = 2  # below it, a draw is often singular to within rounding
_ROUNDING = 1e-14  # in K, relative to its largest entry, for each vertex
_TRIAL_DRAWS = 100  # enough to tell an autocorrelation to about 0.1
_MAX_LAG = 4096  # sweeps between two trial draws


def sample_precision(
    graph: GraphSource, delta: float, scale: ArrayLike | None = None, size: int = 1, seed: int = 0
) -> Floats:
    """Draw matrices K with density ∝ det(K)^((δ−2)/2) exp(−tr(KD)/2), zero off a graph.

    The draws are exact and independent on a chordal graph, and wherever rejection sampling is
    quick. Elsewhere they come from a Gibbs sampler, thinned until it forgets its last draw.

    Parameters
    ----------
    graph : a name, graph6, edge list, file, networkx graph, adjacency matrix or `Graph`.
    delta : the shape δ, any positive number.
    scale : the positive definite matrix D, by default the identity, as in `log_constant`.
    size : the number of matrices.
    seed : the same seed gives the same matrices.

    Returns an array of shape (size, p, p), with rows in the order of D's. Each matrix is positive
    definite, though at δ below 1 the smallest eigenvalue of some is no more than rounding.

    >>> sample_precision("C4", 3, size=10).shape
    (10, 4, 4)
    """
    graph, delta, scale = checked_problem(graph, delta, scale)
    size = whole_number(size, option("size"), 1, MAX_ENTRIES // graph.order**2)
    rng, correlations = np.random.default_rng(whole_number(seed, "The seed")), correlation(scale)
    # K is a sum of independent terms, one for each prime component. A term is the component's K,
    # less the Schur complement on its separator, which an earlier component draws.
    draws = np.zeros((size, graph.order, graph.order))
    for part in prime_components(graph):
        vertices = [*sorted({*part.vertices} - {*part.separator}), *part.separator]
        block = np.ix_(vertices, vertices)
        prime, own = graph.subgraph(vertices), len(vertices) - len(part.separator)
        draw = _sampler(prime, own, delta, correlations[block], size, rng)
        batches = _batches(draws, prime.order)
        for done, batch in enumerate(batches):
            progress("Drawing", done, len(batches))
            terms = draw(len(batch))
            if own < prime.order and not is_complete(prime):
                across = terms[:, :own, own:]
                terms[:, own:, own:] = across.mT @ np.linalg.solve(terms[:, :own, :own], across)
            batch[:, block[0], block[1]] += terms
    units = support(graph.adjacency()) / unit_products(scale) / 2
    for batch in _batches(draws, graph.order):
        batch[:] = (batch + batch.mT) * units
        if delta < _SAFE_DELTA:
            _keep_definite(batch, scale.diagonal(), delta)
    return draws


def _keep_definite(draws: Floats, variances: Floats, delta: float) -> None:
    """Round the diagonals up. The exact draws are positive definite, but some only just."""
    diagonal = np.arange(len(variances))
    largest = (draws[:, diagonal, diagonal] * variances).max(axis=1, keepdims=True)
    draws[:, diagonal, diagonal] += len(variances) * _ROUNDING * largest / variances
    try:
        np.linalg.cholesky(draws)
    except np.linalg.LinAlgError:
        raise GgmcatError(
            f"At δ = {delta:g}, some draws are singular in double precision. Use a larger δ."
        ) from None


def _batches(draws: Floats, order: int) -> list[Floats]:
    """Views that are short enough to need little more memory, and for Ctrl-C to be heard."""
    return np.array_split(draws, math.ceil(len(draws) * order**2 / _BATCH_ENTRIES))


def _sampler(
    prime: Graph, own: int, delta: float, scale: Floats, size: int, rng: Generator
) -> Callable[[int], Floats]:
    """A function that draws a component's K, or if it is complete the term of its `own` vertices.

    `size` is how many draws will be wanted in all.
    """
    if is_complete(prime):
        return partial(complete_draws, delta, scale, own, rng)
    completion = near_completion(scale, prime)
    with suppress(CoverTooLarge):
        rows = factor_rows(chordal_cover(prime), completion)
        if is_affordable(rows, delta, size, rng):
            return partial(exact_draws, rows, delta, rng)
    start = np.diag(delta / completion.diagonal())
    chain = GibbsChains(prime.adjacency()[None], start[None], delta, completion, rng)
    return partial(_draws, chain, thin=_thinning(chain, size))


def _thinning(chain: GibbsChains, size: int) -> int:
    """The number of sweeps after which no entry of K has an autocorrelation above about 0.01.

    Trial runs double their lag until the autocorrelations are under a half, and the rest is
    extrapolated. They also carry the chain away from its start.
    """
    free, lag = np.tril(support(chain.graphs[0] > 0)), 1
    most_sweeps = MAX_OPERATIONS / chain.sweep_work
    while lag * (2 * _TRIAL_DRAWS + 5 * size) <= most_sweeps and lag <= _MAX_LAG:
        entries = np.empty((_TRIAL_DRAWS, free.sum()))
        for trial in range(_TRIAL_DRAWS):
            progress(f"Trial draws at lag {lag}", trial, _TRIAL_DRAWS)
            entries[trial] = _draws(chain, 1, lag)[0, free]
        entries -= entries.mean(axis=0)
        slowest = ((entries[1:] * entries[:-1]).mean(axis=0) / entries.var(axis=0)).max()
        if slowest < 0.5:
            return math.ceil(lag * math.log(0.01) / math.log(max(slowest, 0) + _TRIAL_DRAWS**-0.5))
        lag *= 2
    raise GgmcatError(
        f"{counted(size, 'draw')}, each after {5 * lag:,} Gibbs sweeps or more, would be past the "
        "limit of work. Ask for fewer, or use a scale matrix with weaker correlations."
    )


def _draws(chain: GibbsChains, size: int, thin: int) -> Floats:
    (draws,) = chain.draws(size, thin)
    if not np.isfinite(chain.covariances).all():
        raise GgmcatError(
            f"At δ = {chain.delta:g}, K is so often near to singular that the Gibbs sampler loses "
            "all its digits. Use a larger δ."
        )
    return draws
