"""Rows for graphs that are too large for the catalogue, computed when they are looked up."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ggmcat.degrees.product import Stored
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import MAX_PACKED_VERTICES, graph6_of, rows_of
from ggmcat.graphs.relabel import classes_of
from ggmcat.invariants.batch import Batch
from ggmcat.invariants.columns import COLUMNS, column_values
from ggmcat.io.duck import Connection, infer_types_exactly
from ggmcat.runtime.progress import progress
from ggmcat.store.entries import WITH_BOUNDS
from ggmcat.store.identity import stored_degrees
from ggmcat.store.loading import insert
from ggmcat.thresholds.bounds import Bounds
from ggmcat.thresholds.many import bounds_of_many

_GRAPHS_PER_BATCH = 4096
_WORTH_A_BATCH = 20  # fewer large graphs than this have their bounds found one at a time
_BOUNDS = ("mlt_lower", "mlt_upper")
_WEAK_BOUNDS = ("weak_mlt_lower", "weak_mlt_upper")

FindBounds = Callable[[Graph], Bounds]


def compute_rows(
    connection: Connection,
    codes: dict[int, list[int]],
    bounds: FindBounds,
    columns: Collection[str] | None = None,
) -> dict[int, list[str]]:
    """Fill the temporary table `computed`, and give each graph's key in it.

    `codes` has the graphs of each order. If `columns` is given, the others stay NULL.
    """
    connection.execute(
        f"CREATE TEMP TABLE computed AS SELECT graph6 AS key, {WITH_BOUNDS} FROM graphs LIMIT 0"
    )
    names = [*(column.name for column in COLUMNS), *_BOUNDS, *_WEAK_BOUNDS]
    names = [name for name in names if columns is None or name in columns]
    stored = stored_degrees(connection)
    return {
        order: _insert_small(connection, order, found, names, stored)
        if order <= MAX_PACKED_VERTICES
        else _insert_large(connection, order, found, names, stored, bounds)
        for order, found in codes.items()
    }


def bounds_together(graphs: Sequence[Graph]) -> dict[Graph, Bounds]:
    """Bounds on the MLT of some graphs of one order, each with its gcr if that is found."""
    found = zip(graphs, np.transpose(bounds_of_many(graphs)).tolist(), strict=True)
    return {graph: Bounds(lower, upper, gcr or None) for graph, (lower, upper, gcr) in found}


def _insert_small(
    connection: Connection, order: int, codes: list[int], names: list[str], stored: Stored
) -> list[str]:
    """The values are just those that a larger catalogue would have."""
    distinct, place = classes_of(rows_of(order, np.array(codes)))
    for start in range(0, len(distinct), _GRAPHS_PER_BATCH):
        progress(f"Computing graphs on {order} vertices", start, len(distinct))
        batch = Batch(order, distinct[start : start + _GRAPHS_PER_BATCH], stored)
        values = column_values(batch, ["graph6", *names])
        if set(names).intersection(_BOUNDS):
            values.update(zip(_BOUNDS, batch.mlt_bounds, strict=True))
        if set(names).intersection(_WEAK_BOUNDS):
            values.update(zip(_WEAK_BOUNDS, batch.weak_mlt_bounds, strict=True))
        insert(connection, "computed", [values | {"key": values["graph6"]}])
    return graph6_of(order, distinct[place])


def _insert_large(
    connection: Connection,
    order: int,
    codes: list[int],
    names: list[str],
    stored: Stored,
    bounds: FindBounds,
) -> list[str]:
    from ggmcat.invariants.large import LargeGraph

    keys = {code: f"{order}:{place}" for place, code in enumerate(codes)}
    if len(keys) >= _WORTH_A_BATCH and set(names).intersection(["mlt", "gcr", *_BOUNDS]):
        progress(f"Bounding the MLT of {len(keys):,} graphs on {order:,} vertices")
        bounds = bounds_together([Graph(order, code) for code in keys]).__getitem__
    values: dict[str, list[object]] = {name: [] for name in names}
    for done, code in enumerate(keys):
        large = LargeGraph(Graph(order, code), bounds, stored)
        for name in names:
            progress(f"Computing {name} on {order:,} vertices", done, len(keys))
            values[name].append(large[name])
    infer_types_exactly(connection)
    insert(connection, "computed", [values | {"key": list(keys.values())}])
    return [keys[code] for code in codes]
