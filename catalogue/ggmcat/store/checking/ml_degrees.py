"""Checking the stored ML degrees, by counting the solutions again for other data."""

import numpy as np

from ggmcat.degrees.monodromy import count_solutions
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.progress import progress
from ggmcat.store.catalogue import Catalogue

_ALWAYS_COUNTED = 6  # vertices, up to which all the factors take a moment
_SAMPLE = 30  # of the larger ones


def check_ml_degrees(catalogue: Catalogue, everything: bool, seed: int) -> tuple[list[str], int]:
    """What is wrong with the counts, and how many of them were made again."""
    faults = catalogue.query(
        f"""SELECT graph6 || ', whose ML degree is not the one that was counted'
            FROM graphs g FULL JOIN ggmcat_ml_degrees counted USING (graph6)
            WHERE (counted.vertices IS NOT NULL OR is_prime AND max_degree < g.vertices - 1
                    AND g.vertices <= {catalogue.info.ml_degree_vertices})
                AND (g.vertices, g.ml_degree)
                    IS DISTINCT FROM (counted.vertices, counted.ml_degree)"""
    ).records
    stored = {Graph(key): degree for key, degree in catalogue.stored_degrees.items() if degree}
    graphs = [graph for graph in stored if graph.order <= _ALWAYS_COUNTED]
    larger = [graph for graph in stored if graph.order > _ALWAYS_COUNTED]
    drawn = np.random.default_rng(seed).permutation(len(larger))[: None if everything else _SAMPLE]
    graphs += [larger[place] for place in drawn]
    problems = [fault for (fault,) in faults]
    for done, graph in enumerate(graphs, 1):
        if (count := count_solutions(graph, seed + 1)) != stored[graph]:  # the build's seed is 0
            problems.append(f"{graph.graph6}, whose new count is {count}, not {stored[graph]}")
        progress("Counting ML degrees", done, len(graphs))
    return problems, len(graphs)
