"""The graphs that the graphical lasso selects along the paths of many small problems."""

from typing import NamedTuple

import numpy as np

from ggmcat.lasso.active_set import Cliques, advance, begin, suits, workspace
from ggmcat.lasso.path import lasso_path
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit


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
    room = count * len(alphas)
    found = Stretches(np.empty((room, order), np.int32), *np.empty((2, room), np.int32))
    solved, used = np.zeros(count, np.int64), 0
    if suits(order, len(alphas)):
        used = _follow_paths(workspace(), samples, alphas, *found, solved)

    parts = [Stretches(*(column[:used] for column in found))]
    for trial in np.flatnonzero(solved < len(alphas)):
        path = lasso_path(samples[trial], alphas[solved[trial] :])
        converged = path.converged
        places = solved[trial] + np.flatnonzero(converged)
        parts.append(single_fits(path.precisions[converged] != 0, places))
    return joined(parts)


def single_fits(supports: Bools, places: Ints) -> Stretches:
    """A stretch for each matrix of a stack, at its place among the penalties."""
    bits = 1 << np.arange(supports.shape[1], dtype=np.int32)
    return Stretches(supports @ bits & ~bits, places, places + 1)


def joined(parts: list[Stretches]) -> Stretches:
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))


@jit(allocates=False)
def _follow_paths(
    room: Cliques,
    samples: Floats,
    alphas: Floats,
    rows: Ints,
    start: Ints,
    stop: Ints,
    solved: Ints,
) -> int:
    """Returns the number of stretches, and leaves in `solved` how far each path got."""
    state, last = room[0], -1
    for trial in range(len(samples)):
        begin(state, samples[trial], alphas[0])
        k = 0
        while k < len(alphas) and advance(state, alphas[k]):
            changed = k == 0
            for v in range(rows.shape[1]):
                changed = changed or rows[last, v] != state.cover.edges[v]
            if changed:
                last += 1
                start[last] = k
                for v in range(rows.shape[1]):
                    rows[last, v] = state.cover.edges[v]
            k += 1
            stop[last] = k
        solved[trial] = k
    return last + 1
