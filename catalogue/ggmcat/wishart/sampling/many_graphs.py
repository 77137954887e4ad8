"""Partial correlations from the G-Wishart on each of many small graphs.

Each graph gets a short Gibbs chain. Such a chain is slow only with many rows of strongly correlated
variables, and then K is close to normal. So it starts from a draw for the complete graph that is
conditioned, as a normal vector would be, on the zeros of the graph.
"""

import math

import numpy as np
from numpy.random import Generator

from ggmcat.likelihood.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import chi_squares, list_neighbours, redraw_column, workspace

_BURN_IN, _DRAWS_A_GRAPH = 8, 8


def partial_correlation_draws(graphs: Bools, delta: float, scale: Floats, rng: Generator) -> Floats:
    """[draw, pair]: some draws for each of a stack of adjacency matrices, with 0 off the graph."""
    scale = correlation(scale)  # the units do not affect partial correlations
    count, order = graphs.shape[:2]
    precisions = _starts(graphs, delta, scale, rng)
    covariances = np.linalg.inv(precisions)
    chi2 = chi_squares(rng, delta, (count, _BURN_IN + _DRAWS_A_GRAPH, order))
    draws = np.empty((count * _DRAWS_A_GRAPH, math.comb(order, 2)))
    _run_chains(
        graphs.astype(np.uint8, "C"), precisions, (covariances + covariances.mT) / 2, scale, chi2,
        rng, np.empty(order, np.int64), workspace(order), draws,
    )  # fmt: skip
    return draws


def _starts(graphs: Bools, delta: float, scale: Floats, rng: Generator) -> Floats:
    """A positive definite K on each graph."""
    count, order = graphs.shape[:2]
    diagonal, (i, j) = np.arange(order), np.triu_indices(order, 1)
    factors = np.tril(rng.standard_normal(graphs.shape), -1)  # Bartlett's decomposition
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(delta + diagonal[::-1], (count, order)))
    inverse = np.linalg.inv(scale)
    factors = np.linalg.inv(np.linalg.cholesky(scale)).T @ factors
    precisions = factors @ factors.mT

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

    # With few rows that can leave the cone. Raising the diagonal brings it back.
    units = 1 / np.sqrt(floor)
    least = np.linalg.eigvalsh(precisions * units[:, :, None] * units[:, None, :])[:, :1]
    precisions[:, diagonal, diagonal] -= 2 * np.minimum(least, 0) * floor
    return np.ascontiguousarray(precisions)


@jit
def _run_chains(
    graphs: Ints, precisions: Floats, covariances: Floats, scale: Floats, chi2: Floats,
    rng: Generator, neighbours: Ints, work: Floats, draws: Floats,
) -> None:  # fmt: skip
    kept = 0
    for graph in range(len(graphs)):
        for sweep in range(chi2.shape[1]):
            for j in range(len(scale)):
                degree = list_neighbours(graphs[graph], j, neighbours)
                redraw_column(
                    precisions[graph], covariances[graph], scale, j, neighbours, degree,
                    chi2[graph, sweep, j], rng, work,
                )  # fmt: skip
            if sweep >= _BURN_IN:
                record_partial_correlations(precisions[graph], draws[kept])
                kept += 1


@jit(allocates=False)
def record_partial_correlations(precision: Floats, draw: Floats) -> None:
    """Write −K_ij / √(K_ii K_jj) for each pair i < j."""
    pair = 0
    for i in range(len(precision)):
        for j in range(i + 1, len(precision)):
            draw[pair] = -precision[i, j] / math.sqrt(precision[i, i] * precision[j, j])
            pair += 1
