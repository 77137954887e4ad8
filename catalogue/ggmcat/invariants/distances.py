"""Breadth-first search from every vertex of every graph of a batch at once."""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Ints


class Distances(NamedTuple):
    eccentricities: Ints
    """For each vertex and graph, the distance to the farthest vertex of its component."""
    components: Ints


def distances(neighbours: Ints) -> Distances:
    """From the neighbour bitmasks, with a row for each vertex and a column for each graph."""
    itself = (1 << np.arange(len(neighbours), dtype=neighbours.dtype))[:, None]
    ball = np.broadcast_to(itself, neighbours.shape)
    eccentricities = np.zeros(neighbours.shape, np.int8)
    for _ in range(len(neighbours) - 1):
        grown = ball.copy()
        for vertex, row in enumerate(neighbours):
            grown |= (ball >> vertex & 1) * row
        eccentricities += grown != ball
        ball = grown
    first_of_component = ball & itself - 1 == 0
    return Distances(eccentricities, first_of_component.sum(axis=0))
