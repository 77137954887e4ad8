"""Coordinates in which the G-Wishart density is nearly standard normal, and has no boundary.

Write K = ΦᵀΦ, with Φ upper triangular in the elimination order of a chordal cover. A row of Φ has
a diagonal entry t and one entry for each later neighbour in the cover. On an added edge ij, K's
zero forces the entry to be −s/t, where s = Σ φ_ki φ_kj over the earlier rows k. The other entries
are free, and each has one coordinate z, which standardises it given the earlier rows.

The way from z to the energy is written out once as a list of steps, nearly all of which add a
product of two numbers to a third. The chain rule on the steps, last first, gives the gradient.

Atay-Kayis and Massam (2005), A Monte Carlo method for computing the marginal likelihood in
nondecomposable Gaussian graphical models.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.graph import members
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.wishart.closed_forms import log_row_volume
from ggmcat.wishart.integration.cover import Cover

_CHAINS = (64, 1024)  # the fewest and the most
_CACHED_ENTRIES = 1 << 15  # of Φ over all chains, so that they stay in the processor's cache
_LEAST_CURVATURE = 0.5  # keeps the map regular where δ and b are both near 0

# The numbers that the steps read and write have places. These are the first; z follows them.
_ONE = 0
_QUADRATIC = 1  # tr(KD)/2
_Z = 2

# The places of a diagonal entry t, from its first on. w = t², and b is as in `_place_diagonal`.
_T = 0
_INVERSE = 1  # 1/t
_LOG_BY_Z = 2  # ∂log w/∂z
_LOG_BY_B = 3  # ∂log w/∂b
_ENERGY_BY_Z = 4  # the derivative of the row's own energy by z
_ENERGY_BY_B = 5  # and by b
_PLACES = 6

# A step adds weight · x · y to `out`, or else places a diagonal entry there from x = z and y = b.
_STEP = np.dtype(
    [("out", int), ("weight", float), ("x", int), ("y", int), ("is_diagonal", bool)], align=True
)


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
        self.dimension = sum(row.edges + 1 for row in rows)
        self._steps = np.fromiter(self._steps_of(rows, delta), _STEP)
        self._diagonals = self._steps[self._steps["is_diagonal"]]
        self.cost = sum(500 + 3 * row.factor.size + 8 * len(row.feeds) for row in rows)
        """About how many multiplications' time one chain's gradient takes."""
        entries = sum(len(row.factor) for row in rows)
        self.chains = int(np.clip(_CACHED_ENTRIES // entries, *_CHAINS)) // 8 * 8
        self._values, self._slopes = np.ones((2, self._steps["out"].max() + _PLACES, self.chains))

    def gradient(self, z: Floats) -> Floats:
        """The gradient of the energy at z."""
        self._values[_QUADRATIC:], self._slopes[:] = 0, 0
        self._values[_Z : _Z + len(z)], self._slopes[_QUADRATIC] = z, 1
        _there_and_back(self._steps, self._values, self._slopes)
        return self._slopes[_Z : _Z + len(z)].copy()

    def energy(self) -> Floats:
        """The energy at the z that `gradient` was last given."""
        places, values = self._diagonals["out"], self._values
        powers = 2 * self._diagonals["weight"] @ np.log(values[places + _T])
        return values[_QUADRATIC] - powers - np.log(values[places + _LOG_BY_Z]).sum(axis=0)

    def _steps_of(self, rows: list[FactorRow], delta: float) -> Iterator[tuple]:
        """The steps that compute Φ and tr(KD)/2 from z. t is in units that suit its row."""
        coordinates, free = count(_Z), count(_Z + self.dimension)
        sums: dict[int, int] = defaultdict(free.__next__)
        for row in rows:
            edges, last, factor = row.edges, len(row.factor) - 1, row.factor.tolist()
            z, (*phi, b) = list(islice(coordinates, edges + 1)), islice(free, last + 1)
            s = {i: sums[place] for i, place in enumerate(row.added, edges)}
            half, unit = (delta + edges) / 2, 1 / math.hypot(*factor[last][edges:])
            self.log_factor += 2 * half * math.log(unit)
            # On the added edges Lᵀφ is l·t − f/t, where l is L's last row and f = Lᵀs.
            for j, f in zip(s, free, strict=False):
                yield from ((f, factor[i][j], s[i], _ONE, False) for i in s if factor[i][j])
                yield b, unit**-2, f, f, False
                yield _QUADRATIC, -factor[last][j], f, _ONE, False
            t, *_ = islice(free, _PLACES)
            yield t, half, z[edges], b, True
            yield from ((phi[i], -1 / unit, s[i], t + _INVERSE, False) for i in s)
            # On the edges Lᵀφ is z itself.
            for j in reversed(range(edges)):
                terms = [(1, z[j]), (-unit * factor[last][j], t)]
                terms += [(-factor[i][j], phi[i]) for i in range(j + 1, last)]
                yield from ((phi[j], c / factor[j][j], x, _ONE, False) for c, x in terms if c)
                yield _QUADRATIC, 0.5, z[j], z[j], False
            yield from ((sums[place], 1, phi[i], phi[j], False) for place, i, j in row.feeds)


@jit(allocates=False, arithmetic="fused")
def _there_and_back(steps: np.ndarray, values: Floats, slopes: Floats) -> None:
    """Take the steps, and then find the energy's derivative by each of the `values`."""
    for step in steps:
        if step.is_diagonal:
            pivot = values[step.out :]
            _place_diagonal(step.weight, values[step.x], values[step.y], pivot, values[_QUADRATIC])
        else:
            _add_product(values[step.out], step.weight, values[step.x], values[step.y])
    for step in steps[::-1]:
        out, x, y = step.out, step.x, step.y
        if step.is_diagonal:
            pivot, by_pivot = values[out:], slopes[out:]
            for chain in range(values.shape[1]):
                by_log = by_pivot[_T, chain] * pivot[_T, chain] / 2
                by_log -= by_pivot[_INVERSE, chain] * pivot[_INVERSE, chain] / 2
                slopes[x, chain] = pivot[_ENERGY_BY_Z, chain] + by_log * pivot[_LOG_BY_Z, chain]
                slopes[y, chain] = pivot[_ENERGY_BY_B, chain] + by_log * pivot[_LOG_BY_B, chain]
        else:
            _add_product(slopes[x], step.weight, slopes[out], values[y])
            if y != _ONE:
                _add_product(slopes[y], step.weight, slopes[out], values[x])


