"""Coordinates in which the G-Wishart density is nearly standard normal, and has no boundary.

Write K = ΦᵀΦ, with Φ upper triangular in the elimination order of a chordal cover. A row of Φ has
a diagonal entry t and one entry for each later neighbour in the cover. On an added edge ij, K's
zero forces the entry to be −s/t, where s = Σ φ_ki φ_kj over the earlier rows k. The other entries
are free, and each has one coordinate z, which standardises it given the earlier rows.

Atay-Kayis and Massam (2005), A Monte Carlo method for computing the marginal likelihood in
nondecomposable Gaussian graphical models.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.graph import members
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.closed_forms import log_row_volume
from ggmcat.wishart.integration.cover import Cover

_CHAINS = (64, 1024)  # the fewest and the most
_CACHED_ENTRIES = 1 << 15  # of Φ over all chains, so that they stay in the processor's cache
_LEAST_CURVATURE = 0.5  # keeps the map regular where δ and b are both near 0

# What is kept about a row's diagonal entry t, with w = t² and b as in `_place_diagonal`.
_DIAGONAL = 0  # t
_LOG_BY_Z = 1  # ∂log w/∂z
_LOG_BY_B = 2  # ∂log w/∂b
_ENERGY_BY_Z = 3  # the derivative of the row's own energy by z
_ENERGY_BY_B = 4  # and by b
_SLOTS = 5

# The columns of `_PackedRows.starts`.
_Z = 0  # the row's coordinates
_PHI = 1  # its entries
_FACTOR = 2
_ADDED = 3
_FEEDS = 4


class FactorRow(NamedTuple):
    """One row φ of Φ. Its entries are those on edges, then on added edges, then the diagonal."""

    vertices: list[int]
    """The column of each entry."""
    edges: int
    factor: Floats
    """The Cholesky factor L of D on those vertices, so that φᵀDφ = |Lᵀφ|²."""
    added: list[int]
    """The places of its added edges in the cover's fill."""
    feeds: list[tuple[int, int, int]]
    """Each added edge of a later row whose s gains the product of two entries, and those two."""


def factor_rows(cover: Cover, scale: Floats) -> list[FactorRow]:
    place = {pair: k for k, (a, b) in enumerate(cover.fill) for pair in ((a, b), (b, a))}
    rows = []
    for vertex, later in cover.steps:
        joined = later & cover.graph.rows[vertex]
        added = members(later & ~joined)
        vertices = [*members(joined), *added, vertex]
        pairs = combinations(enumerate(vertices[:-1]), 2)
        feeds = [(place[a, b], i, j) for (i, a), (j, b) in pairs if (a, b) in place]
        factor = lower_factors(scale[np.ix_(vertices, vertices)])
        places = [place[vertex, a] for a in added]
        rows.append(FactorRow(vertices, joined.bit_count(), factor, places, feeds))
    return rows


class _PackedRows(NamedTuple):
    """The rows' arrays end to end, for the kernels."""

    starts: Ints
    """[row, array]: where the row's part of that array starts."""
    factors: Floats
    added: Ints
    feeds: Ints
    halves: Floats
    """[row]: (δ + its edges)/2."""


class _RowValues(NamedTuple):
    """What `_build_rows` computes and `_differentiate_rows` reads, with a column for each chain."""

    phi: Floats
    forced: Floats
    """Lᵀs, on each row's added edges."""
    sums: Floats
    """Each added edge's s."""
    pivots: Floats
    """[row, slot]: what is kept about its diagonal entry."""


