"""The graph functions of SQL, and the table `mine`. docs/commands/query.md describes them.

They take a graph in any text form, and never open a file. DuckDB calls them once for each row.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

from ggmcat.degrees.product import MAX_COUNTED_VERTICES, Stored, ml_degree_cell
from ggmcat.graphs import edits, graph6
from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical_graph6
from ggmcat.graphs.codes import MAX_VERTICES
from ggmcat.graphs.convert import inputs_of
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.forms.parse import beyond_doubt, parse_graph
from ggmcat.graphs.graph import Graph
from ggmcat.io.duck import Connection, import_before_duckdb, plain_errors, text_list
from ggmcat.io.output import note
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.interrupts import stop_if_interrupted
from ggmcat.runtime.wording import counted
from ggmcat.store.degrees import stored_degrees
from ggmcat.store.lookup import codes_by_order
from ggmcat.thresholds.bounds import GCR_IS_MLT_VERTICES, Bounds

_EDITS = {
    "edge_deletions": edits.edge_deletions,
    "edge_additions": edits.edge_additions,
    "vertex_deletions": edits.vertex_deletions,
}
_OTHERS = "canonical|mlt|gcr|ml_degree|cone|complement|graph_join|has_minor|has_(induced_)?subgraph"
_CALL = re.compile(rf'(?i)({_OTHERS}|{"|".join(_EDITS)})"?\s*[(/-]')

CataloguedMlt = Callable[[Graph], int | None]


class GraphFunctions:
    """The functions of one database. They are added on demand, since DuckDB then imports numpy.

    `catalogued_mlt` is a weak reference, or the database would keep its own catalogue open.
    """

    def __init__(self, connection: Connection, catalogued_mlt: Callable[[], Any]) -> None:
        self._connection, self._catalogued_mlt = connection, catalogued_mlt
        self._lock, self._are_registered = Lock(), False

    @staticmethod
    def are_named_in(sql: str) -> bool:
        return bool(_CALL.search(sql))

    def register(self) -> None:
        with self._lock, plain_errors():
            if self._are_registered:
                return
            import_before_duckdb("numpy")
            catalogued, stored = self._catalogued_mlt, stored_degrees(self._connection)
            self._add("canonical", _canonical, "VARCHAR")
            self._add("cone", _graph_after(edits.cone), "VARCHAR")
            self._add("complement", _graph_after(edits.complement), "VARCHAR")
            self._add("graph_join", _join, "VARCHAR")
            self._add("mlt", lambda text: _mlt(text, catalogued()), "INTEGER")
            self._add("gcr", lambda text: _gcr(text, catalogued()), "INTEGER")
            self._add("ml_degree", lambda text: _ml_degree(text, stored), "BIGINT", is_slow=True)
            self._add("has_minor", _has_minor, "BOOLEAN", is_slow=True)
            self._add("has_subgraph", _subgraph_test(induced=False), "BOOLEAN", is_slow=True)
            self._add("has_induced_subgraph", _subgraph_test(induced=True), "BOOLEAN", is_slow=True)
            for name, edit in _EDITS.items():
                self._add(name, _classes_after(edit), "VARCHAR[]")
            self._are_registered = True

    def _add(self, name: str, function: Any, result: Any, is_slow: bool = False) -> None:
        """DuckDB ignores Ctrl-C in the calls that it makes while planning a query.

        It makes none to a function with side effects, so a slow one is declared to have them.
        """
        arguments: Any = ["VARCHAR"] * function.__code__.co_argcount
        special: Any = "special"  # which lets a function return NULL, and hands it NULL too
        self._connection.create_function(
            name, function, arguments, result, null_handling=special, side_effects=is_slow
        )


def _canonical(text: str | None) -> str | None:
    if text is None:
        return None
    order, code = _read(text)
    return _canonical_or_null(order, [code])[0]


def _graph_after(edit: edits.Edit) -> Callable[[str | None], str | None]:
    return lambda text: None if text is None else _written(*edit(*_read(text)))


def _join(first: str | None, second: str | None) -> str | None:
    if first is None or second is None:
        return None
    return _written(*edits.join(Graph(*_read(first)), Graph(*_read(second))))


def _written(order: int, codes: list[int]) -> str:
    """The graph6 of one graph: canonical, unless it is too large for that."""
    return _canonical_or_null(order, codes)[0] or graph6.encode(order, codes)[0]


def _canonical_or_null(order: int, codes: list[int]) -> Sequence[str | None]:
    return (
        canonical_graph6(order, codes) if order <= MAX_CANONICAL_VERTICES else [None] * len(codes)
    )


def _mlt(text: str | None, catalogued_mlt: CataloguedMlt) -> int | None:
    if text is None:
        return None
    graph = Graph(*_read(text))
    return catalogued_mlt(graph) or _computed(graph).mlt


def _gcr(text: str | None, catalogued_mlt: CataloguedMlt) -> int | None:
    if text is None:
        return None
    graph = Graph(*_read(text))
    return (graph.order <= GCR_IS_MLT_VERTICES and catalogued_mlt(graph)) or _computed(graph).gcr


def _computed(graph: Graph) -> Bounds:
    from ggmcat.store.uncatalogued import thresholds_of

    stop_if_interrupted()  # DuckDB calls again if Ctrl-C ended a call that it made while planning
    return thresholds_of(graph)


def _ml_degree(text: str | None, stored: Stored) -> int | None:
    if text is None:
        return None
    return ml_degree_cell(Graph(*_read(text)), stored, MAX_COUNTED_VERTICES)


def _has_minor(graph: str | None, minor: str | None) -> bool | None:
    if graph is None or minor is None:
        return None
    return _minor(minor).is_in(Graph(*_read(graph)))


@lru_cache(64)
def _minor(text: str) -> Any:
    from ggmcat.graphs.minors import Minor

    return Minor(Graph(*_read(text)))


def _subgraph_test(induced: bool) -> Callable[[str | None, str | None], bool | None]:
    @lru_cache(2**14)
    def pattern(text: str) -> Any:
        from ggmcat.graphs.subgraphs import Pattern

        return Pattern(Graph(*_read(text)), induced)

    def test(graph: str | None, subgraph: str | None) -> bool | None:
        return None if graph is None or subgraph is None else pattern(subgraph).is_in(*_read(graph))

    return test


def _classes_after(edit: edits.Edit) -> Callable[[str | None], list[str] | None]:
    def classes(text: str | None) -> list[str] | None:
        from ggmcat.graphs.relabel import distinct_graph6

        if text is None:
            return None
        order, code = _read(text)
        if order > MAX_CANONICAL_VERTICES:
            raise GgmcatError(
                f"The graph has {order:,} vertices; the limit for a canonical form is "
                f"{MAX_CANONICAL_VERTICES}."
            )
        return distinct_graph6(*edit(order, code))

    return classes


def _read(text: str) -> tuple[int, int]:
    """A graph's order and code. Nearly all rows hold graph6, which needs no more than decoding."""
    try:
        found = graph6.decode_one(text)
    except GgmcatError:
        return _read_any(text)
    return found if 0 < found[0] <= MAX_VERTICES else _read_any(text)


@lru_cache(256)
def _read_any(text: str) -> tuple[int, int]:
    reading = beyond_doubt(parse_graph(text))
    return reading.order, reading.codes[0]


def add_users_graphs(
    connection: Connection, readings: Sequence[Reading], max_vertices: int
) -> None:
    """Make the temporary table `mine`, with a row for each graph in order."""
    codes = codes_by_order(readings)
    forms = {order: iter(_canonical_or_null(order, found)) for order, found in codes.items()}
    inputs = [text for run in readings for text in inputs_of(run)]
    canonical = [next(forms[run.order]) for run in readings for _ in run.codes]
    with plain_errors():
        connection.execute(
            f"CREATE TEMP TABLE mine AS SELECT unnest({text_list(inputs)}) AS input, "
            f"unnest({text_list(canonical)}) AS graph6"
        )
    if larger := sum(len(found) for order, found in codes.items() if order > max_vertices):
        note(
            f"The catalogue goes up to {max_vertices} vertices, so a JOIN with it drops "
            f"{counted(larger, 'graph')} of yours. LEFT JOIN keeps all, and mlt(input) takes any."
        )
