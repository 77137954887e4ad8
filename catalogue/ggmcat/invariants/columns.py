"""The columns of the table `graphs`. The schema, the docs and the printed labels come from here."""

from collections.abc import Callable, Container
from itertools import chain
from math import factorial
from typing import Any, NamedTuple

import numpy as np
from numpy.ma import masked_array, masked_equal

from ggmcat.graphs.canonical import names_by_code
from ggmcat.graphs.packed import graph6_of
from ggmcat.invariants.batch import Batch
from ggmcat.invariants.hamiltonicity import are_hamiltonian
from ggmcat.invariants.planarity import are_planar


class Column(NamedTuple):
    name: str
    type: type
    description: str
    compute: Callable[[Batch], Any]
    """A value for each graph: a list of text, or an array, masked where it is undefined."""
    since: int = 1
    """The format version that added it. Later columns come last, so that none ever moves."""


def _names(batch: Batch) -> list[str | None]:
    return list(map(names_by_code(batch.order).get, batch.codes.tolist()))


def _where_bounds_meet(lower: Any, upper: Any) -> Any:
    return masked_array(lower, lower < upper)


def _are_perfect(batch: Batch) -> Any:
    """By the strong perfect graph theorem."""
    return ~(batch.subsets.have_odd_holes() | batch.complements.have_odd_holes())


def _cut_vertices(batch: Batch) -> Any:
    """Those without which the rest of their component is disconnected."""
    return (~np.take_along_axis(batch.eliminations.connected, batch.distances.others, 0)).sum(0)