class Density:
    """C_G(δ, D) = exp(log_factor) · ∫ exp(−energy(z)) dz, for many chains at once.

    Arrays have one column for each chain. D should be its own PD-completion: z = 0 is then near
    the peak.
    """

    def __init__(self, cover: Cover, delta: float, completion: Floats) -> None:
        rows, self.log_factor = [], 0.0
        for row in factor_rows(cover, completion):
            logs = np.log(row.factor.diagonal())
            self.log_factor -= logs[: row.edges].sum()
            if row.added or row.feeds:
                rows.append(row)
            else:  # no other row depends on it, so its integral is known
                self.log_factor += log_row_volume(delta, row.edges) - (delta + row.edges) * logs[-1]
        sizes = [
            (r.edges + 1, len(r.factor), r.factor.size, len(r.added), len(r.feeds)) for r in rows
        ]
        self._rows = _PackedRows(
            np.cumsum([(0,) * 5, *sizes], axis=0),
            np.concatenate([row.factor.ravel() for row in rows]),
            np.array([place for row in rows for place in row.added]),
            np.array([feed for row in rows for feed in row.feeds]),
            np.array([(delta + row.edges) / 2 for row in rows]),
        )
        self.dimension, entries, squares, fill, feeds = self._rows.starts[-1].tolist()
        self.cost = 500 * len(rows) + 3 * squares + 8 * feeds
        """About how many multiplications' time one chain's gradient takes."""
        self.chains = int(np.clip(_CACHED_ENTRIES // entries, *_CHAINS)) // 8 * 8
        phi, forced, sums = (np.empty((height, self.chains)) for height in (entries, entries, fill))
        self._values = _RowValues(phi, forced, sums, np.empty((len(rows), _SLOTS, self.chains)))
        self._phi_slopes = np.empty((max(len(row.factor) for row in rows), self.chains))
        self._quadratic = np.empty(self.chains)

    def gradient(self, z: Floats) -> Floats:
        """The gradient of the energy at z."""
        gradient = z.copy()
        self._values.sums[:], self._quadratic[:] = 0, 0
        _build_rows(self._rows, self._values, z, self._quadratic)
        _differentiate_rows(self._rows, self._values, self._phi_slopes, gradient)
        return gradient

    def energy(self) -> Floats:
        """The energy at the z that `gradient` was last given."""
        diagonals, jacobians = self._values.pivots[:, _DIAGONAL], self._values.pivots[:, _LOG_BY_Z]
        return (
            self._quadratic - 2 * self._rows.halves @ np.log(diagonals) - np.log(jacobians).sum(0)
        )


@jit(allocates=False, arithmetic="fused")
def _build_rows(rows: _PackedRows, values: _RowValues, z: Floats, quadratic: Floats) -> None:
    """Compute Φ from z, and add tr(KD)/2 to `quadratic`."""
    starts, factors, added, feeds, halves = rows
    phi, forced, sums, pivots = values
    chains = z.shape[1]
    for row in range(len(halves)):
        at, entry, corner = starts[row, _Z], starts[row, _PHI], starts[row, _FACTOR]
        edges, size = starts[row + 1, _Z] - at - 1, starts[row + 1, _PHI] - entry
        last, first_added, pivot = size - 1, starts[row, _ADDED] - edges, pivots[row]
        # On the added edges Lᵀφ is l·t − f/t, where l is L's last row and f = Lᵀs is `forced`.
        a, b = factors[corner + size * size - 1] ** 2, phi[entry + last]
        _clear(b)
        for j in range(edges, last):
            f, l_j = forced[entry + j], factors[corner + last * size + j]
            _clear(f)
            for i in range(j, last):
                _add(f, factors[corner + i * size + j], sums[added[first_added + i]])
            a += l_j * l_j
            _add_product(b, 1.0, f, f)
            _add(quadratic, -l_j, f)
        _place_diagonal(halves[row], a, b, z[at + edges], pivot, quadratic)
        t = phi[entry + last]
        for i in range(edges, last):
            entries, s = phi[entry + i], sums[added[first_added + i]]
            for chain in range(chains):
                entries[chain] = -s[chain] / t[chain]
        # On the edges Lᵀφ is z itself.
        for j in range(edges - 1, -1, -1):
            entries, inverse = phi[entry + j], 1 / factors[corner + j * size + j]
            _clear(entries)
            _add(entries, inverse, z[at + j])
            for i in range(j + 1, size):
                _add(entries, -inverse * factors[corner + i * size + j], phi[entry + i])
            _add_product(quadratic, 0.5, z[at + j], z[at + j])
        for k in range(starts[row, _FEEDS], starts[row + 1, _FEEDS]):
            _add_product(sums[feeds[k, 0]], 1.0, phi[entry + feeds[k, 1]], phi[entry + feeds[k, 2]])


@jit(allocates=False, arithmetic="fused")
def _place_diagonal(
    half: float, a: float, b: Floats, z: Floats, pivot: Floats, quadratic: Floats
) -> None:
    """Map z to a diagonal entry t, which overwrites b, and fill in `pivot`.

    Given the earlier rows, log w = log t² has the density w^half · exp(−(aw + b/w)/2). The map has
    that density's mode, curvature and skew at z = 0. Any increasing map gives the same integral;
    this one reaches w = 0 at a finite z, and stops at over 400 times the mode, past all the mass.
    """
    t, log_by_z, log_by_b = pivot[_DIAGONAL], pivot[_LOG_BY_Z], pivot[_LOG_BY_B]
    energy_by_z, energy_by_b = pivot[_ENERGY_BY_Z], pivot[_ENERGY_BY_B]
    for chain in range(len(z)):
        curvature = math.sqrt(half * half + a * b[chain] + _LEAST_CURVATURE**2)
        width = 1 / math.sqrt(curvature)
        growth = a / (2 * curvature * curvature)  # ∂log curvature/∂b
        skew = half * width * width * width
        bend = 1 / max(1 + skew * z[chain] / 6, 0.0)
        shift = width * z[chain] * bend
        w = (half + curvature) / a * math.exp(shift)
        quadratic[chain] += (a * w + b[chain] / w) / 2
        by_log = (a * w - b[chain] / w) / 2 - half
        log_by_z[chain] = width * bend * bend
        log_by_b[chain] = growth * (curvature / (half + curvature) + shift * (1 - 1.5 * bend))
        energy_by_z[chain] = by_log * log_by_z[chain] + skew * bend / 3
        energy_by_b[chain] = by_log * log_by_b[chain] + growth * (3 * bend - 2.5) + 0.5 / w
        t[chain] = b[chain] = math.sqrt(w)


@jit(allocates=False, arithmetic="fused")
def _differentiate_rows(
    rows: _PackedRows, values: _RowValues, by_phi: Floats, gradient: Floats
) -> None:
    """Apply the chain rule to `_build_rows`, from its last step to its first.

    `gradient` starts as z. `sums` and `forced` are overwritten with the energy's derivatives by
    them, and `by_phi` holds those by the entries of one row.
    """
    starts, factors, added, feeds, _ = rows
    phi, forced, sums, pivots = values
    chains = gradient.shape[1]
    for row in range(len(pivots) - 1, -1, -1):
        at, entry, corner = starts[row, _Z], starts[row, _PHI], starts[row, _FACTOR]
        edges, size = starts[row + 1, _Z] - at - 1, starts[row + 1, _PHI] - entry
        last, first_added, pivot = size - 1, starts[row, _ADDED] - edges, pivots[row]
        for i in range(size):
            _clear(by_phi[i])
        for k in range(starts[row, _FEEDS], starts[row + 1, _FEEDS]):
            by_sum, i, j = sums[feeds[k, 0]], feeds[k, 1], feeds[k, 2]
            _add_product(by_phi[i], 1.0, by_sum, phi[entry + j])
            _add_product(by_phi[j], 1.0, by_sum, phi[entry + i])
        for j in range(edges):
            inverse = 1 / factors[corner + j * size + j]
            _add(gradient[at + j], inverse, by_phi[j])
            for i in range(j + 1, size):
                _add(by_phi[i], -inverse * factors[corner + i * size + j], by_phi[j])
        t, by_t, by_b = pivot[_DIAGONAL], by_phi[last], by_phi[last]
        for i in range(edges, last):
            by_sum, by_entry, entries = sums[added[first_added + i]], by_phi[i], phi[entry + i]
            for chain in range(chains):
                by_sum[chain] = -by_entry[chain] / t[chain]
            _add_product(by_t, 1.0, by_sum, entries)
        for chain in range(chains):
            by_log = by_t[chain] * t[chain] / 2
            gradient[at + edges, chain] = (
                pivot[_ENERGY_BY_Z, chain] + by_log * pivot[_LOG_BY_Z, chain]
            )
            by_b[chain] = pivot[_ENERGY_BY_B, chain] + by_log * pivot[_LOG_BY_B, chain]
        for j in range(edges, last):
            f, l_j = forced[entry + j], factors[corner + last * size + j]
            for chain in range(chains):
                f[chain] = 2 * by_b[chain] * f[chain] - l_j
            for i in range(j, last):
                _add(sums[added[first_added + i]], factors[corner + i * size + j], f)


@jit(allocates=False, inline=True)
def _clear(total: Floats) -> None:
    for chain in range(len(total)):
        total[chain] = 0.0


@jit(allocates=False, arithmetic="fused", inline=True)
def _add(total: Floats, weight: float, x: Floats) -> None:
    if weight:  # at D = I most are zero
        for chain in range(len(total)):
            total[chain] += weight * x[chain]


@jit(allocates=False, arithmetic="fused", inline=True)
def _add_product(total: Floats, weight: float, x: Floats, y: Floats) -> None:
    for chain in range(len(total)):
        total[chain] += weight * x[chain] * y[chain]
