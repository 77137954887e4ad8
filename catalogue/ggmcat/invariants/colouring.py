"""Colourings with the fewest colours, by backtracking."""

import numpy as np

from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit


def colourings(rows: Ints, least: Ints) -> Ints:
    """Each vertex's colour, from 0, for a batch with a row of neighbour bitmasks for each graph.

    A graph is allowed `least` colours, or its chromatic number if that is more.
    """
    found = np.zeros(rows.shape, np.int64)
    _raise_until_colourable(rows, least.astype(np.int64), np.zeros(rows.shape[1] + 1, int), found)
    return found


@jit(allocates=False)
def _raise_until_colourable(rows: Ints, colours: Ints, classes: Ints, found: Ints) -> None:
    order = rows.shape[1]
    for graph in range(len(rows)):
        colour_of = found[graph]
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
