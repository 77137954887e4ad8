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

_WORD = 32  # bits

_SHORT_PATH = 50  # penalties; on a longer path a guess at the first fit saves too little


class Stretches(NamedTuple):
    """Each graph, with the penalties start ≤ k < stop over which one problem selected it.

    A fit that failed is in no stretch.
    """

    rows: Ints  # the graph, as `packed` gives it
    start: Ints
    stop: Ints
    problem: Ints  # its place in the stack


def selected_graphs(samples: Floats, alphas: Floats) -> Stretches:
    """The graphs of a stack of matrices, at descending penalties."""
    count, order, _ = samples.shape
    most = count * len(alphas)
    rows = np.empty((most, order * -(-order // _WORD)), np.int32)
    found = Stretches(rows, *np.empty((3, most), np.int32))
    solved, used = np.zeros(count, np.int64), 0
    if cliques_are_faster(order, len(alphas), in_bulk=True):
        starts_with_edges = (np.abs(np.triu(samples[:20], 1)) > alphas[0]).any()
        is_worth_a_guess = len(alphas) <= _SHORT_PATH and starts_with_edges
        guesses = guessed_shifts(samples, alphas[0]) if is_worth_a_guess else samples[:0]
        used = _follow_paths(workspace(), samples, guesses, alphas, found, solved)

    parts = [Stretches(*(column[:used] for column in found))]
    for trial in np.flatnonzero(solved < len(alphas)):
        for fits in path_segments(samples[trial], alphas[solved[trial] :]):
            good = np.flatnonzero(fits.converged)
            places = solved[trial] + fits.places.start + good
            parts += [single_fits(fits.supports()[good], places, np.full_like(good, trial))]
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))


def single_fits(supports: Bools, places: Ints, problems: Ints) -> Stretches:
    """A stretch for each matrix of a stack, at its place among the penalties."""
    return Stretches(packed(supports), places, places + 1, problems)


def packed(supports: Bools) -> Ints:
    """Each graph as its vertices' neighbour bitmasks, which past 32 vertices take several words."""
    count, order, _ = supports.shape
    bits = np.zeros((count, order, order + -order % _WORD), bool)
    bits[:, :, :order] = supports & ~np.eye(order, dtype=bool)
    words = np.packbits(bits, axis=2, bitorder="little").view("<i4")
    return words.reshape(count, order * words.shape[2])


def unpacked(rows: Ints, order: int) -> Bools:
    """The adjacency matrices of `packed` graphs."""
    words = rows.astype("<i4").reshape(len(rows), order, rows.shape[1] // order)
    return np.unpackbits(words.view(np.uint8), axis=2, count=order, bitorder="little").view(bool)


def edge_counts(rows: Ints) -> Ints:
    """The size of each `packed` graph."""
    return np.einsum("ij->i", np.bitwise_count(rows.view(np.uint32)), dtype=np.int16) // 2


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
    state, (rows, start, stop, problem), last = records[0], found, -1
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
                start[last], problem[last] = k, trial
                for v in range(rows.shape[1]):
                    rows[last, v] = state.layout.edges[v]
            k += 1
            stop[last] = k
        solved[trial] = k
    return last + 1
