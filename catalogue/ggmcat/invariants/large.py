"""The columns of one graph that is too large for a batch: those that take a few seconds at most."""

from collections.abc import Callable
from math import factorial
from typing import Any

import networkx as nx
import numpy as np

from ggmcat.degrees.product import Stored, ml_degree_cell
from ggmcat.graphs import decomposition
from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical, names_by_code, symmetry
from ggmcat.graphs.cliques import largest_independent_set
from ggmcat.graphs.graph import Graph
from ggmcat.invariants.colouring import colourings
from ggmcat.invariants.hamiltonicity import are_hamiltonian
from ggmcat.invariants.spectra import DECIMALS
from ggmcat.runtime.arrays import Floats
from ggmcat.thresholds.bounds import Bounds
from ggmcat.thresholds.peeling import best_clique, peel
from ggmcat.thresholds.rigidity.columns import are_circuits, rigid_dimensions
from ggmcat.thresholds.weak.search import weak_bounds

_MOST_FOR_NAMES = 20  # vertices; also the last whose factorial fits the column
_MOST_FOR_SUBSETS = 20  # vertices, for searches whose time can grow exponentially
_MOST_FOR_SEARCHES = 50  # vertices
_MOST_FOR_MATCHINGS = 400  # vertices
_MOST_FOR_SPECTRA = 1000  # vertices
_MOST_FOR_DISTANCES = 2_000_000  # vertices × edges
_MOST_FOR_NETWORKX = 100_000  # edges


def _adjacency(graph: nx.Graph) -> Floats:
    return nx.to_numpy_array(graph, weight=None)


def _laplacian(graph: nx.Graph) -> Floats:
    adjacency = _adjacency(graph)
    return np.diag(adjacency.sum(axis=1)) - adjacency


def _eigenvalue(matrix: Floats, place: int) -> float:
    """Rounding errors grow with the matrix, and must stay below the last place that is kept."""
    decimals = DECIMALS if len(matrix) <= _MOST_FOR_SEARCHES else DECIMALS - 2
    return abs(round(float(np.linalg.eigvalsh(matrix)[place]), decimals))


def _spanning_trees(graph: nx.Graph) -> int | None:
    """A minor of the Laplacian, by Bareiss's exact elimination. None if it exceeds 64 bits."""
    if not nx.is_connected(graph):
        return 0
    minor, pivot = _laplacian(graph)[1:, 1:].astype(int).astype(object), 1
    while len(minor):
        rest = (minor[0, 0] * minor[1:, 1:] - np.outer(minor[1:, 0], minor[0, 1:])) // pivot
        minor, pivot = rest, minor[0, 0]
    return pivot if pivot < 2**63 else None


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
    "vertex_connectivity": nx.node_connectivity,
    "edge_connectivity": lambda g: nx.edge_connectivity(g) if len(g) > 1 else 0,
    "cut_vertices": lambda g: sum(1 for _ in nx.articulation_points(g)),
    "matching_number": lambda g: len(nx.max_weight_matching(g, weight=None)),
    "spectral_radius": lambda g: _eigenvalue(_adjacency(g), -1),
    "algebraic_connectivity": lambda g: _eigenvalue(_laplacian(g), 1) if len(g) > 1 else None,
    "spanning_trees": _spanning_trees,
}
"""Also `verify`'s second opinion on the catalogue."""


class LargeGraph:
    """`large[name]` is a column's value, computed when first needed, or None if it is too costly.

    `bounds` gives the bounds on a graph's MLT, and `stored` has the known ML degrees.
    """

    def __init__(self, graph: Graph, bounds: Callable[[Graph], Bounds], stored: Stored) -> None:
        self.graph, self.order, self.find_bounds, self.stored = graph, graph.order, bounds, stored
        self._values: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            ways = (each[name] for applies, each in _METHODS if name in each and applies(self))
            self._values[name] = next((compute(self) for compute in ways), None)
        return self._values[name]


_Methods = dict[str, Callable[[LargeGraph], Any]]


def _by_networkx(*names: str) -> _Methods:
    def method(name: str) -> Callable[[LargeGraph], Any]:
        return lambda g: BY_NETWORKX[name](g["network"])

    return {name: method(name) for name in names}


def _is_circuit(g: LargeGraph) -> bool | None:
    return g["gcr"] and bool(are_circuits(g["batch"], np.array([g["gcr"]]))[0])


def _chromatic_number(g: LargeGraph) -> int:
    by_degree = sorted(range(g.order), key=lambda vertex: g.graph.rows[vertex].bit_count())
    rows = np.array([g.graph.subgraph(by_degree).rows])
    return int(colourings(rows, np.array([g["clique_number"]])).max()) + 1


