"""Breadth-first search from every vertex of every graph of a batch at once."""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Ints


class Distances(NamedTuple):
    eccentricities: Ints
    """Each vertex's greatest distance within its component."""
    others: Ints
    """The other vertices of that component, as a bitmask."""
    components: Ints


def distances(neighbours: Ints) -> Distances:
    itself = (1 << np.arange(len(neighbours), dtype=neighbours.dtype))[:, None]
    ball = np.broadcast_to(itself, neighbours.shape)
    eccentricities = np.zeros(neighbours.shape, np.int8)
    while True:
        grown = ball.copy()
        for vertex, row in enumerate(neighbours):
            grown |= (ball >> vertex & 1) * row
        if np.array_equal(grown, ball):
            comes_first = ball & itself - 1 == 0
            return Distances(eccentricities, ball ^ itself, comes_first.sum(axis=0))
        eccentricities += grown != ball
        ball = grown
