"""The chromatic number, by backtracking."""

import numpy as np

from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit


def chromatic_numbers(rows: Ints, clique_numbers: Ints) -> Ints:
    """For a batch with a row of neighbour bitmasks for each graph."""
    colours = clique_numbers.astype(np.int64)
    _raise_until_colourable(rows, colours, *np.zeros((2, rows.shape[1] + 1), np.int64))
    return colours


@jit(allocates=False)
def _raise_until_colourable(rows: Ints, colours: Ints, classes: Ints, colour_of: Ints) -> None:
    order = rows.shape[1]
    for graph in range(len(rows)):
        for colour in range(order):
            classes[colour] = 0
        # nauty puts high degrees last, and starting with those fails soonest.
        vertex, colour = order - 1, 0
        while vertex >= 0:
            # Unused colours are all alike, so only the first of them is tried.
            if colour < colours[graph] and (colour == 0 or classes[colour - 1]):
                if classes[colour] & rows[graph, vertex]:
                    colour += 1
                else:
                    classes[colour] |= 1 << vertex
                    colour_of[vertex] = colour
                    vertex, colour = vertex - 1, 0
            elif vertex < order - 1:
                vertex += 1
                classes[colour_of[vertex]] ^= 1 << vertex
                colour = colour_of[vertex] + 1
            else:
                colours[graph] += 1
                colour = 0
