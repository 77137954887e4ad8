"""Looking graphs up: their canonical forms, joined to the table `graphs`."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical, canonical_codes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.reading import Reading
from ggmcat.io.duck import Connection, literal, plain_errors
from ggmcat.io.rows import SqlRows
from ggmcat.store.identity import missing_row
from ggmcat.thresholds.bounds import Bounds

_WORTH_IMPORTING_NUMPY = 200

# Where the MLT is undecided, the clique number and the generic completion rank bound it.
_WITH_BOUNDS = "*, coalesce(mlt, clique_number) AS mlt_lower, coalesce(mlt, gcr) AS mlt_upper"


class Entry:
    """One graph's answer. Every column of `graphs` is an attribute, None where it is unknown."""

    input: str
    graph6: str | None
    name: str | None
    vertices: int
    edges: int
    mlt: int | None
    weak_mlt: int | None
    gcr: int | None
    mlt_lower: int
    mlt_upper: int

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"There is no column {name!r}.")

    def __repr__(self) -> str:
        shown = ("input", "graph6", "vertices", "edges", "mlt", "mlt_lower", "mlt_upper")
        return f"Entry({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)}, …)"

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class Entries(SqlRows):
    """The answers for many graphs, in input order. Indexing and iterating give an `Entry`."""

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[index] for index in range(len(self.records))[row]]
        return Entry(dict(zip(self.columns, self.records[row], strict=True)))


def look_up(
    connection: Connection,
    readings: Sequence[Reading],
    max_vertices: int,
    bounds: Callable[[Graph], Bounds],
) -> Entries:
    """The rows of the graphs read. Those on more than `max_vertices` vertices are computed."""
    codes: dict[int, list[int]] = defaultdict(list)
    for reading in readings:
        codes[reading.order] += reading.codes
    keys = {p: _canonical_graph6(p, found) for p, found in codes.items() if p <= max_vertices}
    known = f"SELECT graph6 AS key, {_WITH_BOUNDS} FROM graphs WHERE {_narrowed(keys)}"
    with plain_errors():
        if larger := {order: found for order, found in codes.items() if order not in keys}:
            from ggmcat.store.uncatalogued import compute_rows

            keys |= compute_rows(connection, larger, bounds)
            known += " UNION ALL BY NAME FROM computed"
        remaining = {order: iter(found) for order, found in keys.items()}
        ordered = [key for run in readings for key in islice(remaining[run.order], len(run.codes))]
        inputs = [text for run in readings for text in run.inputs()]
        entries = Entries(connection, connection.sql(_in_order(connection, known, ordered, inputs)))
    if len(entries.records if len(inputs) == 1 else entries) != len(inputs):
        raise missing_row()
    return entries


def _in_order(connection: Connection, known: str, keys: list[str], inputs: list[str]) -> str:
    """A query that puts each input, in order, beside the row of `known` that has its key."""
    texts = f"""from_json({literal(json.dumps(inputs, ensure_ascii=False))}, '["VARCHAR"]')"""
    if len(keys) == 1:  # `known` is then that row, and a join would take six times as long
        return f"SELECT {texts}[1] AS input, * EXCLUDE (key) FROM ({known}) LIMIT 1"
    connection.execute(
        f"""CREATE TEMP TABLE wanted AS SELECT
            unnest(range({len(keys)})) AS place,
            unnest({texts}) AS input,
            unnest(string_split({literal(",".join(keys))}, ',')[:{len(keys)}]) AS key"""
    )
    return f"SELECT * EXCLUDE (place, key) FROM wanted JOIN ({known}) USING (key) ORDER BY place"


def _canonical_graph6(order: int, codes: list[int]) -> list[str]:
    if len(codes) < _WORTH_IMPORTING_NUMPY:
        return graph6.encode(order, [canonical(Graph(order, code)).code for code in codes])
    import numpy as np

    return graph6.encode(order, canonical_codes(order, np.array(codes)).tolist())


def _narrowed(keys: dict[int, list[str]]) -> str:
    """A condition that lets DuckDB skip the row groups that hold none of the keys."""
    if not keys:
        return "false"
    least, greatest = min(keys[min(keys)]), max(keys[max(keys)])
    return f"graph6 BETWEEN {literal(least)} AND {literal(greatest)}"
