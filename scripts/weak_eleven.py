"""Find every graph on 11 vertices whose weak MLT is not its clique number.

    pip install python-sat
    python scripts/weak_eleven.py [VERTICES]

It needs no catalogue, and takes about a minute and 1 GB. docs/methods/weak-threshold.md has the
argument. With a smaller number of vertices it repeats the proof for the catalogue's graphs.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ggmcat.graphs.canonical import canonical, canonical_codes, names_by_code
from ggmcat.graphs.edits import edge_deletions
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import rows_of
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.wording import span
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.peeling import best_clique
from ggmcat.thresholds.weak.search import WeakBounds, weak_bounds
from harness import arguments, sized
from three_samples import Conditions, check_against_existence, have_solver

PARENTS_AT_A_TIME = 2**16


class Findings(NamedTuple):
    maximal: Counter[int]
    """How many graphs are maximal for each clique number."""
    exceptions: dict[Graph, WeakBounds]
    """Every graph that was not shown to have its clique number as its weak MLT."""


def maximal_graphs(order: int) -> list[Graph]:
    """Those in which any further edge would raise the clique number.

    Unless it is complete, such a graph has a vertex outside some largest clique. So it is a smaller
    graph with the same clique number, and one vertex more.
    """
    parents, found = graph_classes(order - 1), []
    for start in range(0, len(parents), PARENTS_AT_A_TIME):
        some = parents[start : start + PARENTS_AT_A_TIME]
        found += _maximal_children(rows_of(order - 1, some), some)
    codes = np.unique(canonical_codes(order, np.array(found))).tolist()
    return [Graph(f"K{order}"), *(Graph(order, code) for code in codes)]


@jit
def _maximal_children(rows: Ints, codes: Ints) -> list[int]:
    order, children = rows.shape[1], []
    everything = (1 << order) - 1
    largest = np.zeros(1 << order, np.int64)  # the clique number of each set of vertices
    for parent in range(len(rows)):
        row = rows[parent]
        for vertex in range(order):
            for rest in range(1 << vertex):
                largest[rest | 1 << vertex] = max(largest[rest], largest[rest & row[vertex]] + 1)
        size = largest[everything]
        # A non-edge that could be added to the parent needs the new vertex to block it.
        loose = [
            (u, v)
            for v in range(order)
            for u in range(v)
            if not row[v] >> u & 1 and largest[row[u] & row[v]] < size - 1
        ]
        needed = 0
        for u, v in loose:
            needed |= 1 << u | 1 << v
        for joined in range(1 << order if largest[needed] < size else 0):
            if needed & ~joined or largest[joined] == size:
                continue
            is_maximal, code = True, codes[parent]
            for u in range(order):
                is_maximal &= joined >> u & 1 == 1 or largest[joined & row[u]] == size - 1
                code = code << 1 | joined >> u & 1
            for u, v in loose:
                is_maximal &= largest[joined & row[u] & row[v]] == size - 2
            if is_maximal:
                children.append(code)
    return children


def survey(order: int) -> Findings:
    """Seek a sample for each maximal graph, and below any that has none, for its subgraphs."""
    pending = maximal_graphs(order)
    findings = Findings(Counter(best_clique(graph)[0].bit_count() for graph in pending), {})
    seen = set(pending)
    while pending:
        graph = pending.pop()
        clique, _ = best_clique(graph)
        bounds = weak_bounds(graph, clique, mlt_bounds(graph).upper)
        if bounds.upper > clique.bit_count():
            findings.exceptions[graph] = bounds
            smaller = {
                canonical(Graph(order, code)) for code in edge_deletions(order, graph.code)[1]
            }
            pending += smaller - seen
            seen |= smaller
    return findings


def main(vertices: int) -> None:
    if with_solver := have_solver():
        check_against_existence()
    maximal, exceptions = survey(vertices)
    print(f"{maximal.total():,} maximal graphs, by clique number: {dict(sorted(maximal.items()))}")
    print(f"Graphs with no sample as small as their clique number: {len(exceptions)}")
    for graph, (lower, upper, clique, *_) in exceptions.items():
        if with_solver and lower == 3 < upper and not Conditions(graph.to_networkx()).can_hold():
            lower = 4
        name = names_by_code(vertices).get(graph.code, graph.graph6)
        print(f"{name}: clique number {clique.bit_count()}, weak MLT {span(lower, upper)}")


if __name__ == "__main__":
    main(int(arguments()[0]) if arguments() else sized(11, 7))
