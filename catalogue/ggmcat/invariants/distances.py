"""Breadth-first search from every vertex of every graph of a batch at once."""

import numpy as np

from ggmcat.runtime.arrays import Ints


def distances(neighbours: Ints) -> tuple[Ints, Ints]:
    """Each vertex's greatest distance within its component, and each graph's components."""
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
    return eccentricities, first_of_component.sum(axis=0)
