"""Invariants read off tables over all subsets of the vertices.

A table has a row for each subset, numbered by its bitmask, and a column for each graph of a batch,
so that each step is one vectorised operation. Reversing the rows takes each set to its complement.
A table of yes and no is packed, with eight graphs in each byte.
"""

from functools import cached_property

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints


class Subsets:
    """`edges` is the table of the number of edges inside each subset."""

    def __init__(self, neighbours: Ints) -> None:
        self.order, self.count = neighbours.shape
        self.sizes = np.bitwise_count(np.arange(1 << self.order))
        self.edges = edges = np.zeros((1 << self.order, self.count), np.uint8)
        for vertex, row in enumerate(neighbours):
            grown = edges[1 << vertex : 2 << vertex]
            for other in range(vertex):  # first the edges at the vertex itself
                joined = (row >> other & 1).astype(np.uint8)
                np.add(grown[: 1 << other], joined, out=grown[1 << other : 2 << other])
            grown += edges[: 1 << vertex]

    @cached_property
    def independent(self) -> Ints:
        return packed(self.edges == 0)

    @cached_property
    def cyclic(self) -> Ints:
        """The sets with too many edges for a forest."""
        return packed(self.edges >= np.maximum(self.sizes, 1)[:, None])

    def any(self, table: Ints) -> Bools:
        """For each graph, whether some set is in a packed table."""
        return np.unpackbits(np.bitwise_or.reduce(table), count=self.count).view(bool)

    def largest(self, table: Ints) -> Ints:
        """The size of the largest set in a packed table; 0 if there is none."""
        sizes = np.arange(self.order + 1, dtype=np.uint8)
        return np.max([size * self.any(table[self.sizes == size]) for size in sizes], axis=0)

    def triangle_counts(self) -> Ints:
        return (self.edges[self.sizes == 3] == 3).sum(axis=0, dtype=np.uint8)

    def girths(self) -> Ints:
        """The smallest set with as many edges as vertices. Meaningless for a forest."""
        return self.order - self.largest(self.cyclic[::-1])

    def edge_connectivities(self) -> Ints:
        """The fewest edges between a set and the rest; 0 for one vertex."""
        half = len(self.edges) // 2
        uncut = self.edges[1:half] + self.edges[-2 : half - 1 : -1]
        return self.edges[-1] - uncut.max(axis=0, initial=0)

    def matching_numbers(self) -> Ints:
        """A set is perfectly matched if it is so without its last vertex and a neighbour."""
        matched = np.zeros_like(self.independent)
        matched[0] = 255
        for vertex in range(self.order):
            for other in range(vertex):
                by_other = 2, -1, 2, 1 << other, matched.shape[1]  # the axes of 2 are their bits
                sets = matched[: 2 << vertex].reshape(by_other)
                sets[1, :, 1] |= sets[0, :, 0] & ~self.independent[1 << vertex | 1 << other]
        return self.largest(matched) // 2

    def have_odd_holes(self) -> Bools:
        """A hole is a minimal set with a cycle, on four or more vertices."""
        has_cycle, has_one_inside = self.cyclic.copy(), np.zeros_like(self.cyclic)
        for vertex in range(self.order):
            by_vertex = -1, 2, 1 << vertex, has_cycle.shape[1]
            without = has_cycle.reshape(by_vertex)[:, 0]
            has_one_inside.reshape(by_vertex)[:, 1] |= without
            has_cycle.reshape(by_vertex)[:, 1] |= without
        is_odd = (self.sizes % 2 == 1) & (self.sizes > 3)
        return self.any(self.cyclic[is_odd] & ~has_one_inside[is_odd])


def packed(table: Bools) -> Ints:
    return np.packbits(table, axis=1)
