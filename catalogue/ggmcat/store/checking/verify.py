"""Checking a catalogue by other means than those that built it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ggmcat.degrees.monodromy import count_solutions
from ggmcat.degrees.product import ml_degree_cell
from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import pair_count
from ggmcat.invariants.large import BY_NETWORKX
from ggmcat.runtime.progress import progress
from ggmcat.store.catalogue import Catalogue
from ggmcat.store.checking.weak_samples import check_weak_samples
from ggmcat.store.checking.witnesses import check_witnesses
from ggmcat.thresholds.bounds import GCR_IS_MLT_VERTICES
from ggmcat.thresholds.rigidity.floating_rank import algorithm_1

SAMPLE = 2000

_ALWAYS_COUNTED = 6  # vertices, up to which counting every ML degree again takes a moment
_RECOUNTED = 30  # of the larger ones
_ROWS_AT_A_TIME = 100
_EIGENVALUE_TOLERANCE = 1e-11
_FLOATING_TRIES = 3  # an unlucky draw makes Algorithm 1 overstate the gcr, so it may try again

# What theory says of every row. A NULL breaks a law, unless the law allows for it.
_LAWS = {
    "chain of bounds": """clique_number <= coalesce(mlt, gcr) AND coalesce(mlt, gcr) <= gcr
        AND gcr <= kcore_bound AND kcore_bound <= treewidth + 1""",
    "mlt = gcr on few vertices": f"vertices > {GCR_IS_MLT_VERTICES} OR mlt = gcr",
    "colouring": """clique_number <= chromatic_number AND chromatic_number <= kcore_bound
        AND is_bipartite = (chromatic_number <= 2)
        AND (NOT is_perfect OR chromatic_number = clique_number)""",
    "chordal graphs": """is_chordal = (min_fill_in = 0)
        AND (NOT is_chordal OR is_perfect AND treewidth + 1 = clique_number)""",
    "degrees": """list_sum(degree_sequence) = 2 * edges AND len(degree_sequence) = vertices
        AND degree_sequence[1] = max_degree AND degree_sequence[-1] = min_degree
        AND vertex_connectivity <= edge_connectivity AND edge_connectivity <= min_degree""",
    "weak MLT": "weak_mlt = clique_number",
    "ML degree": "coalesce(ml_degree = 1, false) = is_chordal AND coalesce(ml_degree, 1) > 0",
    "cycles and matchings": """(cut_vertices > 0 AND is_connected)
            = (vertex_connectivity = 1 AND vertices > 2)
        AND 2 * matching_number <= vertices AND (matching_number > 0) = (edges > 0)
        AND (NOT is_bipartite OR matching_number + independence_number = vertices)
        AND (NOT is_hamiltonian OR vertex_connectivity > 1 AND matching_number = vertices // 2)
        AND (is_hamiltonian OR vertices < 3 OR vertex_connectivity < independence_number)""",
    "spectra": """spectral_radius BETWEEN 2 * edges / vertices - 1e-9 AND max_degree
        AND chromatic_number <= spectral_radius + 1 AND (spanning_trees > 0) = is_connected
        AND (spanning_trees = 1) = (is_forest AND is_connected)
        AND (vertices = 1 OR (algebraic_connectivity > 0) = is_connected
            AND algebraic_connectivity <= vertex_connectivity + (clique_number = vertices)::INT)""",
    "global rigidity": """CASE
        WHEN clique_number = vertices THEN coalesce(global_rigid_dimension, 0) = vertices - 1
        WHEN vertex_connectivity < 2 THEN global_rigid_dimension IS NULL
        ELSE global_rigid_dimension BETWEEN rigid_dimension - 1 AND rigid_dimension
            AND global_rigid_dimension < vertex_connectivity AND global_rigid_dimension <= gcr - 2
        END""",
    "symmetry": "automorphisms * labelled_count = factorial(vertices) AND orbits <= vertices",
    "rigidity": """(rigid_dimension IS NULL) = (vertices = 1 OR NOT is_connected)
        AND coalesce(rigid_dimension, 0) <= vertex_connectivity
        AND (NOT is_circuit OR min_degree >= gcr - 1) AND (NOT is_planar OR gcr <= 4)""",
}


class Check(NamedTuple):
    check: str
    passed: bool
    detail: str


def verify(catalogue: Catalogue, *, everything: bool = False, seed: int = 0) -> list[Check]:
    """Run every check. Unless `everything`, only a sample of the rows is computed again."""
    total = len(catalogue.query("FROM graphs"))
    checks = [_check("labelled counts", _miscounts(catalogue), "each sum is 2^(p(p−1)/2)")]
    for done, (name, law) in enumerate(_LAWS.items()):
        progress("Checking the laws", done, len(_LAWS))
        broken = catalogue.query(f"SELECT graph6 FROM graphs WHERE ({law}) IS NOT TRUE LIMIT 4")
        checks.append(_check(name, broken.column("graph6"), f"holds in {total:,} rows"))
    progress("Checking complements, witnesses and samples")
    checks.append(_check("complements", _complement_faults(catalogue), "each is in the table"))
    checks.append(_check("witnesses", check_witnesses(catalogue), "hold in exact arithmetic"))
    unproved = list(islice(check_weak_samples(catalogue), 4))
    checks.append(_check("weak MLT samples", unproved, "hold for each maximal graph"))
    miscounted, recounted = _recounted(catalogue, everything, seed)
    checks.append(_check("ML degrees", miscounted, f"{recounted:,} counted again from new data"))
    count = total if everything else min(SAMPLE, total)
    faults = list(_disagreements(catalogue, count, total, seed))
    return [*checks, _check("networkx and Algorithm 1", faults, f"agree on {count:,} graphs")]


def _check(name: str, faults: Sequence[str], if_passed: str) -> Check:
    first = "; ".join(map(str, faults[:3])) + ("; and more" if len(faults) > 3 else "")
    return Check(name, not faults, f"fails at {first}" if faults else if_passed)


def _miscounts(catalogue: Catalogue) -> list[str]:
    """Every labelled graph is in exactly one class."""
    sums = dict(catalogue.query("SELECT vertices, sum(labelled_count) FROM graphs GROUP BY ALL"))
    orders = range(1, catalogue.max_vertices + 1)
    return [f"{order} vertices" for order in orders if sums.get(order) != 2 ** pair_count(order)]


def _complement_faults(catalogue: Catalogue) -> list[str]:
    return catalogue.query(
        """SELECT g.graph6 FROM graphs g LEFT JOIN graphs c ON g.complement = c.graph6
           WHERE (c.complement = g.graph6 AND c.clique_number = g.independence_number
                  AND c.is_perfect = g.is_perfect AND c.orbits = g.orbits) IS NOT TRUE LIMIT 4"""
    ).column("graph6")


def _recounted(catalogue: Catalogue, everything: bool, seed: int) -> tuple[list[str], int]:
    """What is wrong with the counts, and how many of them were made again."""
    problems = catalogue.query(
        f"""SELECT graph6 || ', whose ML degree is not the one that was counted' AS fault
            FROM graphs g FULL JOIN ggmcat_ml_degrees counted USING (graph6)
            WHERE (counted.vertices IS NOT NULL OR is_prime AND max_degree < g.vertices - 1
                    AND g.vertices <= {catalogue.info.ml_degree_vertices})
                AND (g.vertices, g.ml_degree)
                    IS DISTINCT FROM (counted.vertices, counted.ml_degree)"""
    ).column("fault")
    stored = {Graph(key): degree for key, degree in catalogue.stored_degrees.items() if degree}
    graphs = [graph for graph in stored if graph.order <= _ALWAYS_COUNTED]
    larger = [graph for graph in stored if graph.order > _ALWAYS_COUNTED]
    drawn = np.random.default_rng(seed).permutation(len(larger))
    graphs += [larger[place] for place in (drawn if everything else drawn[:_RECOUNTED])]
    for done, graph in enumerate(graphs, 1):
        if (count := count_solutions(graph, seed + 1)) != stored[graph]:  # the build's seed is 0
            problems.append(f"{graph.graph6}, whose new count is {count}, not {stored[graph]}")
        progress("Counting ML degrees", done, len(graphs))
    return problems, len(graphs)


def _disagreements(catalogue: Catalogue, count: int, total: int, seed: int) -> Iterator[str]:
    """Recompute `count` rows: the smallest graphs, which are used most, and others at random."""
    rng = np.random.default_rng(seed)
    sql = "FROM graphs"
    if count < total:
        smallest = count // 10
        others = smallest + rng.choice(total - smallest, count - smallest, replace=False)
        sql += f" WHERE rowid IN (SELECT unnest({[*range(smallest), *others.tolist()]}))"
    rows, done = catalogue.query(sql), 0
    for records in rows.batches(_ROWS_AT_A_TIME):
        for record in records:
            yield from _row_faults(catalogue, dict(zip(rows.columns, record, strict=True)), rng)
        progress("Checking with networkx", done := done + len(records), count)


def _row_faults(catalogue: Catalogue, row: dict[str, Any], rng: np.random.Generator) -> list[str]:
    try:
        network = nx.from_graph6_bytes(row["graph6"].encode())
    except (nx.NetworkXError, ValueError, AttributeError, IndexError):
        return [f"{row['graph6']}, which is not graph6"]
    expected = {name: measure(network) for name, measure in BY_NETWORKX.items()}
    expected |= {"is_chordal": nx.is_chordal(network), "is_hamiltonian": _is_hamiltonian(network)}
    for name, graph in ("clique_number", network), ("independence_number", nx.complement(network)):
        expected[name] = nx.max_weight_clique(graph, weight=None)[1]
    expected |= {"kcore_bound": max(nx.core_number(network).values()) + 1}
    expected |= {"graph6": canonical(Graph(network)).graph6, "edges": network.size()}
    adjacency = nx.to_numpy_array(network, dtype=bool)
    for _ in range(_FLOATING_TRIES):
        expected["gcr"] = algorithm_1(adjacency, rng)
        if expected["gcr"] == row["gcr"]:
            break
    if row["ml_degree"] or row["vertices"] <= catalogue.info.ml_degree_vertices:
        expected["ml_degree"] = ml_degree_cell(Graph(network), catalogue.stored_degrees, 0)
    return [
        f"{row['graph6']}, whose {name} is {value}, not {row[name]}"
        for name, value in expected.items()
        if not _agree(row[name], value)
    ]


def _agree(stored: Any, expected: Any) -> bool:
    if isinstance(stored, float) and isinstance(expected, float):
        return abs(stored - expected) <= _EIGENVALUE_TOLERANCE
    return stored == expected


def _is_hamiltonian(network: nx.Graph) -> bool:
    """By a depth-first search for a path from vertex 0."""

    @cache
    def returns(vertex: int, left: frozenset[int]) -> bool:
        if not left:
            return network.has_edge(vertex, 0)
        return any(returns(each, left - {each}) for each in left.intersection(network[vertex]))

    return len(network) > 2 and returns(0, frozenset(network) - {0})
