"""Every labelled graph on a few vertices, split into prime components that they share.

Arrays are indexed by a graph's code, which has one bit for each pair of vertices. A prime component
is indexed by the code of its edges. It is called open if it is not complete, and needs an integral.
"""

import math
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.wishart.closed_forms import log_complete
from ggmcat.wishart.integration.cover import Cover, chordal_cover
from ggmcat.wishart.reductions import is_complete


class Family(NamedTuple):
    """Some labellings of one open component."""

    cover: Cover
    vertices: Ints
    """[labelling, vertex of the cover's graph]."""
    codes: Ints


class LabelledGraphs:
    """A graph's log C is `closed`, from its complete parts, plus that of each open component.

    `classes` has each graph's index in `graph_classes`. A column of `uses` has a graph and one of
    its open components, each of which is in one of the `families`.
    """

    def __init__(self, delta: float, correlations: Floats) -> None:
        order = len(correlations)
        labellings = np.array(list(permutations(range(order))))
        bits = pair_bits(order)[labellings[:, :, None], labellings[:, None, :]]
        bits = np.ascontiguousarray(bits.transpose(1, 2, 0))  # [i, j, labelling]
        complete = np.zeros(1 << order)  # log C of each complete graph, by the mask of its vertices
        for size in range(1, order + 1):
            sets = np.array(list(combinations(range(order), size)))
            blocks = correlations[sets[:, :, None], sets[:, None, :]]
            complete[(1 << sets).sum(axis=1)] = log_complete(delta, blocks)

        count = 1 << math.comb(order, 2)
        self.classes, self.closed = np.empty(count, np.int16), np.empty(count)
        self.families: list[Family] = []
        uses: list[Ints] = [np.empty((2, 0), np.int64)]
        for index, code in enumerate(graph_classes(order).tolist()):
            graph = Graph(order, code)
            codes, distinct = np.unique(_codes(bits, graph.edges), return_index=True)
            images, total = labellings[distinct], np.zeros(len(codes))
            for vertices, separator in prime_components(graph):
                prime = graph.subgraph(vertices)
                total -= complete[(1 << images[:, separator]).sum(axis=1)]
                if is_complete(prime):
                    total += complete[(1 << images[:, vertices]).sum(axis=1)]
                    continue
                edges = [(vertices[i], vertices[j]) for i, j in prime.edges]
                uses.append(np.stack([codes, _codes(bits, edges)[distinct]]))
                if prime.size == graph.size:
                    self.families.append(Family(chordal_cover(prime), images[:, vertices], codes))
            self.classes[codes], self.closed[codes] = index, total
        self.uses = np.hstack(uses)


def pair_bits(order: int) -> Ints:
    """[i, j]: the bit of that pair in a graph's code."""
    bits = np.zeros((order, order), np.int64)
    bits[np.tril_indices(order, -1)] = 1 << np.arange(math.comb(order, 2))[::-1]
    return bits + bits.T


def _codes(bits: Ints, edges: list[tuple[int, int]]) -> Ints:
    """The code of these edges under each labelling."""
    return sum((bits[edge] for edge in edges), np.zeros(bits.shape[-1], np.int64))
