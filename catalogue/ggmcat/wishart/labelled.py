"""Every labelled graph on a few vertices, split into prime components that they share.

Arrays are indexed by a graph's code, which has one bit for each pair of vertices. A prime component
is indexed by the code of its edges. It is called open if it is not complete, and needs an integral.
"""

import math
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Self

import numpy as np

from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.wishart.closed_forms import log_complete, log_complete_prior
from ggmcat.wishart.primes import is_complete


@dataclass(frozen=True)
class Family:
    """All the labellings of one prime graph that is not complete."""

    prime: Graph
    vertices: Ints
    """[labelling, vertex of `prime`]."""
    codes: Ints


@dataclass(frozen=True)
class LabelledGraphs:
    """A graph's relative(log C) is `closed` plus the same for each of its open components."""

    classes: Ints
    """Each graph's index in `graph_classes`."""
    closed: Floats
    """The part of relative(log C) that complete components and separators give."""
    users: Ints
    components: Ints
    """The graph users[k] has the open component components[k]."""
    families: list[Family]

    @classmethod
    def of(cls, delta: float, correlations: Floats) -> Self:
        order = len(correlations)
        labellings = np.array(list(permutations(range(order))))
        bits = pair_bits(order)[labellings[:, :, None], labellings[:, None, :]]
        bits = np.ascontiguousarray(bits.transpose(1, 2, 0))  # [i, j, labelling]
        complete = _complete_constants(delta, correlations)
        count = 1 << math.comb(order, 2)
        classes, closed = np.empty(count, np.int16), np.empty(count)
        uses: list[Ints] = [np.empty((2, 0), np.int64)]
        families = []

        for index, code in enumerate(graph_classes(order).tolist()):
            graph = Graph(order, code)
            codes, distinct = np.unique(_codes(bits, graph.edges), return_index=True)
            images = labellings[distinct]
            classes[codes], total = index, np.zeros(len(codes))
            for part in prime_components(graph):
                prime = graph.subgraph(part.vertices)
                total -= complete[(1 << images[:, part.separator]).sum(axis=1)]
                if is_complete(prime):
                    total += complete[(1 << images[:, part.vertices]).sum(axis=1)]
                    continue
                edges = [(part.vertices[i], part.vertices[j]) for i, j in prime.edges]
                uses.append(np.stack([codes, _codes(bits, edges)[distinct]]))
                if prime.size == graph.size:
                    families.append(Family(prime, images[:, part.vertices], codes))
            closed[codes] = total
        users, components = np.hstack(uses)
        return cls(classes, closed, users, components, families)

    def over_components(self, values: Floats) -> Floats:
        """For each graph, the sum of `values` over its open components."""
        return np.bincount(self.users, values[self.components], len(values)).astype(float)

    def over_users(self, values: Floats) -> Floats:
        """For each open component, the sum of `values` over the graphs that have it."""
        return np.bincount(self.components, values[self.users], len(values)).astype(float)


def relative(log_constant: Floats, order: int, delta: float) -> Floats:
    """log C at a correlation matrix, less that of the graph with no edges."""
    return log_constant - order * log_complete_prior(1, delta)


def pair_bits(order: int) -> Ints:
    """[i, j]: the bit of that pair in a graph's code."""
    bits = np.zeros((order, order), np.int64)
    bits[np.tril_indices(order, -1)] = 1 << np.arange(math.comb(order, 2))[::-1]
    return bits + bits.T


def _codes(bits: Ints, edges: list[tuple[int, int]]) -> Ints:
    """The code of these edges under each labelling."""
    return sum((bits[edge] for edge in edges), np.zeros(bits.shape[-1], np.int64))


def _complete_constants(delta: float, correlations: Floats) -> Floats:
    """relative(log C) of the complete graph on each set of vertices, by its mask."""
    order = len(correlations)
    constants = np.zeros(1 << order)
    for size in range(2, order + 1):
        sets = np.array(list(combinations(range(order), size)))
        blocks = correlations[sets[:, :, None], sets[:, None, :]]
        constants[(1 << sets).sum(axis=1)] = relative(log_complete(delta, blocks), size, delta)
    return constants
