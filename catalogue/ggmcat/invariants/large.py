"""The columns of one graph that is too large for a batch: those that take about a second."""

from collections.abc import Callable
from functools import cached_property
from math import factorial
from typing import Any

import networkx as nx
import numpy as np

from ggmcat.graphs import decomposition
from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical, symmetry
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.names import names_by_code
from ggmcat.runtime.arrays import Ints
from ggmcat.thresholds import rigidity
from ggmcat.thresholds.bounds import Bounds
from ggmcat.thresholds.peeling import peel

_MOST_FOR_NAMES = 20  # vertices; also the last whose factorial fits the column
_MOST_FOR_SEARCHES = 50  # vertices
_MOST_FOR_DISTANCES = 2_000_000  # vertices × edges
_MOST_FOR_NETWORKX = 100_000  # edges


def _clique_number(graph: nx.Graph) -> int:
    return nx.max_weight_clique(graph, weight=None)[1]


BY_NETWORKX: dict[str, Callable[[nx.Graph], Any]] = {
    "components": nx.number_connected_components,
    "is_connected": nx.is_connected,
    "is_forest": nx.is_forest,
    "is_bipartite": nx.is_bipartite,
    "is_planar": nx.is_planar,
    "triangles": lambda g: sum(nx.triangles(g).values()) // 3,
    "girth": lambda g: None if nx.is_forest(g) else nx.girth(g),
    "diameter": lambda g: nx.diameter(g, usebounds=True) if nx.is_connected(g) else None,
    "radius": lambda g: nx.radius(g, usebounds=True) if nx.is_connected(g) else None,
    "clique_number": _clique_number,
    "independence_number": lambda g: _clique_number(nx.complement(g)),
    "vertex_connectivity": nx.node_connectivity,
    "edge_connectivity": lambda g: nx.edge_connectivity(g) if len(g) > 1 else 0,
}
"""Also `verify`'s second opinion on the catalogue."""


class LargeGraph:
    """`large[name]` is a column's value, computed when first needed, or None if it is too costly.

    `find_bounds` gives the bounds on the graph's MLT.
    """

    def __init__(self, graph: Graph, find_bounds: Callable[[], Bounds]) -> None:
        self.graph, self.order, self._find_bounds = graph, graph.order, find_bounds
        self._values: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            ways = (each[name] for applies, each in _METHODS if name in each and applies(self))
            self._values[name] = next((compute(self) for compute in ways), None)
        return self._values[name]

    @cached_property
    def bounds(self) -> Bounds:
        return self._find_bounds()

    @cached_property
    def network(self) -> nx.Graph:
        return self.graph.to_networkx()

    @property
    def rows(self) -> Ints:
        """The graph as a batch of one."""
        return np.array([self.graph.rows])


_Methods = dict[str, Callable[[LargeGraph], Any]]


def _by_networkx(*names: str) -> _Methods:
    def method(name: str) -> Callable[[LargeGraph], Any]:
        return lambda g: BY_NETWORKX[name](g.network)

    return {name: method(name) for name in names}


def _is_circuit(g: LargeGraph) -> bool | None:
    return g["gcr"] and bool(rigidity.are_circuits(g.rows, np.array([g["gcr"]]))[0])


# Each column takes the first of its methods that applies. Some names here only serve the others.
# fmt: off
_METHODS: list[tuple[Callable[[LargeGraph], Any], _Methods]] = [
    (lambda g: True, {
        "vertices": lambda g: g.order,
        "edges": lambda g: g.graph.size,
        "degree_sequence": lambda g: sorted(map(int.bit_count, g.graph.rows), reverse=True),
        "min_degree": lambda g: g["degree_sequence"][-1],
        "max_degree": lambda g: g["degree_sequence"][0],
        "is_regular": lambda g: g["min_degree"] == g["max_degree"],
        "kcore_bound": lambda g: peel(g.graph.rows, (1 << g.order) - 1).kcore_bound,
        "mlt": lambda g: g.bounds.mlt,
        "mlt_lower": lambda g: g.bounds.lower,
        "mlt_upper": lambda g: g.bounds.upper,
        "gcr": lambda g: g.bounds.gcr,
    }),
    (lambda g: g.graph.size <= _MOST_FOR_NETWORKX, {
        "is_chordal": lambda g: decomposition.is_chordal(g.graph),
        **_by_networkx("components", "is_connected", "is_forest", "is_bipartite", "is_planar"),
        **_by_networkx("triangles"),
    }),
    (lambda g: g["is_chordal"], {  # the last vertices to be peeled are then a largest clique
        "clique_number": lambda g: g["kcore_bound"],
        "chromatic_number": lambda g: g["kcore_bound"],
        "treewidth": lambda g: g["kcore_bound"] - 1,
        "min_fill_in": lambda g: 0,
        "is_perfect": lambda g: True,
    }),
    (lambda g: g["is_bipartite"], {
        "clique_number": lambda g: 2,
        "chromatic_number": lambda g: 2,
        "is_perfect": lambda g: True,
    }),
    (lambda g: g.graph.size <= min(_MOST_FOR_DISTANCES // g.order, _MOST_FOR_NETWORKX), {
        "is_prime": lambda g: len(decomposition.prime_components(g.graph)) == 1,
        **_by_networkx("girth", "diameter", "radius"),
    }),
    (lambda g: g.order <= MAX_CANONICAL_VERTICES, {
        "canonical": lambda g: canonical(g.graph),
        "symmetry": lambda g: symmetry(g.graph),
        "graph6": lambda g: g["canonical"].graph6,
        "complement": lambda g: canonical(g.graph.complement()).graph6,
        "automorphisms": lambda g: g["symmetry"][0],
        "orbits": lambda g: g["symmetry"][1],
    }),
    (lambda g: g.order <= _MOST_FOR_SEARCHES, {
        "is_circuit": _is_circuit,
        "dimensions": lambda g: [int(d[0]) or None for d in rigidity.rigid_dimensions(g.rows)],
        "rigid_dimension": lambda g: g["dimensions"][0],
        **_by_networkx("clique_number", "independence_number"),
        **_by_networkx("vertex_connectivity", "edge_connectivity"),
    }),
    (lambda g: g.order <= _MOST_FOR_NAMES, {
        "name": lambda g: names_by_code(g.order).get(g["canonical"].code),
        "labelled_count": lambda g: g["automorphisms"] and factorial(g.order) // g["automorphisms"],
    }),
]
# fmt: on
