"""Rows for graphs that are too large for the catalogue, computed when they are looked up."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.graphs.enumeration import described
from ggmcat.graphs.graph import Graph
from ggmcat.invariants.batch import MAX_BATCH_VERTICES, Batch
from ggmcat.invariants.columns import column_values
from ggmcat.io.duck import Connection, infer_types_exactly
from ggmcat.store.bulk import insert
from ggmcat.thresholds.bounds import Bounds

_GRAPHS_PER_BATCH = 4096


def compute_rows(
    connection: Connection, codes: dict[int, list[int]], bounds: Callable[[Graph], Bounds]
) -> dict[int, list[str]]:
    """Fill the temporary table `computed`, and give each graph's key in it."""
    connection.execute(
        "CREATE TEMP TABLE computed AS "
        "SELECT graph6 AS key, *, mlt AS mlt_lower, mlt AS mlt_upper FROM graphs LIMIT 0"
    )
    keys = {}
    for order, found in codes.items():
        if order <= MAX_BATCH_VERTICES:
            keys[order] = _insert_small(connection, order, found)
        else:
            keys[order] = _insert_large(connection, order, found, bounds)
    return keys


def _insert_small(connection: Connection, order: int, codes: list[int]) -> list[str]:
    """Every column, just as a larger catalogue would have it."""
    canonical = canonical_codes(order, np.array(codes))
    distinct = np.unique(canonical)
    for start in range(0, len(distinct), _GRAPHS_PER_BATCH):
        batch = Batch(order, described(order, distinct[start : start + _GRAPHS_PER_BATCH]))
        values = column_values(batch)
        values["key"] = values["graph6"]
        values["mlt_lower"] = np.where(batch.mlt, batch.mlt, batch.clique_number)
        values["mlt_upper"] = np.where(batch.mlt, batch.mlt, batch.gcr)
        insert(connection, "computed", [values])
    return graph6.encode(order, canonical.tolist())


def _insert_large(
    connection: Connection, order: int, codes: list[int], bounds: Callable[[Graph], Bounds]
) -> list[str]:
    from ggmcat.invariants.large import affordable_columns

    keys = {code: f"{order}:{place}" for place, code in enumerate(codes)}
    rows: list[dict[str, Any]] = []
    for code, key in keys.items():
        graph = Graph(order, code)
        found = bounds(graph)
        thresholds = {"mlt": found.mlt, "gcr": found.gcr}
        thresholds |= {"mlt_lower": found.lower, "mlt_upper": found.upper}
        rows.append({"key": key} | thresholds | affordable_columns(graph))
    infer_types_exactly(connection)
    names = {name for row in rows for name in row}
    insert(connection, "computed", [{name: [row.get(name) for row in rows] for name in names}])
    return [keys[code] for code in codes]
