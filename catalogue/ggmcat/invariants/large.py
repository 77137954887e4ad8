"""Columns by networkx: for a graph too large for a batch, and as `verify`'s second opinion."""

from math import factorial
from typing import Any

import networkx as nx

from ggmcat.graphs import decomposition
from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical, symmetry
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.names import names_by_code

_MOST_FOR_SEARCHES = 50  # vertices, for cliques and for connectivity by flows
_MOST_FOR_NAMES = 20  # vertices; also the last whose factorial fits the column
_MOST_FOR_DISTANCES = 2_000_000  # vertices × edges
_MOST_FOR_NETWORKX = 100_000  # edges


def _clique_number(graph: nx.Graph) -> int:
    return nx.max_weight_clique(graph, weight=None)[1]


_LINEAR = {
    "kcore_bound": lambda graph: max(nx.core_number(graph).values()) + 1,
    "components": nx.number_connected_components,
    "is_connected": nx.is_connected,
    "is_forest": nx.is_forest,
    "is_bipartite": nx.is_bipartite,
    "is_planar": nx.is_planar,
    "triangles": lambda graph: sum(nx.triangles(graph).values()) // 3,
}
_DISTANCES = {
    "girth": lambda g: None if nx.is_forest(g) else nx.girth(g),
    "diameter": lambda g: nx.diameter(g, usebounds=True) if nx.is_connected(g) else None,
    "radius": lambda g: nx.radius(g, usebounds=True) if nx.is_connected(g) else None,
}
_SEARCHES = {
    "clique_number": _clique_number,
    "independence_number": lambda graph: _clique_number(nx.complement(graph)),
    "vertex_connectivity": nx.node_connectivity,
    "edge_connectivity": lambda graph: nx.edge_connectivity(graph) if len(graph) > 1 else 0,
}


def affordable_columns(graph: Graph) -> dict[str, Any]:
    """The columns, other than mlt and gcr, that take about a second or less for this graph."""
    degrees = sorted((row.bit_count() for row in graph.rows), reverse=True)
    values: dict[str, Any] = {
        "vertices": graph.order,
        "edges": graph.size,
        "degree_sequence": degrees,
        "min_degree": degrees[-1],
        "max_degree": degrees[0],
        "is_regular": degrees[0] == degrees[-1],
    }
    if graph.size <= _MOST_FOR_NETWORKX:
        values |= _structure(graph)
    return values | _by_nauty(graph)


def networkx_columns(graph: nx.Graph) -> dict[str, Any]:
    """The columns that networkx computes, as far as the graph's size allows."""
    measures = dict(_LINEAR)
    if len(graph) * graph.size() <= _MOST_FOR_DISTANCES:
        measures |= _DISTANCES
    if len(graph) <= _MOST_FOR_SEARCHES:
        measures |= _SEARCHES
    return {name: measure(graph) for name, measure in measures.items()}


def _structure(graph: Graph) -> dict[str, Any]:
    values = networkx_columns(graph.to_networkx())
    values["is_chordal"] = decomposition.is_chordal(graph)
    if graph.order * graph.size <= _MOST_FOR_DISTANCES:
        values["is_prime"] = len(decomposition.prime_components(graph)) == 1
    if values["is_chordal"]:  # then the last vertices to be peeled are a largest clique
        clique = values["kcore_bound"]
        values |= {"clique_number": clique, "chromatic_number": clique, "treewidth": clique - 1}
        values |= {"min_fill_in": 0, "is_perfect": True}
    elif values["is_bipartite"]:
        values |= {"clique_number": 2, "chromatic_number": 2, "is_perfect": True}
    return values


def _by_nauty(graph: Graph) -> dict[str, Any]:
    if graph.order > MAX_CANONICAL_VERTICES:
        return {}
    form, (group, orbits) = canonical(graph), symmetry(graph)
    values: dict[str, Any] = {"graph6": form.graph6, "orbits": orbits, "automorphisms": group}
    values["complement"] = canonical(graph.complement()).graph6
    if graph.order <= _MOST_FOR_NAMES:
        values["name"] = names_by_code(graph.order).get(form.code)
        values["labelled_count"] = group and factorial(graph.order) // group
    return values
