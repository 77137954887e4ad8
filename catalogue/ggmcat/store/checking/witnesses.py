"""Checking the `witnesses` table, whose integer data prove each MLT that no theorem gives."""

import json
from collections.abc import Iterator

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import decode
from ggmcat.graphs.packed import rows_of
from ggmcat.store.catalogue import Catalogue
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.obstructions.witness import is_witness
from ggmcat.thresholds.ten_vertices import exact_thresholds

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
        problems += _unproved(catalogue, order)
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


def _unproved(catalogue: Catalogue, order: int) -> Iterator[str]:
    """Decide afresh each graph that has no witness, unless its row alone settles its MLT."""
    in_doubt = catalogue.query(
        f"""SELECT graph6, coalesce(mlt, 0), gcr, is_circuit, clique_number
            FROM graphs ANTI JOIN witnesses USING (graph6) WHERE vertices = {order}
            AND (gcr > greatest({GCR_IS_MLT_RANK}, clique_number) OR mlt IS DISTINCT FROM gcr)"""
    )
    for records in in_doubt.batches(_BATCH):
        names, *columns = zip(*records, strict=True)
        stored, gcr, is_circuit, clique_number = map(np.array, columns)
        rows = rows_of(order, np.array(decode(names)[1]))
        mlt, needed = exact_thresholds(rows, gcr, is_circuit, clique_number)
        yield from (f"The witness for {names[witness.graph]} is missing." for witness in needed)
        for graph in np.flatnonzero(mlt != stored):
            yield f"The MLT of {names[graph]} is {mlt[graph] or 'undecided'}, not as stored."