# fmt: off
GROUPS = {
    "Identity": [
        Column("graph6", str, "The canonical graph6 of the isomorphism class: the key.",
               lambda g: graph6_of(g.order, g.codes)),
        Column("name", str, "A name that lookup takes; NULL for most graphs.", _names),
        Column("vertices", int, "The number of vertices, or variables.",
               lambda g: np.full(len(g.edges), g.order, np.uint8)),
        Column("edges", int, "The number of edges.", lambda g: g.edges),
        Column("complement", str, "The canonical graph6 of the complement.",
               lambda g: graph6_of(g.order, g.classes.complements)),
    ],
    "Thresholds": [
        Column("mlt", int, "The maximum likelihood threshold: the fewest samples for which the MLE "
               "almost surely exists, with a known mean. An estimated mean costs one more.",
               lambda g: _where_bounds_meet(*g.mlt_bounds)),
        Column("weak_mlt", int, "The weak MLT: the fewest samples for which the MLE exists with "
               "positive probability, with a known mean. From clique_number to mlt; NULL if it is "
               "not proved.", lambda g: _where_bounds_meet(*g.weak_mlt_bounds), since=2),
        Column("gcr", int, "The generic completion rank: the least n for which the edges are "
               "independent in the rigidity matroid of dimension n − 1. At least mlt.",
               lambda g: g.gcr),
        Column("kcore_bound", int, "The least k with an empty k-core, which is the degeneracy "
               "plus 1. At least gcr.", lambda g: g.peelings.kcore_bound),
        Column("clique_number", int, "The size of a largest clique. At most mlt.",
               lambda g: g.clique_number),
        Column("treewidth", int, "The least clique number of a chordal cover, less 1. At least "
               "kcore_bound − 1.", lambda g: g.eliminations.treewidth),
    ],
    "Decomposition": [
        Column("is_chordal", bool, "Every cycle of four or more vertices has a chord: the model is "
               "decomposable.", lambda g: g.min_fill_in == 0),
        Column("is_prime", bool, "Connected, with no clique separator. Complete graphs are prime.",
               lambda g: g.is_prime),
        Column("min_fill_in", int, "The fewest added edges that make the graph chordal.",
               lambda g: g.min_fill_in),
        Column("ml_degree", np.int64, "The ML degree: the number of complex solutions of the "
               "likelihood equations for generic data. 1 just for chordal graphs; NULL if a prime "
               "component is too large to have been counted.",
               lambda g: masked_equal(g.ml_degree, 0), since=3),
        Column("components", int, "The number of connected components.",
               lambda g: g.distances.components),
        Column("vertex_connectivity", int, "The fewest vertices whose removal disconnects the "
               "graph or leaves one vertex.", lambda g: g.connectivity),
        Column("edge_connectivity", int, "The fewest edges whose removal disconnects the graph; "
               "0 for K1.", lambda g: g.subsets.edge_connectivities()),
        Column("cut_vertices", int, "The number of vertices whose removal leaves more components.",
               _cut_vertices, since=2),
    ],
    "Rigidity": [
        Column("is_circuit", bool, "A circuit of the rigidity matroid of dimension gcr − 2, with "
               "no isolated vertex. K2 is one.", lambda g: g.is_circuit),
        Column("rigid_dimension", int, "The largest dimension, below the number of vertices, in "
               "which the graph is generically rigid; NULL for K1 and disconnected graphs.",
               lambda g: masked_equal(g.rigid_dimensions[0], 0)),
        Column("global_rigid_dimension", int, "The largest dimension, below the number of "
               "vertices, in which the graph is generically globally rigid; NULL if there is none: "
               "for K1, and for a graph that is disconnected or has a cut vertex.",
               lambda g: masked_equal(g.rigid_dimensions[1], 0), since=2),
    ],
    "Symmetry": [
        Column("automorphisms", np.int64, "The order of the automorphism group.",
               lambda g: g.classes.automorphisms),
        Column("orbits", int, "The number of orbits of vertices.", lambda g: g.classes.orbits),
        Column("labelled_count", np.int64, "The number of labelled graphs in the class.",
               lambda g: factorial(g.order) // g.classes.automorphisms),
    ],
    "Structure": [
        Column("degree_sequence", list, "The degrees, largest first.",
               lambda g: np.sort(g.degrees.T.astype(np.int32))[:, ::-1]),
        Column("min_degree", int, "The smallest degree.", lambda g: g.degrees.min(axis=0)),
        Column("max_degree", int, "The largest degree.", lambda g: g.degrees.max(axis=0)),
        Column("triangles", int, "The number of triangles.", lambda g: g.subsets.triangle_counts()),
        Column("girth", int, "The length of a shortest cycle; NULL for a forest.",
               lambda g: masked_array(g.subsets.girths(), g.is_forest)),
        Column("diameter", int, "The largest distance between two vertices; NULL if disconnected.",
               lambda g: masked_array(g.distances.eccentricities.max(axis=0), ~g.is_connected)),
        Column("radius", int, "The least distance within which one vertex has all others; NULL if "
               "disconnected.",
               lambda g: masked_array(g.distances.eccentricities.min(axis=0), ~g.is_connected)),
        Column("chromatic_number", int, "The fewest colours that leave no edge within a colour.",
               lambda g: g.chromatic_number),
        Column("independence_number", int, "The size of a largest set with no edge inside.",
               lambda g: g.subsets.largest(g.subsets.independent)),
        Column("is_connected", bool, "There is one component.", lambda g: g.is_connected),
        Column("is_forest", bool, "There is no cycle.", lambda g: g.is_forest),
        Column("is_bipartite", bool, "There is no odd cycle.", lambda g: g.chromatic_number <= 2),
        Column("is_planar", bool, "It can be drawn in the plane with no crossing.",
               lambda g: are_planar(g.rows, g.edges)),
        Column("is_perfect", bool, "In every induced subgraph the chromatic number is the clique "
               "number.", _are_perfect),
        Column("is_regular", bool, "All degrees are equal.",
               lambda g: np.ptp(g.degrees, axis=0) == 0),
        Column("matching_number", int, "The most edges of which no two share a vertex.",
               lambda g: g.subsets.matching_numbers(), since=2),
        Column("is_hamiltonian", bool, "One cycle passes through every vertex; false for K1 and "
               "K2.", lambda g: are_hamiltonian(g.neighbours), since=2),
    ],
    "Spectrum": [
        Column("spectral_radius", float, "The largest eigenvalue of the adjacency matrix, to 12 "
               "decimal places.", lambda g: g.spectra.spectral_radius, since=2),
        Column("algebraic_connectivity", float, "The second smallest eigenvalue of the Laplacian, "
               "to 12 decimal places; 0 if disconnected, and NULL for K1.",
               lambda g: masked_array(g.spectra.algebraic_connectivity, g.order == 1), since=2),
        Column("spanning_trees", np.int64, "The number of spanning trees; 0 if disconnected.",
               lambda g: g.spectra.spanning_trees, since=2),
    ],
}
# fmt: on

COLUMNS = sorted(chain(*GROUPS.values()), key=lambda column: column.since)
GROUP_OF = {column.name: group for group, columns in GROUPS.items() for column in columns}


def column_values(batch: Batch, names: Container[str] | None = None) -> dict[str, Any]:
    """Every column, or just those named."""
    wanted = (column for column in COLUMNS if names is None or column.name in names)
    return {column.name: column.compute(batch) for column in wanted}
