"""Circuits that come apart at two vertices.

Such a circuit is a sum of smaller ones, each with the hinge edge between the two vertices put back.
If every piece has a semidefinite stress on an open set of data, so has the whole. A linear map
brings the data of two pieces to agree at the hinge, and changing the sign of one hinge variable in
one piece makes their stresses cancel there. The sum is then a semidefinite stress of the whole.
"""

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints


def split_at_hinges(circuit: Bools, dimension: int) -> list[tuple[Ints, Bools]]:
    """The vertices and the adjacency matrix of each piece that no two vertices cut."""
    pieces: list[tuple[Ints, Bools]] = []
    pending = [(np.arange(len(circuit)), circuit)]
    while pending:
        vertices, adjacency = pending.pop()
        if not (cut := _two_vertex_cut(adjacency, dimension)):
            pieces.append((vertices, adjacency))
            continue
        hinge, side = cut
        hinged = adjacency.copy()
        hinged[hinge, hinge[::-1]] = True
        for kept in np.union1d(side, hinge), np.setdiff1d(np.arange(len(vertices)), side):
            pending.append((vertices[kept], hinged[np.ix_(kept, kept)]))
    return pieces


def _two_vertex_cut(adjacency: Bools, dimension: int) -> tuple[list[int], list[int]] | None:
    """Two vertices, and a component that is left without them."""
    # In a circuit every degree exceeds the dimension, so a hinge has that many edges to each side.
    candidates = np.flatnonzero(adjacency.sum(axis=1) >= 2 * dimension).tolist()
    if len(candidates) < 2:
        return None
    import networkx as nx

    network = nx.Graph(np.argwhere(adjacency).tolist())
    for first in candidates[:-1]:
        edges = list(network.edges(first))
        network.remove_node(first)
        if (second := next(nx.articulation_points(network), None)) is not None:
            network.remove_node(second)
            return [first, second], sorted(next(nx.connected_components(network)))
        network.add_edges_from(edges)
    return None
