"""C_G as a Fourier integral, centred on its saddle point and scaled to look standard normal.

For a chordal cover G* with τ added edges, C_G(δ, D) = (2π)^−τ ∫ C_G*(δ, D + iT) dT, where T is
free on the added edges. C_G* is a product of powers of the determinants of its cliques and
separators, the "blocks". Everything here takes a stack of scale matrices for one graph.

Wong, Moffa and Kuipers (2024), A new way to evaluate G-Wishart normalising constants via Fourier
analysis.
"""

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.graph import mask_of, members
from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.closed_forms import log_complete_prior
from ggmcat.wishart.integration.cover import Cover

LANES = 128
"""The kernel eliminates at this many points together, so that its inner loops are SIMD."""

_FACTORS_A_CALL = 1 << 16  # few enough that numpy's passes over them stay in the processor's cache
_NEAR_ENOUGH = 0.05  # standard deviations from the saddle; any point gives the same integral
_MAX_NEWTON_STEPS = 200
_RIDGE = 1e-13  # keeps the Hessian positive definite despite rounding


class BlockLayout(NamedTuple):
    """Where the added edges lie in the blocks, each cut down to the vertices that they touch."""

    sizes: Ints
    powers: Floats
    """The integrand is the product of det(block)^−power."""
    rows: Ints
    columns: Ints
    """[block, added edge]: its place below the block's diagonal, or (0, 0) if it is not there."""


