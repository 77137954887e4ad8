"""Rows for graphs that are too large for the catalogue, computed when they are looked up."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np

from ggmcat.degrees.product import Stored
from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import MAX_PACKED_VERTICES, rows_of
from ggmcat.invariants.batch import Batch
from ggmcat.invariants.columns import COLUMNS, column_values
from ggmcat.io.duck import Connection, infer_types_exactly
from ggmcat.runtime.arrays import Ints
from ggmcat.store.degrees import stored_degrees
from ggmcat.store.entries import WITH_BOUNDS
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
    names = {*(column.name for column in COLUMNS), *_BOUNDS, *_WEAK_BOUNDS}
    names = names if columns is None else names.intersection(columns)
    stored = stored_degrees(connection) if "ml_degree" in names else {}
    return {
        order: _insert_small(connection, order, found, names, stored)
        if order <= MAX_PACKED_VERTICES
        else _insert_large(connection, order, found, names, stored, bounds)
        for order, found in codes.items()
    }


def thresholds_of(graph: Graph) -> Bounds:
    """Bounds on the MLT of a graph in any labelling, and its gcr if that is found."""
    return _found_together(graph.order, [graph.code])(graph)


def _bounds_of_codes(order: int, codes: Sequence[int]) -> tuple[Ints, Ints, Ints]:
    if order <= MAX_PACKED_VERTICES:
        return bounds_of_many(rows_of(order, np.array(codes, np.int64)))
    return bounds_of_many([Graph(order, code) for code in codes])


def _insert_small(
    connection: Connection, order: int, codes: list[int], names: set[str], stored: Stored
) -> list[str]:
    """The values are just those that a larger catalogue would have."""
    canonical = canonical_codes(order, np.array(codes))
    distinct = np.unique(canonical)
    for start in range(0, len(distinct), _GRAPHS_PER_BATCH):
        batch = Batch(order, distinct[start : start + _GRAPHS_PER_BATCH], stored)
        values = column_values(batch, names | {"graph6"})
        if names.intersection(_BOUNDS):
            values.update(zip(_BOUNDS, batch.mlt_bounds, strict=True))
        if names.intersection(_WEAK_BOUNDS):
            values.update(zip(_WEAK_BOUNDS, batch.weak_mlt_bounds, strict=True))
        insert(connection, "computed", [values | {"key": values["graph6"]}])
    return graph6.encode(order, canonical.tolist())


def _insert_large(
    connection: Connection,
    order: int,
    codes: list[int],
    names: set[str],
    stored: Stored,
    bounds: FindBounds,
) -> list[str]:
    from ggmcat.invariants.large import LargeGraph

    keys = {code: f"{order}:{place}" for place, code in enumerate(codes)}
    if len(keys) >= _WORTH_A_BATCH and names.intersection(["mlt", "gcr", *_BOUNDS]):
        bounds = _found_together(order, list(keys))
    values: dict[str, list[object]] = {name: [] for name in names}
    for code in keys:
        graph = Graph(order, code)
        large = LargeGraph(graph, partial(bounds, graph), stored)
        for name in names:
            values[name].append(large[name])
    infer_types_exactly(connection)
    insert(connection, "computed", [values | {"key": list(keys.values())}])
    return [keys[code] for code in codes]


def _found_together(order: int, codes: list[int]) -> FindBounds:
    found = np.transpose(_bounds_of_codes(order, codes)).tolist()
    by_code = {
        code: Bounds(lower, upper, gcr or None)
        for code, (lower, upper, gcr) in zip(codes, found, strict=True)
    }
    return lambda graph: by_code[graph.code]
