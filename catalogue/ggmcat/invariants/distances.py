"""Breadth-first search from every vertex of every graph of a batch at once."""

import numpy as np

from ggmcat.runtime.arrays import Ints


def distances(neighbours: Ints) -> tuple[Ints, Ints]:
    """Each vertex's greatest distance within its component, and that component as a bitmask."""
    itself = (1 << np.arange(len(neighbours), dtype=neighbours.dtype))[:, None]
    ball = np.broadcast_to(itself, neighbours.shape)
    eccentricities = np.zeros(neighbours.shape, np.int8)
    for _ in range(len(neighbours) - 1):
        grown = ball.copy()
        for vertex, row in enumerate(neighbours):
            grown |= (ball >> vertex & 1) * row
        eccentricities += grown != ball
        ball = grown
    return eccentricities, ball


def component_counts(component_of: Ints) -> Ints:
    """The number of vertices that come first in their components."""
    earlier = (1 << np.arange(len(component_of), dtype=component_of.dtype))[:, None] - 1
    return (component_of & earlier == 0).sum(axis=0)