class Integrand:
    """C_G = exp(log_factor) · ∫ values(x) dx, where values(x) ≈ exp(−|x|²/2) near 0."""

    def __init__(self, cover: Cover, delta: float, scales: Floats) -> None:
        self.delta, self.dimension = delta, len(cover.fill)
        layout, self._blocks, log_rest = _reduce(cover, delta, scales)
        self._log_peak, self._whitening = _move_to_saddle(layout, self._blocks)
        log_volume = log_dets(self._whitening) / 2 - self.dimension * math.log(2 * math.pi)
        self.log_factor = log_rest + self._log_peak + log_volume
        self.cost = self.dimension**2 + sum(size**3 + 25 * size for size in layout.sizes.tolist())
        """About how many multiplications one value takes."""
        self._layout, self._exponents = layout, -np.repeat(layout.powers, layout.sizes // 2)

    @np.errstate(all="ignore")
    def values(self, points: Floats, chosen: Ints) -> Floats:
        """[scale, point]: the real part, for the `chosen` scales. `points` has one a column."""
        exponents, count = self._exponents, points.shape[1]
        batch = max(LANES, _FACTORS_A_CALL // len(exponents) // LANES * LANES)
        span, depth = min(count, batch), max(1, batch // count)
        buffers = *np.empty((2, *self._blocks.shape[2:], LANES)), np.empty((2, LANES))
        values = np.empty((len(chosen), count))
        for start, first in product(range(0, count, span), range(0, len(chosen), depth)):
            scales = chosen[first : first + depth]
            out = values[first : first + depth, start : start + span]
            moves = self._whitening[scales] @ points[:, start : start + span]
            real, imaginary = np.empty((2, len(exponents), out.size))
            _factorise(self._blocks[scales], self._layout, moves, real, imaginary, *buffers)
            # The product of (real + i·imaginary)^exponent down each column, without new arrays.
            phase = exponents @ np.arctan2(imaginary, real)
            real *= real
            real += np.square(imaginary, out=imaginary)
            logs = (exponents / 2 @ np.log(real, out=real)).reshape(out.shape)
            cosine = 2 / (1 + np.tan(phase / 2) ** 2) - 1  # numpy's tan is SIMD and its cos is not
            out[:] = np.exp(logs - self._log_peak[scales, None]) * cosine.reshape(out.shape)
        # Far out in the tails, where the integrand is negligible, a pivot can cancel to 0.
        return np.where(np.isfinite(values), values, 0.0)


def _reduce(cover: Cover, delta: float, scales: Floats) -> tuple[BlockLayout, Floats, Floats]:
    """Eliminate from each block, once and in real numbers, the vertices that T does not touch.

    Returns the layout, the rest of the blocks as [scale, block] padded with the identity, and the
    logarithm of the constant factor.
    """
    # By their masks, the maximal cliques count 1, and the separators −1 for each use.
    uses = Counter(later | 1 << vertex for vertex, later in cover.steps)
    uses.subtract(later for _, later in cover.steps)
    counts = {mask: count for mask, count in uses.items() if mask and count}
    inside = [[(a, b) for a, b in cover.fill if mask >> a & mask >> b & 1] for mask in counts]
    touched = [sorted({end for edge in edges for end in edge}) for edges in inside]
    rest = [members(mask & ~mask_of(ends)) for mask, ends in zip(counts, touched, strict=True)]
    cut, width, order = max(map(len, rest)), max(map(len, touched)), cover.graph.order

    padded = np.tile(np.eye(order + cut + width), (len(scales), 1, 1))
    padded[:, :order, :order] = scales
    index = np.tile(np.arange(order, order + cut + width), (len(counts), 1))
    places = np.zeros((2, len(counts), len(cover.fill)), np.int64)
    for block, ends in enumerate(touched):
        index[block, : len(rest[block])] = rest[block]
        index[block, cut : cut + len(ends)] = ends
        for a, b in inside[block]:
            places[:, block, cover.fill.index((a, b))] = ends.index(b), ends.index(a)
    factors = lower_factors(padded[:, index[:, :, None], index[:, None, :]])

    powers = np.array([n * (delta + mask.bit_count() - 1) / 2 for mask, n in counts.items()])
    log_rest = sum(n * log_complete_prior(mask.bit_count(), delta) for mask, n in counts.items())
    log_rest -= log_dets(factors[..., :cut, :cut]) @ powers
    moving = np.flatnonzero(places[0].any(axis=1))
    corners = factors[:, moving, cut:, cut:]
    sizes = np.array([len(touched[block]) for block in moving])
    layout = BlockLayout(sizes, powers[moving], places[0, moving], places[1, moving])
    return layout, np.ascontiguousarray(corners @ corners.mT.copy()), log_rest


def _move_to_saddle(layout: BlockLayout, blocks: Floats) -> tuple[Floats, Floats]:
    """Minimise f = −Σ power · log det(block) over the real added entries, in place.

    C_G does not depend on those entries, and at the minimum the integrand has no linear phase.
    Returns f, and a triangular W with Wᵀ·Hessian·W = I. A Hessian's condition number can be the
    square of the scale's, so each is computed in the coordinates that whiten the one before.
    """
    count, width, dimension = len(blocks), blocks.shape[-1], layout.rows.shape[1]
    block, edge = np.nonzero(layout.rows)
    rows, columns = layout.rows[block, edge], layout.columns[block, edge]
    weights = np.repeat(layout.powers, width * width)
    trace = weights * np.tile(np.eye(width).ravel(), len(layout.powers))
    # f is self-concordant once divided by reach², so damped steps keep blocks positive definite.
    reach = math.sqrt(layout.powers[layout.powers > 0].min())
    value, whitening = np.empty(count), np.tile(np.eye(dimension), (count, 1, 1))
    active = np.arange(count)
    for steps_left in reversed(range(_MAX_NEWTON_STEPS)):
        factors = lower_factors(blocks[active])
        value[active] = -log_dets(factors) @ layout.powers
        roots = _inverse_transposes(factors)
        outer = roots[:, block, rows, :, None] * roots[:, block, columns, None, :]
        directions = np.zeros((len(active), dimension, *blocks.shape[1:]))
        directions[:, edge, block] = outer + outer.mT
        directions = whitening[active].mT @ directions.reshape(len(active), dimension, -1)
        hessian = directions * weights @ directions.mT
        root = lower_factors(hessian * (1 + _RIDGE * np.eye(dimension)))
        change = _inverse_transposes(root)
        whitening[active] = whitening[active] @ change
        descent = change.mT @ (directions @ trace)[..., None]
        distance = np.linalg.norm(descent, axis=(1, 2))
        lost_digits = (hessian.diagonal(0, 1, 2) * change.diagonal(0, 1, 2) ** 2).max(axis=1) > 1e9
        going = (distance > _NEAR_ENOUGH) | lost_digits
        if not (going.any() and steps_left):
            break
        step = (whitening[active] @ descent)[..., 0] / (1 + distance / reach)[:, None]
        step[lost_digits] = 0
        active, step = active[going], step[going][:, edge]
        blocks[active[:, None], block, rows, columns] += step
        blocks[active[:, None], block, columns, rows] += step
    return value, whitening


def _inverse_transposes(factors: Floats) -> Floats:
    """L⁻ᵀ for a stack of small triangular L. numpy's general inverse takes five times as long."""
    lower = factors.mT.T.copy()  # the stack's axes come last
    inverse = np.zeros_like(lower)
    for i, row in enumerate(lower):
        inverse[i, i] = 1 / row[i]
        inverse[i, :i] = -np.einsum("k...,kj...->j...", row[:i], inverse[:i, :i]) / row[i]
    return inverse.T.copy()


@jit(allocates=False, arithmetic="fused")
def _factorise(
    blocks: Floats,
    layout: BlockLayout,
    moves: Floats,
    real: Floats,
    imaginary: Floats,
    x: Floats,
    y: Floats,
    ratio: Floats,
) -> None:
    """Write det(block + iT) at each T in `moves`, as size // 2 factors a block.

    Every pivot has a positive real part and the first is real. So the first three, and then each
    two, have a product whose principal logarithm is on the branch that continues from T = 0.
    x + iy is the block under elimination; it and `ratio` are buffers.
    """
    sizes, rows, columns, count = layout.sizes, layout.rows, layout.columns, moves.shape[2]
    for scale in range(len(blocks)):
        for start in range(0, count, LANES):
            lanes, at = min(LANES, count - start), np.uint64(scale * count + start)
            factor = -1
            for block in range(len(sizes)):
                size = sizes[block]
                for i in range(size):
                    for j in range(i + 1):
                        entry = blocks[scale, block, i, j]
                        for lane in range(lanes):
                            x[i, j, lane], y[i, j, lane] = entry, 0.0
                for edge in range(moves.shape[1]):
                    if rows[block, edge]:
                        i, j = rows[block, edge], columns[block, edge]
                        for lane in range(lanes):
                            y[i, j, lane] = moves[scale, edge, np.uint64(start + lane)]
                _eliminate(x, y, ratio, size, lanes)
                for k in range(1, size, 2):
                    factor += 1
                    lead = x[0, 0, 0] if k == 1 else 1.0
                    is_paired = k + 1 < size
                    for lane in range(lanes):
                        a, b = lead * x[k, k, lane], lead * y[k, k, lane]
                        c = x[k + 1, k + 1, lane] if is_paired else 1.0
                        d = y[k + 1, k + 1, lane] if is_paired else 0.0
                        real[factor, at + np.uint64(lane)] = a * c - b * d
                        imaginary[factor, at + np.uint64(lane)] = a * d + b * c


@jit(allocates=False, arithmetic="fused")
def _eliminate(x: Floats, y: Floats, ratio: Floats, size: int, lanes: int) -> None:
    """Symmetric Gaussian elimination on the lower triangle of x + iy: pivots on the diagonal."""
    for k in range(size - 1):
        for i in range(k + 1, size):
            for lane in range(lanes):
                a, b, c, d = x[i, k, lane], y[i, k, lane], x[k, k, lane], y[k, k, lane]
                inverse = 1.0 / (c * c + d * d)
                ratio[0, lane] = (a * c + b * d) * inverse
                ratio[1, lane] = (b * c - a * d) * inverse
            for j in range(k + 1, i + 1):
                for lane in range(lanes):
                    a, b, c, d = ratio[0, lane], ratio[1, lane], x[j, k, lane], y[j, k, lane]
                    x[i, j, lane] -= a * c - b * d
                    y[i, j, lane] -= a * d + b * c
