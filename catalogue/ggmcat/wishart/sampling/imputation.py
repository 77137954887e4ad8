"""Missing cells, and the latent values behind ratings, as unknowns of the chain.

With the mean and all else that is held fixed integrated out, a row of leverage h is normal about
what the other rows predict for it, with precision K (1 − h). Each unknown cell is drawn given the
rest of its row, and D = I + U follows it. That is valid for cells that are missing at random. A
rating confines its cell to an interval, which makes the model a Gaussian copula.

Dobra and Lenkoski (2011), Copula Gaussian graphical models and their application to modeling
functional disability data.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit


class Filling(NamedTuple):
    """A chain's values for the unknown cells, and the regression of the table that they fill."""

    cells: Floats
    means: Floats
    """[group, column]."""
    slopes: Floats
    """[covariate, column]."""


class Incomplete(NamedTuple):
    """A table with unknown cells, which are numbered along its rows."""

    values: Floats
    """Those of the unknown cells are only a start."""
    groups: Ints
    basis: Floats
    """An orthonormal basis of the covariates, centred within the groups."""
    group_shares: Floats
    """[group]: 1 over its size."""
    rows: Ints
    columns: Ints
    bounds: Floats
    """[cell]: the ends of its interval, which are both infinite if it is missing."""
    is_binary: Bools
    """[column]: whether it has two answers, and 0 as the cut between them."""
    weight: float
    """What a row counts for, which is less than 1 under heavy tails."""

    @classmethod
    def of(cls, values: Floats, bounds: Floats, groups: Ints, basis: Floats, weight: float) -> Self:
        """Here `bounds` is [row, column, end], and NaN for a known cell."""
        shares = 1 / np.bincount(groups)
        # A row that the regression fits exactly says nothing, whatever its cells are.
        is_free = shares[groups] + (basis**2).sum(axis=1) < 1 - 1e-9
        cells = np.nonzero(~np.isnan(bounds[..., 0]) & is_free[:, None])
        is_binary = (np.isinf(bounds) | (bounds == 0)).all(axis=(0, 2))
        values, basis = np.ascontiguousarray(values), np.ascontiguousarray(basis)
        rows, columns = np.array(cells)  # which makes each contiguous
        return cls(values, groups, basis, shares, rows, columns, bounds[cells], is_binary, weight)

    def filled(self, cells: Floats) -> tuple[Filling, Floats]:
        """The filling with these cells, and its D."""
        values = self.values.copy()
        values[self.rows, self.columns] = cells
        sums = np.column_stack([np.bincount(self.groups, column) for column in values.T])
        means, slopes = sums * self.group_shares[:, None], self.basis.T @ values
        values -= means[self.groups] + self.basis @ slopes
        scatter = self.weight * (values.T @ values)
        return Filling(cells, means, slopes), np.eye(len(scatter)) + scatter


@jit(arithmetic="reordered")
def impute(
    table: Incomplete, precision: Floats, filling: Filling, scale: Floats, rng: Generator
) -> None:
    """Redraw every cell of the `filling`, and update the `scale` D to suit."""
    values, groups, basis, group_shares, rows, columns, bounds, _, weight = table
    (cells, means, slopes), order, end = filling, len(scale), 0
    row, changes, spreads = np.empty(order), np.zeros((order, order)), np.empty(order)
    for j in range(order):
        spreads[j] = 1 / math.sqrt(precision[j, j])
    while end < len(cells):
        # Find the residuals of the next row that has unknown cells, and 1 − h.
        r, first = rows[end], end
        group, share = groups[r], 1 - group_shares[groups[r]]
        for j in range(order):
            row[j] = values[r, j] - means[group, j]
        while end < len(cells) and rows[end] == r:
            row[columns[end]], end = cells[end] - means[group, columns[end]], end + 1
        for k in range(len(slopes)):
            share -= basis[r, k] * basis[r, k]
            for j in range(order):
                row[j] -= basis[r, k] * slopes[k, j]
        widening = 1 / math.sqrt(share)

        for cell in range(first, end):
            j, pull = columns[cell], 0.0
            for k in range(order):
                pull += precision[j, k] * row[k]
            spread = spreads[j] * widening
            excess = pull * spread * spread  # of the cell over its mean given the rest
            low, high = bounds[cell, 0] - cells[cell], bounds[cell, 1] - cells[cell]
            if low == -math.inf and high == math.inf:
                step = spread * rng.standard_normal() - excess
            else:  # Slice sampling: a uniform draw from where the density is above a random level.
                reach = math.sqrt(excess**2 + 2 * spread**2 * rng.standard_exponential())
                low, high = max(low, -reach - excess), min(high, reach - excess)
                step = low + (high - low) * rng.random()
            for k in range(order):
                changes[j, k] += step * row[k]
            changes[j, j] += share * step * step / 2
            row[j], cells[cell] = row[j] + share * step, cells[cell] + step
            means[group, j] += step * group_shares[group]
            for k in range(len(slopes)):
                slopes[k, j] += step * basis[r, k]
    for j in range(order):
        for k in range(order):
            scale[j, k] += weight * (changes[j, k] + changes[k, j])
