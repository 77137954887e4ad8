"""The `witnesses` table: the integer data behind each MLT that no theorem gives."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Column, String, Table

from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import decode, pair_count
from ggmcat.graphs.packed import rows_of
from ggmcat.store.schema import metadata
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.ten_vertices import Witness, exact_thresholds
from ggmcat.thresholds.witness import is_witness

if TYPE_CHECKING:
    from ggmcat.store.catalogue import Catalogue

_BATCH = 2**14

witnesses = Table(
    "witnesses",
    metadata,
    Column("graph6", String, nullable=False, comment="The graph, as in the table graphs."),
    Column(
        "circuit",
        String,
        nullable=False,
        comment="A rigidity circuit among its edges, as graph6 in the same labelling.",
    ),
    Column(
        "data",
        String,
        nullable=False,
        comment="A JSON matrix of integers, with a row for each vertex and mlt − 1 columns. "
        "The circuit has no MLE at these samples, nor at any near them.",
    ),
    comment="A proof of the MLT for each graph on 10 vertices that no theorem settles.",
)


def witness_columns(
    graph6_of_batch: Sequence[str] | NDArray[Any], found: Sequence[Witness]
) -> dict[str, NDArray[np.object_]]:
    """The table's columns for the witnesses of one batch."""
    columns = {
        "graph6": [str(graph6_of_batch[witness.graph]) for witness in found],
        "circuit": [Graph.from_adjacency(witness.circuit).graph6 for witness in found],
        "data": [json.dumps(witness.data.tolist()) for witness in found],
    }
    return {name: np.array(values, object) for name, values in columns.items()}


def check_witnesses(catalogue: "Catalogue") -> list[str]:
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


def _unproved(catalogue: "Catalogue", order: int, edges: int) -> Iterator[str]:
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
