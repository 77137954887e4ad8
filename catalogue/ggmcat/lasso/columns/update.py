"""One step of the method by columns: regress a variable on its neighbours, and set its column.

Writing down a column of W is slow. So a step writes only its row, and a block of eight rows is
mirrored into its columns once the last is done. Until then, a step mirrors just what it reads.
"""

import math
from typing import NamedTuple

import numpy as np

from ggmcat.lasso.columns.regression import PENALTY, PULL, WEIGHT, regress
from ggmcat.lasso.optimality import TOLERANCE, combine_rows
from ggmcat.linalg.covariance import SINGULAR
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, indices, largest, load, load_down, pick, store, zeros

_MAX_REPEATS = 50  # of one regression, each time with more neighbours

# Once a regression is done, two rows of `work` are used again.
_FITTED = 0  # Wβ, the new column
_ON_BOUND = 1  # the entries of W on the edges

Span = tuple[int, int]
"""The variables start ≤ j < stop of one component."""


class Estimate(NamedTuple):
    """The estimate so far. Variable j has its neighbours in the first counts[j] places of a row."""

    covariance: Floats  # W, with a block of zeros below it
    counts: Ints
    neighbours: Ints
    weights: Floats  # β, the regression of j on its neighbours; zero after them
    entries: Floats  # K between j and its neighbours
    variances: Floats  # what each regression leaves unexplained, which is 1/K_jj
    gram: Floats  # a buffer for W among the neighbours of one variable
    work: Floats  # the other buffers of a regression


@jit(allocates=False, arithmetic="fused")
def update_column(
    S: Floats,
    penalties: Floats,
    scale: float,
    estimate: Estimate,
    j: int,
    span: Span,
    slack: float,
    overshoot: float,
) -> float:
    """Move column j of W to its best value under the penalties scale · penalties[j], and beyond.

    Returns the change, which is infinite if W is not definite.
    """
    W, counts, neighbours, weights, _, variances, gram, work = estimate
    row, block, change, error = min(j, len(penalties) - 1), j & -LANES, zeros(), 0.0
    for repeats in range(_MAX_REPEATS):
        # Gather the regression's problem, and solve it.
        count = counts[j]
        for a in range(count if j > block else 0):
            store(W, neighbours[j, a], block, load_down(W, block, neighbours[j, a]))
        for i in range(0, count, LANES):
            near, fitted = indices(neighbours, j, i), zeros()
            for a in range(count):
                lanes = pick(W, neighbours[j, a], near)
                store(gram, i // LANES, LANES * a, lanes)
                fitted += weights[j, a] * lanes
            store(work, WEIGHT, i, load(weights, j, i))
            store(work, PULL, i, pick(S, j, near) - fitted)
            store(work, PENALTY, i, scale * pick(penalties, row, near))
        if not regress(gram, work, count, slack * variances[j]):
            return np.inf

        # Keep the neighbours that have a weight. On them W must lie exactly on its bound, so those
        # entries are set apart. Meanwhile they hold S, so that the move below leaves them alone.
        kept, variance = 0, 1.0
        for a in range(count):
            weights[j, a] = 0.0
            neighbours[j, kept], weights[j, kept] = neighbours[j, a], work[WEIGHT, a]
            kept += work[WEIGHT, a] != 0.0
        combine_rows(W, neighbours[j, :kept], weights[j, :kept], span, work)
        for a in range(kept):
            k = neighbours[j, a]
            variance -= weights[j, a] * work[_FITTED, k]
            work[_ON_BOUND, a] = S[j, k] - math.copysign(scale * penalties[row, k], weights[j, a])
            error = max(error, abs(work[_ON_BOUND, a] - work[_FITTED, k]))
            work[_FITTED, k] = W[j, k] = S[j, k]
        if not variance > SINGULAR:
            return np.inf

        # Move the row of W, within its bounds.
        work[_FITTED, j], variances[j], excesses = 1.0, variance, zeros()
        for i in range(span[0] & -LANES, span[1], LANES):
            old, new, s = load(W, j, i), load(work, _FITTED, i), load(S, j, i)
            bound = scale * load(penalties, row, i)
            change, excesses = max(change, abs(new - old)), max(excesses, abs(new - s) - bound)
            store(W, j, i, min(max(old + overshoot * (new - old), s - bound), s + bound))
        for a in range(kept):
            W[j, neighbours[j, a]] = work[_ON_BOUND, a]

        # A variable that would pass its bound becomes a neighbour. After a small excess the new
        # regression can wait for the next sweep, but one within the tolerance may see no other.
        excess = largest(excesses)
        for k in range(span[0], span[1] if excess > 0.0 else 0):
            if abs(work[_FITTED, k] - S[j, k]) > scale * penalties[row, k]:
                neighbours[j, kept] = k
                kept += 1
        counts[j] = kept
        if excess <= slack * variance and (repeats or not 0.0 < excess <= TOLERANCE):
            break

    for i in range(block, block + LANES):
        W[i, j] = W[j, i]
    if j + 1 == min(block + LANES, span[1]):
        for i in range(span[0], span[1]):
            store(W, i, block, load_down(W, block, i))
    return max(largest(change), error)
