"""The parts of a graph's page that load after the rest. Each gives the values for its template."""

from itertools import combinations
from typing import Any

from ggmcat.degrees.product import QUICKLY_COUNTED_VERTICES, ml_degree_of
from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.workers import one_blas_thread
from ggmcat.store.catalogue import Catalogue
from ggmcat.web.filters import fields_of

_TRIALS = 300
_MOST_VERTICES = 16  # for a simulation or for neighbours, which take seconds on more


def chance(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """How often the MLE exists, for the numbers of samples at which no threshold settles that."""
    from ggmcat.analyses.simulate import simulate

    _require_small(graph, "`ggmcat simulate --graph` does it for larger ones.")
    entry = catalogue.lookup(graph, columns=["weak_mlt_lower", "mlt_upper"])
    doubtful, cells = range(entry.weak_mlt_lower, entry.mlt_upper), []
    if doubtful:
        run = simulate(graph=graph, n=doubtful, trials=_TRIALS, workers=1, catalogue=catalogue)
        cells = run.cells.dicts()
    return {"doubtful": doubtful, "cells": cells, "trials": _TRIALS}


def columns(graph: Graph, catalogue: Catalogue, is_quick: bool = False) -> dict[str, Any]:
    """Past the catalogue the columns have to be computed, so `is_quick` gives only the name."""
    is_catalogued = graph.order <= catalogue.max_vertices
    entry = catalogue.lookup(graph, columns=["name"] if is_quick and not is_catalogued else None)
    return {"entry": entry, "fields": fields_of(catalogue), "is_catalogued": is_catalogued}


def constant(graph: Graph, _: Catalogue) -> dict[str, Any]:
    from ggmcat.report.wishart import constant_lines, constant_notes
    from ggmcat.wishart.constant import log_constant

    with one_blas_thread():  # on a busy machine, more threads mostly wait for each other
        result = log_constant(graph)
    return {"lines": constant_lines(result), "notes": constant_notes(result, None)}


def degree(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    return {"degree": ml_degree_of(graph, catalogue.stored_degrees, QUICKLY_COUNTED_VERTICES)}


def weak(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    return {"bounds": catalogue.explain_weak(graph)}


def example(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """A table with one sample too few, on the variables that force the MLT."""
    from ggmcat.report.failing_table import failing_table

    bounds = catalogue.explain(graph)
    assert bounds.lower_reason
    reason = bounds.lower_reason
    if not 1 < len(reason.vertices) <= _MOST_VERTICES:
        return {"table": None, "most": _MOST_VERTICES}
    forcing = Graph.from_edges(graph.order, reason.edges, graph.names).subgraph(reason.vertices)
    return {"table": failing_table(forcing, bounds.lower - 1), "most": None, "forcing": forcing}


def neighbours(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """The graphs with one edge fewer or more, up to isomorphism, and the pairs that make each."""
    _require_small(graph, "edge_deletions and edge_additions in `ggmcat query` take larger ones.")
    found: dict[str, dict[str, Any]] = {}
    for pair in combinations(range(graph.order), 2):
        changed = Graph.from_edges(graph.order, {*graph.edges} ^ {pair}, graph.labels)
        alike = found.setdefault(canonical(changed).graph6, {"graph": changed, "pairs": []})
        alike["pairs"].append(pair)
    if graph.order <= catalogue.max_vertices:
        sql = "SELECT graph6, name, mlt FROM graphs WHERE graph6 IN (SELECT unnest(?::VARCHAR[]))"
    else:
        sql = "SELECT graph6, NULL AS name, mlt(graph6) AS mlt FROM unnest(?) AS t(graph6)"
    stored = catalogue.query(f"{sql} ORDER BY mlt, graph6", [list(found)]).dicts()
    rows = [row | found[row["graph6"]] for row in stored]
    return {"mlt": catalogue.bounds(graph).mlt, "rows": rows}


def _require_small(graph: Graph, remedy: str) -> None:
    if graph.order > _MOST_VERTICES:
        raise GgmcatError(f"This is shown for up to {_MOST_VERTICES} vertices. {remedy}")
