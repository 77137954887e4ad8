"""The graphs that the graphical lasso selects along the paths of many small problems."""

from typing import NamedTuple

import numpy as np

from ggmcat.lasso.cliques.active_set import (
    Cliques,
    adopt_guess,
    cliques_are_faster,
    solve_at,
    start_path,
    workspace,
)
from ggmcat.lasso.cliques.guesses import guessed_shifts
from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.lasso.path import path_segments
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

MAX_ORDER = 30
"""The most variables: the neighbours of a vertex must fit in 32 bits."""

_SHORT_PATH = 50  # a longer one costs far more than its first fit, however that starts


class Stretches(NamedTuple):
    """Each graph, with the penalties start ≤ k < stop over which one problem selected it.

    A fit that failed is in no stretch.
    """

    rows: Ints  # the graph's neighbour bitmasks
    start: Ints
    stop: Ints


def selected_graphs(samples: Floats, alphas: Floats) -> Stretches:
    """The graphs of a stack of matrices on at most 30 variables, at descending penalties."""
    count, order, _ = samples.shape
    most = count * len(alphas)
    found = Stretches(np.empty((most, order), np.int32), *np.empty((2, most), np.int32))
    solved, used = np.zeros(count, np.int64), 0
    if cliques_are_faster(order, len(alphas), in_bulk=True):
        guesses = guessed_shifts(samples, alphas[0]) if len(alphas) <= _SHORT_PATH else samples[:0]
        used = _follow_paths(workspace(), samples, guesses, alphas, found, solved)

    parts = [Stretches(*(column[:used] for column in found))]
    for trial in np.flatnonzero(solved < len(alphas)):
        for fits in path_segments(samples[trial], alphas[solved[trial] :]):
            good = np.flatnonzero(fits.converged)
            parts += [single_fits(fits.supports()[good], solved[trial] + fits.places.start + good)]
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))


def single_fits(supports: Bools, places: Ints) -> Stretches:
    """A stretch for each matrix of a stack, at its place among the penalties."""
    bits = 1 << np.arange(supports.shape[1], dtype=np.int32)
    return Stretches(supports @ bits & ~bits, places, places + 1)


@jit(allocates=False)
def _follow_paths(
    records: Cliques,
    samples: Floats,
    guesses: Floats,
    alphas: Floats,
    found: Stretches,
    solved: Ints,
) -> int:
    """Returns the number of stretches, and leaves in `solved` how far each path got.

    A path stops where the bound on its residual does not prove convergence. `path_segments` then
    measures the residual itself.
    """
    state, (rows, start, stop), last = records[0], found, -1
    for trial in range(len(samples)):
        start_path(state, samples[trial], alphas[0])
        if len(guesses):
            adopt_guess(state, guesses[trial], alphas[0])
        k = 0
        while k < len(alphas) and solve_at(state, alphas[k]) and state.residual_bound <= TOLERANCE:
            changed = k == 0
            for v in range(rows.shape[1]):
                changed = changed or rows[last, v] != state.layout.edges[v]
            if changed:
                last += 1
                start[last] = k
                for v in range(rows.shape[1]):
                    rows[last, v] = state.layout.edges[v]
            k += 1
            stop[last] = k
        solved[trial] = k
    return last + 1
