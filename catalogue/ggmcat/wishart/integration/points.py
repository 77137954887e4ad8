"""Points and weights for an integrand that is Gaussian near 0 and has the tails of Student's t.

Nuyens and Cools (2006), Fast algorithms for component-by-component construction of rank-1 lattice
rules in shift-invariant reproducing kernel Hilbert spaces.
"""

import math
from collections.abc import Iterable
from functools import cache, lru_cache, reduce

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.wishart.closed_forms import log_gamma_step

WeightedPoints = tuple[Floats, Floats]
"""The points, one to a column, and their weights."""

REPLICATES = 8
"""How many shifts a lattice gets, to judge its error by their spread."""

LATTICE_SIZES = (257, 769, 1601, 3457, 7681, 18433, 40961, 114689, 331777)
"""Primes n for which n − 1, the length of an FFT, has only small factors."""

_KEPT_COORDINATES = 100_000  # sets of points up to this size are cached for the next graph
_FARTHEST = 1e6  # beyond it the pivots are mostly rounding
_INTERACTION = 0.3  # the weight of each further coordinate in a lattice's figure of merit


def trapezoid(dimension: int, delta: float, digits: float) -> WeightedPoints:
    """The trapezoid rule in sinh coordinates, for about this many digits of an even integrand."""
    small = dimension * trapezoid_size(dimension, delta, digits) <= _KEPT_COORDINATES
    return (_trapezoid if small else _trapezoid.__wrapped__)(dimension, delta, digits)


def trapezoid_size(dimension: int, delta: float, digits: float) -> float:
    """At least as many points as `trapezoid` has: those in half a cube."""
    reach, step = _reach_and_step(delta, digits)
    return (2 * reach / step + 1) ** dimension / 2


def lattices(dimension: int, delta: float, size: int, seed: int) -> Iterable[WeightedPoints]:
    """Independent random shifts of a lattice with `size` points: all at once if they are few.

    The weights have one row for each shift, and the points are those of each shift in turn.
    """
    shifts = range(REPLICATES)
    if dimension * size <= _KEPT_COORDINATES:
        return [_lattice(dimension, delta, size, seed, shifts)]
    return (_lattice.__wrapped__(dimension, delta, size, seed, shifts[k : k + 1]) for k in shifts)


def _reach_and_step(delta: float, digits: float) -> tuple[float, float]:
    """The grid's range and step in u. With x = √ν·sinh u, the tails usually fall as cosh(u)^−ν."""
    freedom, nats = delta + 2, digits * math.log(10)
    farthest = math.sqrt(math.expm1(2 * min(nats + 1.6, 32) / freedom))
    # The first term resolves a Gaussian peak, the second the singularities off the real axis.
    density = math.sqrt(freedom * nats / 2) / math.pi + (0.04 + 0.2 / freedom) * nats
    return math.asinh(min(farthest, _FARTHEST)), 1 / density


@lru_cache(maxsize=64)
def _trapezoid(dimension: int, delta: float, digits: float) -> WeightedPoints:
    reach, step = _reach_and_step(delta, digits)
    u = step * np.arange(-int(reach / step), int(reach / step) + 1)
    squares = reduce(np.add.outer, [np.sinh(u) ** 2] * dimension)
    grid = np.array(np.nonzero(squares <= math.sinh(reach) ** 2))
    grid = grid[:, grid.shape[1] // 2 :]  # the centre, then one of each pair ±u
    weights = 2 * (math.sqrt(delta + 2) * step * np.cosh(u))[grid].prod(axis=0)
    weights[0] /= 2
    return (math.sqrt(delta + 2) * np.sinh(u))[grid], weights


@lru_cache(maxsize=32)
def _lattice(dimension: int, delta: float, size: int, seed: int, shifts: range) -> WeightedPoints:
    offsets = [np.random.default_rng([seed, size, shift]).random(dimension) for shift in shifts]
    u = np.outer(_generator(dimension, size) / size, np.arange(size))
    u = u[:, None] + np.transpose(offsets)[..., None]  # [coordinate, shift, point]
    u = np.clip(u - np.floor(u), 1e-15, 1 - 1e-15)
    # A wider map makes the integrand flatter at the faces of the cube, which pays once the
    # points are dense enough, and sooner with heavy tails.
    freedom = delta + 2
    width = min(0.55 * size ** (0.5 / dimension) * (1 + 1.6 / freedom), 2.0)
    sinh = np.sinh(width / freedom * np.log(u / (1 - u)))
    points = freedom * sinh
    weights = (width * np.sqrt(1 + sinh * sinh) / (u * (1 - u))).prod(axis=0)
    # Scale the weights so that the rule is exact for a product of t densities like the integrand.
    power = (delta + 4) / 2
    log_area = math.log(2 * math.pi * power) / 2 + log_gamma_step(power - 0.5)
    log_model = -(power * np.log1p(points**2 / (2 * power)) + log_area).sum(axis=0)
    return points.reshape(dimension, -1), weights / np.vecdot(weights, np.exp(log_model))[:, None]


@cache
def _generator(dimension: int, size: int) -> Ints:
    """A lattice's generating vector, chosen coordinate by coordinate to minimise its error.

    In the order of the powers of a primitive root, the errors of all candidates are one circular
    convolution.
    """
    candidates = next(p for root in range(2, size) if 1 not in (p := _powers(root, size))[1:])
    x = candidates / size
    kernel = 2 * math.pi**2 * (x * x - x + 1 / 6)
    spectrum, merit, chosen = np.fft.rfft(kernel), np.ones(size - 1), [0]
    for _ in range(dimension - 1):
        merit *= 1 + min(_INTERACTION, 3 / dimension) * np.roll(kernel, -chosen[-1])
        errors = np.fft.irfft(spectrum * np.fft.rfft(merit).conj())
        chosen.append(int(errors[: size // 2].argmin()))  # z and −z are equally good
    return candidates[chosen]


def _powers(root: int, prime: int) -> Ints:
    powers = np.ones(1, np.int64)
    while len(powers) < prime:
        powers = np.append(powers, powers * pow(root, len(powers), prime) % prime)
    return powers[: prime - 1]
