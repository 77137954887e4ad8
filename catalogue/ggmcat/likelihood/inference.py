"""Standard errors for a graph's partial correlations, and the test of its deviance.

Eriksen (1996), "Tests in covariance selection models". Roverato and Whittaker (1996), "Standard
errors for the parameters of graphical Gaussian models".
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve
from scipy.sparse.csgraph import connected_components
from scipy.special import digamma, gammaincc, ndtri, polygamma

from ggmcat.likelihood.equations import hessian_factor
from ggmcat.linalg.covariance import correlation
from ggmcat.linalg.dense import solve_in_panels
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.progress import progress

MAX_FREE_ENTRIES = 6000
"""In one connected component, its edges and vertices. Their covariance takes 290 MB."""

_EDGES_AT_ONCE = 512  # whose gradients are held in memory together


class Uncertainty(NamedTuple):
    """Matrices with a value at each edge. NaN means that it could not be computed."""

    standard_errors: Floats
    low: Floats
    high: Floats


def edge_uncertainty(K: Floats, W: Floats, adjacency: Bools, freedom: Floats) -> Uncertainty:
    """Standard errors and 95% intervals for the partial correlations of an MLE, K = W⁻¹.

    `freedom` holds each pair's number of rows, less 1 if the mean was estimated.
    """
    variances = np.full_like(K, np.nan)
    count, component = connected_components(adjacency, directed=False)
    for label in np.flatnonzero(np.bincount(component, minlength=count) > 1):
        block = np.ix_(component == label, component == label)
        variances[block] = _variances(K[block], W[block], adjacency[block])
    # On the complete graph this is Fisher's n − 3, less one for each variable held fixed.
    # On others, a neighbour of both ends counts whole, and a neighbour of one counts for less.
    links = adjacency.astype(np.float32)
    roots = np.sqrt(links.sum(axis=1))
    spare = freedom - 2 - (links @ links + np.outer(roots, roots) - 1) / 2
    with np.errstate(all="ignore"):
        partial = -correlation(K)
        errors = np.sqrt(variances / np.where(spare > 0, spare, np.nan))
        centre, reach = np.arctanh(partial), ndtri(0.975) * errors / (1 - partial**2)
    return Uncertainty(errors, np.tanh(centre - reach), np.tanh(centre + reach))


def _variances(K: Floats, W: Floats, adjacency: Bools) -> Floats:
    """Each partial correlation's variance for a single row, by the delta method."""
    edges, variances = np.argwhere(np.tril(adjacency)), np.full_like(K, np.nan)
    pairs, factor = _information_factor(W, adjacency)
    if factor is None:
        return variances
    for first in range(0, len(edges), _EDGES_AT_ONCE):
        if len(edges) > _EDGES_AT_ONCE:
            progress("Computing standard errors", first, len(edges))
        i, j = edges[first : first + _EDGES_AT_ONCE].T
        # A gradient is zero in the earlier edges, so their rows are left out.
        slopes = _gradients(K, i, j, len(pairs) - first)
        whitened = solve_in_panels(factor[first:, first:], slopes)
        variances[i, j] = variances[j, i] = (whitened**2).sum(axis=0) / (K[i, i] * K[j, j])
    return variances


def _gradients(K: Floats, i: Ints, j: Ints, parameters: int) -> Floats:
    """Each column is that of an edge's partial correlation, times −√(K_ii K_jj).

    The first parameters are these edges, and the last are the diagonal.
    """
    slopes, own = np.zeros((parameters, len(i))), np.arange(len(i))
    slopes[own, own] = 1.0
    slopes[i - len(K), own], slopes[j - len(K), own] = -K[i, j] / K[i, i], -K[i, j] / K[j, j]
    return slopes


def edge_gradients(K: Floats, adjacency: Bools) -> tuple[Ints, Floats | None]:
    """The entries of S that the MLE depends on, with the edges first, and entries × edges.

    Up to a factor, each column says how an edge's partial correlation changes with those entries.
    """
    pairs, factor = _information_factor(np.linalg.inv(K).astype(float), adjacency)
    if factor is None:
        return pairs, None
    i, j = pairs[: -len(K)].T
    return pairs, cho_solve((factor, True), _gradients(K, i, j, len(pairs)))


def score_tests(S: Floats, W: Floats, adjacency: Bools, absent: Ints) -> Floats:
    """For each absent pair, Rao's χ² for adding it, for one row. NaN if it cannot be computed."""
    pairs, factor = _information_factor(W, adjacency)
    if factor is None:
        return np.full(len(absent), np.nan)
    (k, m), (i, j) = pairs.T[:, :, None], absent.T
    explained = (solve_in_panels(factor, W[k, i] * W[m, j] + W[k, j] * W[m, i]) ** 2).sum(axis=0)
    return (S[i, j] - W[i, j]) ** 2 / (W[i, i] * W[j, j] + W[i, j] ** 2 - explained)


def _information_factor(W: Floats, adjacency: Bools) -> tuple[Ints, Floats | None]:
    """The parameters, which are each K_ij and then each K_ii / 2, and the information's factor."""
    diagonal = np.arange(len(W)).repeat(2).reshape(-1, 2)
    pairs = np.concatenate([np.argwhere(np.tril(adjacency)), diagonal])
    try:
        return pairs, hessian_factor(W, pairs) if len(pairs) <= MAX_FREE_ENTRIES else None
    except np.linalg.LinAlgError:
        return pairs, None


def deviance_p_value(log_det_gain: float, K: Floats, adjacency: Bools, freedom: float) -> float:
    """The chance under the graph of as large a log det W − log det S, with this many samples.

    Let the edges enter one at a time. One whose ends then have d common neighbours lowers
    log det W by the logarithm of a Beta((freedom − d − 1)/2, 1/2) variable, exactly so while the
    graph stays chordal. The gain is the complete graph's sum of those terms less this graph's, and
    it is referred to the gamma distribution with that mean and variance.
    """
    order = len(adjacency)
    lower = np.tril(adjacency[np.ix_(*2 * [_visiting_order(K, adjacency)])]).astype(float)
    common = (lower @ lower.T)[lower > 0].astype(int)
    terms = np.arange(order - 1, 0, -1) - np.bincount(common, minlength=order - 1)
    halves = (freedom - np.arange(order)) / 2
    mean, variance = -terms @ np.diff(digamma(halves)), terms @ np.diff(polygamma(1, halves))
    if freedom > 1e6:  # the differences above are lost to rounding, and χ² is as good as exact
        mean, variance = terms.sum() / freedom, 2 * terms.sum() / freedom**2
    return float(gammaincc(mean**2 / variance, log_det_gain * mean / variance))


def _visiting_order(K: Floats, adjacency: Bools) -> list[int]:
    """Maximum cardinality search, which keeps a chordal graph chordal. The data break ties."""
    visited, priority = [], 1 - 1 / (2 * K.diagonal())
    for _ in adjacency:
        visited.append(vertex := int(priority.argmax()))
        priority += adjacency[vertex]
        priority[vertex] = -np.inf
    return visited
