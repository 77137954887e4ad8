"""Hamiltonian Monte Carlo on the path from a fitted normal density to the G-Wishart density.

The normal density is that of z = mean + root · y, for a standard normal y. At the point β of the
path, from 0 to 1, the energy of y is |y|²/2 + β · excess(y).

Shahbaba, Lan, Johnson and Neal (2014), Split Hamiltonian Monte Carlo.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.progress import progress
from ggmcat.wishart.integration.coordinates import Density

_ANGLE = 2.0  # of one move. Past π/2, terms of the excess that are odd in y cancel between moves
_MAX_STEPS = 16  # in one move
_ACCEPTANCE = 0.75  # the step is tuned until this share of the moves are accepted
_CAUTIOUS = 0.2  # this share of the moves take shorter steps, which frees a chain at a steep place
_BLOCK_SIZES = (1200, 600, 300, 150, 75, 32)  # the largest that can be afforded is used
_FITS = (1, 1, 1.5, 3)  # the points in each round of fitting, in multiples of the least number
_SETTLING_MOVES = 3
_SINGLE: Any = np.float32  # halves the time of a product, and rounds far below the sampling error


class Particles:
    """Independent chains that move together. Arrays have one column for each.

    The normal density is fitted first. If fitting all its covariances would take more than
    `fitting_work` multiplications, it takes blocks of coordinates as independent.
    """

    excess: Floats
    _y: Floats
    _slope: Floats  # the gradient of the excess

    def __init__(self, density: Density, rng: Generator, fitting_work: float) -> None:
        self.density, self._rng, self._step, self.work = density, rng, 0.3, 0.0
        for size in _BLOCK_SIZES:
            count = math.ceil(density.dimension / size)
            width = math.ceil(density.dimension / count)
            self._step_cost = density.chains * (density.cost + (width + 100) * density.dimension)
            moves = [math.ceil(share * (2 * width / density.chains + 2)) for share in _FITS]
            if (sum(moves) + len(moves) * _SETTLING_MOVES) * self.move_cost <= fitting_work:
                break
        self._blocks = [slice(start, start + width) for start in range(0, density.dimension, width)]
        self._mean = np.zeros((density.dimension, 1))
        self._roots: list[Floats] = [
            np.eye(len(self._mean[block]), dtype=_SINGLE) for block in self._blocks
        ]
        self.restart(spread=0.1)
        for done, count in enumerate(moves):
            progress("Preparing to anneal", done, len(moves))
            self._tune(_SETTLING_MOVES)
            self._refit(*self._tune(count))
        self._tune(2 * _SETTLING_MOVES)

    @property
    def move_cost(self) -> float:
        return self._step_cost * (self._steps + 1)

    @property
    def log_factor(self) -> float:
        """log C_G, less the logarithm of the mean of exp(−excess) under the normal density."""
        volume = sum(float(log_dets(root.astype(float))) for root in self._roots)
        return self.density.log_factor + (volume + len(self._y) * math.log(2 * math.pi)) / 2

    def restart(self, spread: float = 1.0) -> None:
        """Draw each chain afresh from the normal density."""
        self._place(spread * self._rng.standard_normal((len(self._mean), self.density.chains)))

    @np.errstate(all="ignore")
    def move(self, beta: float) -> float:
        """Move each chain once, keeping the density at `beta`. Returns the share that moved."""
        jitter, caution = self._rng.random((2, self.density.chains))
        step = min(self._step, _ANGLE / self._steps) * (0.8 + 0.4 * jitter)
        step *= np.minimum(caution / _CAUTIOUS, 1)
        cosine, sine, kick = np.cos(step), np.sin(step), beta * step / 2
        y, slope, velocity = self._y, self._slope, self._rng.standard_normal(self._y.shape)
        before = _half_squares(y) + _half_squares(velocity) + beta * self.excess
        for index in range(self._steps):
            velocity -= (2 * kick if index else kick) * slope
            # The normal part of the energy turns (y, velocity) in a circle, so that step is exact.
            y, velocity = cosine * y + sine * velocity, cosine * velocity - sine * y
            slope = self._excess_slope(y)
        velocity -= kick * slope
        excess = self.density.energy() - _half_squares(y)
        after = _half_squares(y) + _half_squares(velocity) + beta * excess
        moved = self._rng.standard_exponential(len(after)) > after - before  # false for a NaN
        self._y, self._slope = np.where(moved, y, self._y), np.where(moved, slope, self._slope)
        self.excess = np.where(moved, excess, self.excess)
        self.work += self.move_cost
        return float(moved.mean())

    @property
    def _steps(self) -> int:
        return min(math.ceil(_ANGLE / self._step), _MAX_STEPS)

    def _tune(self, moves: int) -> tuple[Floats, Floats]:
        """Adapt the step at β = 1. Returns the points visited, and the energy's gradients there."""
        points, gradients = [], []
        for _ in range(moves):
            self._step = min(self._step * math.exp(self.move(1.0) - _ACCEPTANCE), 1.0)
            points.append(self._y)
            gradients.append(self._y + self._slope)
        return np.hstack(points), np.hstack(gradients)

    def _refit(self, points: Floats, gradients: Floats) -> None:
        """Take the geometric mean of the points' covariance and the inverse of their gradients'.

        For a normal density that is exact, even if the chains have not yet converged.
        """
        y = self._y.copy()
        for index, block in enumerate(self._blocks):
            ridge = 1e-6 * np.eye(len(y[block]))
            spread = lower_factors(np.cov(points[block]) + ridge)
            values, vectors = np.linalg.eigh(spread.T @ (np.cov(gradients[block]) + ridge) @ spread)
            half = spread @ vectors * values**-0.25
            root = lower_factors(half @ half.T)
            # Entries no larger than their sampling noise would spoil a nearly diagonal fit.
            misfit = (root.T @ gradients[block] - np.linalg.inv(root) @ points[block]).var(axis=1)
            noise = 2 * np.tril(misfit + misfit[:, None], -1) / points.shape[1]
            root *= np.clip(1 - noise / (root**2 + 1e-30), 0, 1)
            mean = points[block].mean(axis=1, keepdims=True)
            mean -= root @ (root.T @ gradients[block].mean(axis=1, keepdims=True))
            y[block] = np.linalg.solve(root, y[block] - mean)
            self._mean[block] += self._roots[index] @ mean
            self._roots[index] = (self._roots[index] @ root).astype(_SINGLE)
        self._place(y)

    @np.errstate(all="ignore")
    def _place(self, y: Floats) -> None:
        self._y, self._slope = y, self._excess_slope(y)
        self.excess = self.density.energy() - _half_squares(y)

    def _excess_slope(self, y: Floats) -> Floats:
        gradient = self.density.gradient(self._mean + self._times(self._roots, y))
        return self._times([root.T for root in self._roots], gradient) - y

    def _times(self, matrices: list[Floats], columns: Floats) -> Floats:
        product = columns.astype(_SINGLE)
        for matrix, block in zip(matrices, self._blocks, strict=True):
            product[block] = matrix @ product[block]
        return product


def _half_squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns) / 2
