"""The graph functions of SQL, and the table `mine`. docs/commands/query.md describes them.

They take a graph in any text form, and never open a file. DuckDB calls them once for each row.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any
from weakref import WeakMethod

from ggmcat.degrees.product import MAX_COUNTED_VERTICES, ml_degree_cell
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
from ggmcat.store.identity import stored_degrees
from ggmcat.store.lookup import codes_by_order, in_input_order
from ggmcat.thresholds.bounds import GCR_IS_MLT_VERTICES, Bounds

_CALL = re.compile(
    r"(?i)(canonical|mlt|gcr|ml_degree|cone|complement|graph_join|has_minor|has_(induced_)?subgraph"
    r'|edge_deletions|edge_additions|vertex_deletions)"?\s*[(/-]'
)
# DuckDB ignores Ctrl-C in the calls that it makes while planning a query. It makes none to a
# function with side effects, so these slow ones are declared to have them.
_SLOW = ("ml_degree", "has_minor", "has_subgraph", "has_induced_subgraph")

_OfCode = Callable[[int, int], Any]
"""A function of a graph's order and code, which are quicker to pass than a `Graph`."""


def names_a_function(sql: str) -> bool:
    """The functions are added only on demand, since DuckDB then imports numpy."""
    return bool(_CALL.search(sql))


def add_functions(connection: Connection, catalogued_mlt: WeakMethod[Any]) -> None:
    """With a strong reference to `catalogued_mlt`, the database would keep its catalogue open."""

    def known_mlt(graph: Graph) -> int | None:
        return (method := catalogued_mlt()) and method(graph)

    def mlt(order: int, code: int) -> int | None:
        return known_mlt(graph := Graph(order, code)) or _bounds(graph).mlt

    def gcr(order: int, code: int) -> int | None:
        graph = Graph(order, code)
        return (order <= GCR_IS_MLT_VERTICES and known_mlt(graph)) or _bounds(graph).gcr

    def ml_degree(order: int, code: int) -> int | None:
        return ml_degree_cell(Graph(order, code), stored, MAX_COUNTED_VERTICES)

    import_before_duckdb("numpy")
    stored = stored_degrees(connection)
    functions: dict[str, tuple[Any, Any]] = {
        "canonical": (_unary(lambda order, code: _canonical(order, [code])[0]), "VARCHAR"),
        "cone": (_unary(lambda *graph: _written(*edits.cone(*graph))), "VARCHAR"),
        "complement": (_unary(lambda *graph: _written(*edits.complement(*graph))), "VARCHAR"),
        "graph_join": (_binary(_joining), "VARCHAR"),
        "mlt": (_unary(mlt), "INTEGER"),
        "gcr": (_unary(gcr), "INTEGER"),
        "ml_degree": (_unary(ml_degree), "BIGINT"),
        "has_minor": (_binary(_minor_test), "BOOLEAN"),
        "has_subgraph": (_binary(partial(_subgraph_test, induced=False)), "BOOLEAN"),
        "has_induced_subgraph": (_binary(partial(_subgraph_test, induced=True)), "BOOLEAN"),
    }
    for edit in edits.edge_deletions, edits.edge_additions, edits.vertex_deletions:
        functions[edit.__name__] = _unary(partial(_classes_after, edit)), "VARCHAR[]"
    special: Any = "special"  # which lets a function return NULL, and hands it NULL too
    for name, (function, result) in functions.items():
        arguments: Any = ["VARCHAR"] * function.__code__.co_argcount
        connection.create_function(
            name, function, arguments, result, null_handling=special, side_effects=name in _SLOW
        )


def _unary(function: _OfCode) -> Callable[[str | None], Any]:
    return lambda text: None if text is None else function(*_read(text))


def _binary(prepare: Callable[[Graph], _OfCode]) -> Callable[[str | None, str | None], Any]:
    """The second graph is seldom new, so the function that `prepare` makes of it is kept."""
    prepared = lru_cache(2**14)(lambda text: prepare(Graph(*_read(text))))
    return lambda g, h: None if g is None or h is None else prepared(h)(*_read(g))


def _canonical(order: int, codes: list[int]) -> Sequence[str | None]:
    is_small = order <= MAX_CANONICAL_VERTICES
    return canonical_graph6(order, codes) if is_small else [None] * len(codes)


def _written(order: int, codes: list[int]) -> str:
    """The graph6 of one graph: canonical, unless it is too large for that."""
    return _canonical(order, codes)[0] or graph6.encode(order, codes)[0]


def _joining(second: Graph) -> _OfCode:
    return lambda order, code: _written(*edits.join(Graph(order, code), second))


def _bounds(graph: Graph) -> Bounds:
    from ggmcat.store.uncatalogued import bounds_together

    stop_if_interrupted()  # DuckDB calls again if Ctrl-C ended a call that it made while planning
    return bounds_together([graph])[graph]


def _minor_test(minor: Graph) -> _OfCode:
    from ggmcat.graphs.minors import Minor

    search = Minor(minor)
    return lambda order, code: search.is_in(Graph(order, code))


def _subgraph_test(subgraph: Graph, induced: bool) -> _OfCode:
    from ggmcat.graphs.subgraphs import Pattern

    return Pattern(subgraph, induced).is_in


def _classes_after(edit: edits.Edit, order: int, code: int) -> list[str]:
    from ggmcat.graphs.relabel import distinct_graph6

    if order > MAX_CANONICAL_VERTICES:
        raise GgmcatError(
            f"The graph has {order:,} vertices; the limit for a canonical form is "
            f"{MAX_CANONICAL_VERTICES}."
        )
    return distinct_graph6(*edit(order, code))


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
    canonical = in_input_order(readings, {p: _canonical(p, found) for p, found in codes.items()})
    inputs = [text for run in readings for text in inputs_of(run)]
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
