"""Checking the `witnesses` table, whose integer data prove each MLT that no theorem gives."""

import json
from collections.abc import Iterator

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import decode, pair_count
from ggmcat.graphs.packed import rows_of
from ggmcat.store.catalogue import Catalogue
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.ten_vertices import exact_thresholds
from ggmcat.thresholds.witness import is_witness

_BATCH = 2**14


def check_witnesses(catalogue: Catalogue) -> list[str]:
    """What is wrong with the stored witnesses, and with the thresholds that have none."""
    stored = catalogue.query(
        "SELECT graph6, circuit, data, mlt FROM witnesses LEFT JOIN graphs USING (graph6)"
    )
    problems = [
        f"The witness for {graph6} does not prove its MLT."
        for graph6, *witness in stored.records
        if not _proves(graph6, *witness)
    ]
    for order in range(GCR_IS_MLT_VERTICES + 1, catalogue.max_vertices + 1):
        for edges in range(pair_count(order) + 1):  # in slices, to save memory
            problems += _unproved(catalogue, order, edges)
    return problems


def _proves(graph6: str, circuit6: str, matrix: str, mlt: int | None) -> bool:
    try:
        order, (graph, circuit) = decode([graph6, circuit6])
        data = np.array(json.loads(matrix), np.int64)
    except (ValueError, TypeError, OverflowError):
        return False
    return (
        mlt is not None
        and 2 < mlt <= order
        and not circuit & ~graph
        and data.shape == (order, mlt - 1)
        and is_witness(Graph(order, circuit).adjacency(), data)
    )


def _unproved(catalogue: Catalogue, order: int, edges: int) -> Iterator[str]:
    """Decide afresh each graph that has no witness, unless its row alone settles its MLT."""
    records = catalogue.query(
        """
        SELECT graph6, coalesce(mlt, 0), gcr, is_circuit, clique_number
        FROM graphs ANTI JOIN witnesses USING (graph6)
        WHERE vertices = ? AND edges = ?
            AND (gcr > greatest(?, clique_number) OR mlt IS DISTINCT FROM gcr)
        """,
        [order, edges, GCR_IS_MLT_RANK],
    ).records
    for start in range(0, len(records), _BATCH):
        names, *columns = zip(*records[start : start + _BATCH], strict=True)
        stored, gcr, is_circuit, clique_number = map(np.array, columns)
        rows = rows_of(order, np.array(decode(names)[1]))
        mlt, needed = exact_thresholds(rows, gcr, is_circuit, clique_number)
        yield from (f"The witness for {names[witness.graph]} is missing." for witness in needed)
        for graph in np.flatnonzero(mlt != stored):
            yield f"The MLT of {names[graph]} is {mlt[graph] or 'undecided'}, not as stored."
