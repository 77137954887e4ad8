"""Partial correlations from the G-Wishart on each of many small graphs.

Each graph gets a short Gibbs chain. Such a chain is slow only with many rows of strongly correlated
variables, and then K is close to normal. So it starts from a draw for the complete graph that is
conditioned, as a normal vector would be, on the zeros of the graph.
"""

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.wishart.sampling.gibbs import GibbsChains
from ggmcat.wishart.sampling.rejection import complete_draws

_BURN_IN = 8  # sweeps; few are needed from so good a start
_DRAWS_A_GRAPH = 8


def partial_correlation_draws(graphs: Bools, delta: float, scale: Floats, rng: Generator) -> Floats:
    """[draw, pair]: some draws for each of a stack of adjacency matrices, with 0 off the graph."""
    scale = correlation(scale)  # the units do not affect partial correlations
    chains = GibbsChains(graphs, _starts(graphs, delta, scale, rng), delta, scale, rng)
    draws = chains.draws(_BURN_IN + _DRAWS_A_GRAPH)[:, _BURN_IN:]
    i, j = np.triu_indices(len(scale), 1)
    partials = -draws[..., i, j] / np.sqrt(draws[..., i, i] * draws[..., j, j])
    return partials.reshape(-1, len(i))


def _starts(graphs: Bools, delta: float, scale: Floats, rng: Generator) -> Floats:
    """A positive definite K on each graph."""
    count, order = graphs.shape[:2]
    diagonal, (i, j) = np.arange(order), np.triu_indices(order, 1)
    precisions, inverse = complete_draws(delta, scale, order, rng, count), np.linalg.inv(scale)

    # [pair, k, m]: the covariance of K_pair and K_km, up to a constant.
    links = inverse[i, :, None] * inverse[j, None, :]
    links = links + links.mT
    zeros, among = ~graphs[:, i, j], links[:, i, j]
    system = np.where(zeros[:, :, None] & zeros[:, None, :], among, 0.0)
    system += np.diag(among.diagonal()) * np.where(zeros, 1e-14, 1.0)[:, None]
    weights = np.linalg.solve(system, (precisions[:, i, j] * zeros)[..., None])[..., 0]
    floor = precisions[:, diagonal, diagonal] / 4
    precisions = (precisions - np.tensordot(weights, links, 1)) * (
        graphs | np.eye(order, dtype=bool)
    )

    # With few rows that may not be positive definite. Raising the diagonal makes it so.
    units = 1 / np.sqrt(floor)
    least = np.linalg.eigvalsh(precisions * units[:, :, None] * units[:, None, :])[:, :1]
    precisions[:, diagonal, diagonal] -= 2 * np.minimum(least, 0) * floor
    return precisions
