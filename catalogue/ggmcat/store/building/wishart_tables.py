"""The rows of the G-Wishart tables."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sqlalchemy import Table

from ggmcat.data import iris
from ggmcat.graphs.canonical import canonical, canonical_codes
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import rows_of
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.schema import iris_graphs, wishart_priors, wishart_ratios
from ggmcat.store.loading import Columns
from ggmcat.wishart import log_constant, ratio_approximation
from ggmcat.wishart.labelled import pair_bits
from ggmcat.wishart.priors import Priors, prior_constants

DELTA = iris.PRIOR_DELTA

_CLASSES_A_PIECE = 5000


def wishart_rows(vertices: int, workers: Workers) -> Iterator[tuple[Table, Columns]]:
    """The tables' rows for graphs on at most this many vertices, in bulk."""
    known: Priors = {}
    for order in range(1, vertices + 1):
        priors = prior_constants(order, DELTA, known, workers)
        known |= priors
        columns = {
            "graph6": np.array([graph.graph6 for graph in priors], object),
            "delta": np.full(len(priors), DELTA),
            "log_constant": np.array([prior.log_constant for prior in priors.values()]),
            "error": np.array([prior.error for prior in priors.values()]),
            "method": [prior.method for prior in priors.values()],
        }
        yield wishart_priors, columns
        if order > 1:
            yield wishart_ratios, _ratio_rows(order, columns, workers)
        if order == len(iris.VARIABLES):
            yield iris_graphs, _iris_rows(priors)


def _ratio_rows(order: int, priors: Columns, workers: Workers) -> Columns:
    codes, found = graph_classes(order), []
    pieces = np.array_split(codes, -(-len(codes) // _CLASSES_A_PIECE))
    for removals in workers.map(partial(_removals, order), pieces):
        found.append(removals)
        progress(f"G-Wishart ratios on {order} vertices", len(found), len(pieces))
    whole, reduced, shared = np.concatenate(found).T
    whole, reduced = np.searchsorted(codes, whole), np.searchsorted(codes, reduced)
    return {
        "graph6": priors["graph6"][whole],
        "minus_edge": priors["graph6"][reduced],
        "common_neighbours": shared,
        "exact": np.exp(priors["log_constant"][reduced] - priors["log_constant"][whole]),
        "approximate": np.array([ratio_approximation(DELTA, s) for s in range(order)])[shared],
    }


def _removals(order: int, codes: Ints) -> Ints:
    """Each distinct (graph, graph less an edge, number of neighbours that its ends share)."""
    rows, (first, second) = rows_of(order, codes), np.triu_indices(order, 1)
    bits = pair_bits(order)[first, second]
    graph, edge = np.nonzero(codes[:, None] & bits)
    reduced = canonical_codes(order, codes[graph] ^ bits[edge])
    shared = np.bitwise_count(rows[graph, first[edge]] & rows[graph, second[edge]])
    return np.unique(np.column_stack([codes[graph], reduced, shared]), axis=0)


def _iris_rows(priors: Priors) -> Columns:
    names, (delta, scale) = iris.VARIABLES, iris.posterior_parameters()
    graphs = [Graph(len(names), code) for code in range(64)]
    classes = [canonical(graph) for graph in graphs]
    labels = {cycle.code: label for label, cycle in iris.CYCLES.items()}
    exact, roverato, corrected = (
        np.array([log_constant(graph, delta, scale, method).log_constant for graph in graphs])
        for method in ("auto", "roverato", "corrected")
    )
    likelihoods = np.exp(exact - [priors[kind].log_constant for kind in classes])
    return {
        "graph6": [kind.graph6 for kind in classes],
        "edge_list": [",".join(f"{names[i]}-{names[j]}" for i, j in g.edges) for g in graphs],
        "label": [labels.get(graph.code) for graph in graphs],
        "log_constant": exact,
        "roverato": roverato,
        "corrected": corrected,
        "probability": likelihoods / likelihoods.sum(),
    }
