"""Looking graphs up: their canonical forms, joined to the table `graphs`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from ggmcat.degrees.product import ml_degree_cell
from ggmcat.graphs.canonical import canonical_graph6
from ggmcat.graphs.convert import inputs_of
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.graph import Graph
from ggmcat.io.duck import Connection, identifier, literal, plain_errors, text_list
from ggmcat.io.tables.file_options import names_in
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted
from ggmcat.store.entries import WITH_BOUNDS, Entries
from ggmcat.store.identity import missing_row, stored_degrees
from ggmcat.thresholds.bounds import Bounds

_Keys = dict[int, list[str]]


def chosen_columns(wanted: Sequence[str] | str, known: Collection[str]) -> list[str]:
    """The columns that a user names, in a list or as `a,b`, without `input`."""
    names = [name.lower() for name in names_in(wanted) if name]
    for name in names:
        if name not in known and name != "input":
            from difflib import get_close_matches

            close = get_close_matches(name, known, 1)
            hint = f"Did you mean {quoted(close[0])}?" if close else "`ggmcat info` lists them."
            raise GgmcatError(f"There is no column {quoted(name)}. {hint}")
    if not names:
        raise GgmcatError(f"Name a column, as in {option('columns', 'mlt,gcr')}.")
    return [name for name in dict.fromkeys(names) if name != "input"]


def codes_by_order(readings: Sequence[Reading]) -> dict[int, list[int]]:
    codes: dict[int, list[int]] = defaultdict(list)
    for reading in readings:
        codes[reading.order] += reading.codes
    return codes


def in_input_order(readings: Sequence[Reading], by_order: Mapping[int, Iterable[Any]]) -> list[Any]:
    """A value for each graph, from values that are grouped as by `codes_by_order`."""
    remaining = {order: iter(values) for order, values in by_order.items()}
    found: list[Any] = []
    for run in readings:
        found += islice(remaining[run.order], len(run.codes))
    return found


def look_up(
    connection: Connection,
    readings: Sequence[Reading],
    max_vertices: int,
    bounds: Callable[[Graph], Bounds],
    columns: Sequence[str] | None = None,
    count_up_to: int = 0,
) -> Entries:
    """The rows of the graphs read. Those on more than `max_vertices` vertices are computed.

    An ML degree that is not stored is counted, if no factor has more than `count_up_to` vertices.
    """
    codes = codes_by_order(readings)
    keys = {p: canonical_graph6(p, found) for p, found in codes.items() if p <= max_vertices}
    known = f"SELECT graph6 AS key, {WITH_BOUNDS} FROM graphs WHERE {_narrowed(keys)}"
    with plain_errors(connection):
        if larger := {order: found for order, found in codes.items() if order not in keys}:
            from ggmcat.store.uncatalogued import compute_rows

            keys |= compute_rows(connection, larger, bounds, columns)
            known += " UNION ALL BY NAME FROM computed"
        if count_up_to:
            known = _with_counted_degrees(connection, known, keys, codes, count_up_to)
        if columns is not None:
            known = f"SELECT {', '.join(map(identifier, ['key', *columns]))} FROM ({known})"
        ordered = in_input_order(readings, keys)
        inputs = [text for run in readings for text in inputs_of(run)]
        entries = Entries(connection, connection.sql(_in_order(connection, known, ordered, inputs)))
    if len(entries.records if len(inputs) == 1 else entries) != len(inputs):
        raise missing_row()
    return entries


def _with_counted_degrees(
    connection: Connection, rows: str, keys: _Keys, codes: dict[int, list[int]], count_up_to: int
) -> str:
    """The query `rows`, with the missing ML degrees of the graphs that have these keys."""
    found = connection.execute(f"SELECT key FROM ({rows}) WHERE ml_degree IS NULL").fetchall()
    unknown = {key for (key,) in found}
    stored, values = stored_degrees(connection), []
    for order in codes:
        for key, code in dict(zip(keys[order], codes[order], strict=True)).items():
            degree = key in unknown and ml_degree_cell(Graph(order, code), stored, count_up_to)
            values += [f"({literal(key)}, {degree})"] if degree else []
    if not values:
        return rows
    return f"""SELECT * EXCLUDE (counted) REPLACE (coalesce(ml_degree, counted) AS ml_degree)
        FROM ({rows}) LEFT JOIN (VALUES {", ".join(values)}) AS fresh(key, counted) USING (key)"""


def _in_order(connection: Connection, known: str, keys: list[str], inputs: list[str]) -> str:
    """A query that puts each input, in order, beside the row of `known` that has its key."""
    texts = text_list(inputs)
    if len(keys) == 1:  # `known` is then that row, and a join would take six times as long
        return f"SELECT {texts}[1] AS input, * EXCLUDE (key) FROM ({known}) LIMIT 1"
    connection.execute(
        f"""CREATE TEMP TABLE wanted AS SELECT
            unnest(range({len(keys)})) AS place,
            unnest({texts}) AS input,
            unnest(string_split({literal(",".join(keys))}, ',')[:{len(keys)}]) AS key"""
    )
    return f"SELECT * EXCLUDE (place, key) FROM wanted JOIN ({known}) USING (key) ORDER BY place"


def _narrowed(keys: _Keys) -> str:
    """A condition that lets DuckDB skip the row groups that hold none of the keys."""
    if not keys:
        return "false"
    least, greatest = min(keys[min(keys)]), max(keys[max(keys)])
    return f"graph6 BETWEEN {literal(least)} AND {literal(greatest)}"