# Each column takes the first of its methods that applies. Some names here only serve the others.
# fmt: off
_METHODS: list[tuple[Callable[[LargeGraph], Any], _Methods]] = [
    (lambda g: True, {
        "bounds": lambda g: g.find_bounds(g.graph),
        "network": lambda g: g.graph.to_networkx(),
        "batch": lambda g: np.array([g.graph.rows]),
        "vertices": lambda g: g.order,
        "edges": lambda g: g.graph.size,
        "degree_sequence": lambda g: sorted(map(int.bit_count, g.graph.rows), reverse=True),
        "min_degree": lambda g: g["degree_sequence"][-1],
        "max_degree": lambda g: g["degree_sequence"][0],
        "is_regular": lambda g: g["min_degree"] == g["max_degree"],
        "kcore_bound": lambda g: peel(g.graph.rows, (1 << g.order) - 1).kcore_bound,
        "mlt": lambda g: g["bounds"].mlt,
        "mlt_lower": lambda g: g["bounds"].lower,
        "mlt_upper": lambda g: g["bounds"].upper,
        "gcr": lambda g: g["bounds"].gcr,
        "clique": lambda g: best_clique(g.graph),
        "weak_bounds": lambda g: weak_bounds(g.graph, g["clique"][0], g["bounds"].upper),
        "weak_mlt_lower": lambda g: g["weak_bounds"].lower,
        "weak_mlt_upper": lambda g: g["weak_bounds"].upper,
    }),
    (lambda g: g.graph.size <= _MOST_FOR_NETWORKX, {
        "is_chordal": lambda g: decomposition.is_chordal(g.graph),
        **_by_networkx("components", "is_connected", "is_forest", "is_bipartite", "is_planar"),
        **_by_networkx("triangles", "cut_vertices"),
    }),
    (lambda g: g["is_chordal"], {  # the last vertices to be peeled are then a largest clique
        "clique_number": lambda g: g["kcore_bound"],
        "chromatic_number": lambda g: g["kcore_bound"],
        "treewidth": lambda g: g["kcore_bound"] - 1,
        "min_fill_in": lambda g: 0,
        "ml_degree": lambda g: 1,
        "is_perfect": lambda g: True,
    }),
    (lambda g: g["is_bipartite"], {
        "clique_number": lambda g: 2,
        "chromatic_number": lambda g: 2,
        "is_perfect": lambda g: True,
    }),
    (lambda g: g["is_connected"] is False or g["cut_vertices"], {
        "is_hamiltonian": lambda g: False,
    }),
    (lambda g: g["is_connected"] is False or g["is_forest"], {
        "spanning_trees": lambda g: int(g["is_connected"]),
    }),
    (lambda g: 2 * g["min_degree"] >= g.order, {"is_hamiltonian": lambda g: True}),  # Dirac
    (lambda g: g["is_connected"] and g["min_degree"] == g["max_degree"] == 2, {
        "is_hamiltonian": lambda g: True,
        "spanning_trees": lambda g: g.order,
    }),
    (lambda g: g["weak_mlt_lower"] == g["weak_mlt_upper"], {
        "weak_mlt": lambda g: g["weak_mlt_lower"],
    }),
    (lambda g: g["clique"][1], {"clique_number": lambda g: g["clique"][0].bit_count()}),
    (lambda g: g.order <= _MOST_FOR_SPECTRA and g.graph.size <= _MOST_FOR_NETWORKX,
        _by_networkx("spectral_radius", "algebraic_connectivity")),
    (lambda g: g.order <= _MOST_FOR_MATCHINGS and g.order * g.graph.size <= _MOST_FOR_DISTANCES,
        _by_networkx("matching_number")),
    (lambda g: g.graph.size <= min(_MOST_FOR_DISTANCES // g.order, _MOST_FOR_NETWORKX), {
        "primes": lambda g: decomposition.prime_components(g.graph),
        "is_prime": lambda g: len(g["primes"]) == 1,
        "ml_degree": lambda g: ml_degree_cell(g.graph, g.stored, 0, g["primes"]),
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
        "rigid": lambda g: rigid_dimensions(g["batch"], np.array([g["vertex_connectivity"]])),
        "rigid_dimension": lambda g: g["rigid"][0].item() or None,
        "global_rigid_dimension": lambda g: g["rigid"][1].item() or None,
        "independence_number": lambda g: largest_independent_set(g.graph).bit_count(),
        **_by_networkx("vertex_connectivity", "edge_connectivity", "spanning_trees"),
    }),
    (lambda g: g.order <= _MOST_FOR_SUBSETS, {
        "chromatic_number": _chromatic_number,
        "is_hamiltonian": lambda g: bool(are_hamiltonian(g["batch"].T)[0]),
    }),
    (lambda g: g.order <= _MOST_FOR_NAMES, {
        "name": lambda g: names_by_code(g.order).get(g["canonical"].code),
        "labelled_count": lambda g: g["automorphisms"] and factorial(g.order) // g["automorphisms"],
    }),
]
# fmt: on
