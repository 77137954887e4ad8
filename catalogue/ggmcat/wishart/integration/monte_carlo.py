"""Importance sampling of the Cholesky factor Φ of K = ΦᵀΦ.

Φ is upper triangular. Its entries on the diagonal and the edges are free, and K's zeros fix the
rest: φ_ij = −Σ_{k<i} φ_ki φ_kj / φ_ii.

Atay-Kayis and Massam (2005), A Monte Carlo method for computing the marginal likelihood in
nondecomposable Gaussian graphical models.
"""

import math
from dataclasses import dataclass

import numpy as np

from ggmcat.graphs.graph import members
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.wishart.closed_forms import lower_factors
from ggmcat.wishart.estimate import LogConstant
from ggmcat.wishart.integration.cover import Cover

METHOD = "monte-carlo"

_ENTRIES = 1 << 21  # of Φ, held at once over all draws
_PARTICLES = 1 << 13
_MIN_RUNS = 16


def plain(
    adjacency: Bools, delta: float, scale: Floats, draws: int, rng: np.random.Generator
) -> float:
    """The estimate of log C_G as published: in the given vertex order, from D as it is.

    With D⁻¹ = TᵀT, the free entries of Ψ = ΦT⁻¹ are drawn as if the others did not exist.
    """
    order = len(scale)
    root = np.linalg.cholesky(np.linalg.inv(scale)).T
    later, degrees = np.triu(adjacency).sum(axis=1), adjacency.sum(axis=1)
    log_volume = sum(_log_row_volume(delta, count) for count in later.tolist())
    log_volume += (delta + degrees) @ np.log(root.diagonal())
    batch, total = max(1, _ENTRIES // order**2), -math.inf
    for count in np.diff([*range(0, draws, batch), draws]):
        phi, psi = np.zeros((order, order, count)), np.empty((order, count))
        penalty = np.zeros(count)
        with np.errstate(all="ignore"):
            for i in range(order):
                psi[i] = np.sqrt(rng.chisquare(delta + later[i], count))
                phi[i, i] = psi[i] * root[i, i]
                for j in range(i + 1, order):
                    known = root[i:j, j] @ psi[i:j]
                    if adjacency[i, j]:
                        psi[j] = rng.standard_normal(count)
                        phi[i, j] = known + psi[j] * root[j, j]
                    else:
                        phi[i, j] = -(phi[:i, i] * phi[:i, j]).sum(axis=0) / phi[i, i]
                        psi[j] = (phi[i, j] - known) / root[j, j]
                        penalty += psi[j] ** 2 / 2
        total = np.logaddexp.reduce(_without_overflows(-penalty), initial=total)
    return float(log_volume + total - math.log(draws))


@dataclass(frozen=True)
class _Row:
    """A row of Φ on the cover: its edges, then its added edges, then its diagonal entry."""

    edges: int
    added: Ints
    """Indices into the cover's fill."""
    factor: Floats
    """The Cholesky factor L of D on the row's entries φ, so that φᵀDφ = |Lᵀφ|²."""
    feeds: Ints
    """Three rows: an added edge, and the two entries whose product it needs."""


def sequential(
    cover: Cover, delta: float, completion: Floats, tolerance: float, work: float, seed: int
) -> LogConstant:
    """log C_G with less variance than `plain`, to `tolerance` or for `work` multiplications.

    Rows go in the cover's order, each drawn from its exact law given its added entries, so only
    those carry a weight. Draws are resampled between rows. D should be its own PD-completion.
    """
    rows = _rows(cover, completion)
    log_volume = sum(
        _log_row_volume(delta, row.edges)
        - (delta + row.edges) * math.log(row.factor[-1, -1])
        - np.log(row.factor.diagonal()[: row.edges]).sum()
        for row in rows
    )
    cost = sum(300 + 150 * len(row.factor) + 50 * row.feeds.shape[1] for row in rows)
    particles = int(np.clip(work / cost / _MIN_RUNS, 64, _PARTICLES))
    rng, runs = np.random.default_rng(seed), []
    while True:
        runs += [_filter(rows, len(cover.fill), delta, particles, rng) for _ in range(_MIN_RUNS)]
        value, error = _pool(np.array(runs))
        if error <= tolerance or (len(runs) + _MIN_RUNS) * particles * cost > work:
            return LogConstant(float(log_volume + value), error, METHOD)


def _rows(cover: Cover, scale: Floats) -> list[_Row]:
    index = {pair: k for k, (a, b) in enumerate(cover.fill) for pair in ((a, b), (b, a))}
    rows = []
    for vertex, later in cover.steps:
        joined = later & cover.graph.rows[vertex]
        added = members(later & ~joined)
        others = [*members(joined), *added]
        feeds = [
            (index[a, b], i, j)
            for i, a in enumerate(others)
            for j, b in enumerate(others[:i])
            if (a, b) in index
        ]
        factor = lower_factors(scale[np.ix_([*others, vertex], [*others, vertex])])
        places = np.array([index[vertex, a] for a in added], np.int64)
        rows.append(_Row(joined.bit_count(), places, factor, np.array(feeds).reshape(-1, 3).T))
    return rows


def _filter(
    rows: list[_Row], fill: int, delta: float, particles: int, rng: np.random.Generator
) -> float:
    """The logarithm of one unbiased estimate of the mean weight."""
    products = np.zeros((fill, particles))  # Σ_k φ_ki φ_kj over the rows so far
    log_weights, log_mean = np.zeros(particles), 0.0
    for row in rows:
        if not (len(row.added) or row.feeds.size):
            continue
        free, factor = row.edges, row.factor
        phi = np.empty((len(factor), particles))
        with np.errstate(all="ignore"):
            if len(row.added):
                phi[-1], gain = _diagonal(row, delta, products[row.added], rng)
                phi[free:-1] = -products[row.added] / phi[-1]
                log_weights += _without_overflows(gain)
            else:
                phi[-1] = np.sqrt(rng.chisquare(delta + free, particles)) / factor[-1, -1]
            if row.feeds.size:
                noise = rng.standard_normal((free, particles)) - factor[free:, :free].T @ phi[free:]
                phi[:free] = np.linalg.inv(factor[:free, :free].T) @ noise
                edge, i, j = row.feeds
                products[edge] += phi[i] * phi[j]
        if (top := log_weights.max()) == -math.inf:
            return -math.inf
        weights = np.exp(log_weights - top)
        if weights.sum() ** 2 < particles / 2 * (weights @ weights):
            log_mean += top + math.log(weights.mean())
            marks = (np.arange(particles) + rng.random()) * weights.mean()
            products = products[:, np.searchsorted(weights.cumsum()[:-1], marks)]
            log_weights = np.zeros(particles)
    return log_mean + np.logaddexp.reduce(log_weights) - math.log(particles)


def _diagonal(
    row: _Row, delta: float, products: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw φ_ii for a row whose added entries are −products/φ_ii, with its log weight.

    w = φ_ii² has the density w^(k/2 − 1) exp(−(aw + b/w)/2). It is drawn from the gamma density
    with the same mode and curvature in log w, and weighed against the case of no added entries.
    """
    from scipy.special import gammaln  # slow to import, and no other method needs scipy

    free, pivot, k = row.edges, row.factor[-1, -1] ** 2, delta + row.edges
    forced, slope = row.factor[free:-1, free:-1].T @ products, row.factor[-1, free:-1]
    a, b = pivot + slope @ slope, (forced**2).sum(axis=0)
    shape = np.nan_to_num(np.sqrt(k * k / 4 + a * b), nan=1.0)
    rate = a * shape / (k / 2 + shape)
    w = rng.standard_gamma(shape) / rate
    exponent = slope @ forced - (a * w + b / w) / 2
    target = k / 2 * np.log(w * pivot / 2) - math.lgamma(k / 2) + exponent
    proposal = shape * np.log(rate * w) - gammaln(shape) - rate * w
    return np.sqrt(w), target - proposal


def _pool(runs: Floats) -> tuple[float, float]:
    """The logarithm of the mean of the runs, and its error.

    Runs that differ widely are skewed, so their mean is usually too low: by up to half their
    variance, if they are log-normal. The error therefore includes that variance.
    """
    variance = runs.var(ddof=1) if np.isfinite(runs).all() else math.inf
    error = 3.3 * math.sqrt(variance / len(runs)) + variance * min(1.0, variance)
    return np.logaddexp.reduce(runs) - math.log(len(runs)), float(error)


def _log_row_volume(delta: float, edges: int) -> float:
    """log ∫ 2φ^(δ + edges − 1) exp(−(φ² + |ψ|²)/2) dφ dψ, with one ψ for each edge."""
    half = (delta + edges) / 2
    return half * math.log(2) + math.lgamma(half) + edges / 2 * math.log(2 * math.pi)


def _without_overflows(log_weights: Floats) -> Floats:
    """A draw whose fixed entries overflowed has weight 0."""
    return np.where(np.isfinite(log_weights), log_weights, -np.inf)
