"""The parts of a graph's page that load after the rest. Each gives the values for its template."""

from typing import Any

from ggmcat.graphs.graph import Graph
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.catalogue import Catalogue
from ggmcat.web.filters import fields_of

_TRIALS = 300
_MOST_VERTICES = 16  # for a simulation or for neighbours, which take seconds on more


def chance(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """How often the MLE exists, for the numbers of samples at which no threshold settles that."""
    from ggmcat.analyses.simulate import simulate

    _require_small(graph, "`ggmcat simulate --graph` does it for larger ones.")
    entry = catalogue.lookup(graph, columns=["weak_mlt", "clique_number", "mlt_upper"])
    doubtful, cells = range(entry.weak_mlt or entry.clique_number, entry.mlt_upper), []
    if doubtful:
        run = simulate(graph=graph, n=doubtful, trials=_TRIALS, workers=1, catalogue=catalogue)
        cells = run.cells.dicts()
    return {"doubtful": doubtful, "cells": cells, "trials": _TRIALS}


def columns(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """For a graph that is too large for the catalogue, whose columns have to be computed."""
    entry, fields = catalogue.lookup(graph), fields_of(catalogue)
    return {"entry": entry, "fields": fields, "is_catalogued": False}


def constant(graph: Graph, _: Catalogue) -> dict[str, Any]:
    from ggmcat.report.wishart import constant_lines, constant_notes
    from ggmcat.wishart.constant import log_constant

    result = log_constant(graph)
    return {"lines": constant_lines(result), "notes": constant_notes(result, None)}


def neighbours(graph: Graph, catalogue: Catalogue) -> dict[str, Any]:
    """The graphs with one edge fewer and one more, up to isomorphism."""
    _require_small(graph, "edge_deletions and edge_additions in `ggmcat query` take larger ones.")
    if graph.order <= catalogue.max_vertices:
        sql = "SELECT graph6, name, mlt FROM graphs WHERE graph6 IN (SELECT unnest({}(?)))"
    else:
        sql = "SELECT graph6, NULL AS name, mlt(graph6) AS mlt FROM unnest({}(?)) AS t(graph6)"
    values: dict[str, Any] = {"mlt": catalogue.bounds(graph).mlt}
    for edit, order in ("edge_deletions", "mlt"), ("edge_additions", "mlt DESC"):
        query = f"{sql.format(edit)} ORDER BY {order}, graph6"
        values[edit] = catalogue.query(query, [graph.graph6]).dicts()
    return values


def _require_small(graph: Graph, remedy: str) -> None:
    if graph.order > _MOST_VERTICES:
        raise GgmcatError(f"This is shown for up to {_MOST_VERTICES} vertices. {remedy}")