@jit(allocates=False, arithmetic="fused")
def _place_diagonal(half: float, z: Floats, b: Floats, pivot: Floats, quadratic: Floats) -> None:
    """Map z to a diagonal entry t, and fill in its places, which start `pivot`.

    Given the earlier rows, log w = log t² has the density w^half · exp(−(w + b/w)/2). The map has
    that density's mode, curvature and skew at z = 0. Any increasing map gives the same integral;
    this one reaches w = 0 at a finite z, and stops at over 400 times the mode, past all the mass.
    """
    for chain in range(len(z)):
        curvature = math.sqrt(half * half + b[chain] + _LEAST_CURVATURE**2)
        width = 1 / math.sqrt(curvature)
        growth = 1 / (2 * curvature * curvature)  # ∂log curvature/∂b
        skew = half * width * width * width
        bend = 1 / max(1 + skew * z[chain] / 6, 0.0)
        shift = width * z[chain] * bend
        w = (half + curvature) * math.exp(shift)
        quadratic[chain] += (w + b[chain] / w) / 2
        by_log = (w - b[chain] / w) / 2 - half
        log_by_z = width * bend * bend
        log_by_b = growth * (curvature / (half + curvature) + shift * (1 - 1.5 * bend))
        pivot[_T, chain], pivot[_INVERSE, chain] = math.sqrt(w), math.sqrt(w) * (1 / w)
        pivot[_LOG_BY_Z, chain], pivot[_LOG_BY_B, chain] = log_by_z, log_by_b
        pivot[_ENERGY_BY_Z, chain] = by_log * log_by_z + skew * bend / 3
        pivot[_ENERGY_BY_B, chain] = by_log * log_by_b + growth * (3 * bend - 2.5) + 0.5 * (1 / w)


@jit(allocates=False, arithmetic="fused", inline=True)
def _add_product(total: Floats, weight: float, x: Floats, y: Floats) -> None:
    for chain in range(len(total)):
        total[chain] += weight * x[chain] * y[chain]
