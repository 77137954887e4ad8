"""Rough solutions of many small problems at once, from which the active-set method can start.

From the empty graph that method takes a step for each edge, and from a good guess only one or two.
A guess is a fixed number of sweeps by columns, each regression a single pass of coordinate steps.
That has no branches, so eight problems run side by side, one in each lane of a vector instruction.
"""

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, load, padded_zeros, store, zeros

_SWEEPS = 10  # over the columns, for one guess
_STAGE = 0.45  # a sweep lowers the penalty to this share, until it is the one wanted


def guessed_shifts(samples: Floats, alpha: float) -> Floats:
    """For each S of a stack, a guess at (W − S)/α. It is ±1 on the edges, and between elsewhere."""
    size = samples.shape[1]
    shifts = np.empty_like(samples)
    _guess(samples, alpha, shifts, *(padded_zeros(size * size, LANES) for _ in range(4)))
    return shifts


@jit(allocates=False, arithmetic="fused")
def _guess(
    samples: Floats, alpha: float, shifts: Floats, S: Floats, W: Floats, beta: Floats, own: Floats
) -> None:
    """In the buffers, row i·size + j holds the entry (i, j) of eight problems.

    Row j of `own` is 1/S_jj, and row `size` the penalty of the present sweep.
    """
    size = samples.shape[1]
    for first in range(0, len(samples), LANES):
        filled = min(LANES, len(samples) - first)
        for lane in range(filled):
            own[size, lane] = alpha
            for i in range(size):
                own[i, lane] = 1.0 / samples[first + lane, i, i]
                for j in range(size):
                    S[i * size + j, lane] = entry = samples[first + lane, i, j]
                    W[i * size + j, lane], beta[i * size + j, lane] = entry * (i == j), 0.0
                    own[size, lane] = max(own[size, lane], abs(entry) * (i != j))
        for _ in range(_SWEEPS):
            last = load(own, size, 0)
            stage = max(_STAGE * last, alpha)
            store(own, size, 0, stage)
            share = stage / last
            for pair in range(size * size):
                store(W, pair, 0, load(S, pair, 0) + share * (load(W, pair, 0) - load(S, pair, 0)))
            for j in range(size):
                for k in range(size):
                    if k == j:
                        continue
                    pair, fitted = j * size + k, zeros()
                    for m in range(size):
                        fitted += load(beta, j * size + m, 0) * load(W, k * size + m, 0)
                    # What the other weights explain, moved within the bounds, is the new W_jk.
                    fitted = fitted - load(beta, pair, 0) * load(W, k * size + k, 0)
                    entry = min(max(fitted, load(S, pair, 0) - stage), load(S, pair, 0) + stage)
                    store(beta, pair, 0, (entry - fitted) * load(own, k, 0))
                    store(W, pair, 0, entry)
                    store(W, k * size + j, 0, entry)
        for lane in range(filled):
            for i in range(size):
                for j in range(size):
                    weight = beta[i * size + j, lane]
                    shift = (W[i * size + j, lane] - S[i * size + j, lane]) / own[size, lane]
                    if weight * beta[j * size + i, lane] > 0.0:
                        shift = -1.0 if weight > 0.0 else 1.0
                    else:
                        shift = min(max(shift, -0.999999), 0.999999)
                    shifts[first + lane, i, j] = shift
