"""The catalogue, as users open it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakMethod, WeakValueDictionary

from ggmcat.degrees.product import MAX_COUNTED_VERTICES, Stored, ml_degree_of
from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.convert import inputs_of
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.forms.objects import TOLERANCE
from ggmcat.graphs.graph import Graph
from ggmcat.io.duck import Connection, connect, literal, plain_errors
from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.source import GraphSource, load_graph, read_source, read_sources
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.interrupts import calling_python
from ggmcat.store import identity
from ggmcat.store.entries import WITH_BOUNDS, Cells, Entries, Entry, LoadedEntries
from ggmcat.store.lookup import chosen_columns, codes_by_order, in_input_order, look_up
from ggmcat.store.opening import attach_current
from ggmcat.store.runs.labelling import search_path_of
from ggmcat.store.sql.functions import add_functions, add_users_graphs, names_a_function
from ggmcat.store.sql.query import Parameters, run_query
from ggmcat.thresholds.bounds import Bounds, Effort, UndecidedThreshold

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from ggmcat.store.memory import LoadedGraphs

_MOST_VERTICES_IN_MEMORY = 9  # the graphs on 10 vertices take seconds to load
_WORTH_LOADING = 5  # graphs: until so many have been looked up, a query for each is quicker

ColumnNames = Sequence[str] | str | None


class Catalogue:
    """Every small graph, read-only. Threads may share one.

    Parameters
    ----------
    path : The catalogue file, which is built if it does not exist and upgraded if it is old.
        By default it is GGMCAT_DB, else db/catalogue.duckdb if that exists, else a file in the
        user's data folder.
    attach : Another DuckDB file, such as stored runs, whose tables queries can then name.
    """

    def __init__(self, path: PathLike | None = None, *, attach: PathLike | None = None) -> None:
        self.path = identity.catalogue_path(path).absolute()
        self._connection = connect()
        self.info = attach_current(self._connection, self.path)
        self.max_vertices = self.info.max_vertices
        self._search_path = "catalogue.main"
        self._attached = None if attach is None else Path(attach).absolute()
        if attach is not None:
            if not Path(attach).is_file():
                raise GgmcatError(f"There is no file {attach} to attach.")
            identity.attach(self._connection, Path(attach), "runs")
            self._search_path += "," + search_path_of(self._connection, "runs")
        self._orders: dict[int, LoadedGraphs] = {}
        self._cells: WeakValueDictionary[Any, Cells] = WeakValueDictionary()
        self._looked_up = 0
        self._lock, self._has_functions = Lock(), False

    def lookup(
        self, graph: GraphSource, tolerance: float = TOLERANCE, *, columns: ColumnNames = None
    ) -> Entry:
        """All that is known of one graph, of any size and in any labelling.

        Parameters
        ----------
        graph : A name, graph6, an edge list, a networkx graph, an adjacency or precision matrix,
            or the path of a file that holds one graph.
        tolerance : In a precision matrix, smaller partial correlations are not edges.
        columns : The only columns to give, which saves time past the catalogue's size. If
            they include `ml_degree`, one that is not stored is counted, as by `ggmcat.ml_degree`.

        Returns
        -------
        An `Entry`, which has each column of the table `graphs` as an attribute.
        """
        reading, chosen = read_source(graph, tolerance), self._chosen(columns)
        if not self._answers_from_memory(reading.order, 1, chosen):
            return self.entries([reading], columns)[0]
        order, (code,) = reading.order, reading.codes
        place = self._loaded(order).place(canonical(Graph(order, code)).code)
        return Entry(inputs_of(reading)[0], self._cells_of(order, chosen), place)

    def lookup_many(
        self,
        graphs: Iterable[GraphSource] | PathLike,
        tolerance: float = TOLERANCE,
        *,
        columns: ColumnNames = None,
    ) -> Entries:
        """`lookup` for each of `graphs`: a list, a three-dimensional array, or a file of graphs.

        `tolerance` and `columns` are as in `lookup`. The result has an `Entry` for each graph.
        """
        readings, chosen = read_sources(graphs, tolerance), self._chosen(columns)
        codes, query = codes_by_order(readings), partial(self.entries, readings, columns)
        count = sum(map(len, codes.values()))
        if not codes or not self._answers_from_memory(max(codes), count, chosen):
            return query()

        def find() -> list[Entry]:
            places = {order: self._loaded(order).places(codes[order]) for order in codes}
            cells = {order: repeat(self._cells_of(order, chosen)) for order in codes}
            inputs = chain.from_iterable(map(inputs_of, readings))
            ordered = in_input_order(readings, cells), in_input_order(readings, places)
            return list(map(Entry, inputs, *ordered))

        return LoadedEntries(
            ["input", *(self._columns if chosen is None else chosen)], count, find, query
        )

    def entries(
        self, readings: Sequence[Reading], columns: ColumnNames = None, count_up_to: int = 0
    ) -> Entries:
        """`lookup_many` for graphs that have been read already, as one query.

        With no `columns`, ML degrees are counted for factors of up to `count_up_to` vertices.
        """
        if (chosen := self._chosen(columns)) is not None:
            count_up_to = MAX_COUNTED_VERTICES if "ml_degree" in chosen else 0
        if all(reading.order <= self.info.ml_degree_vertices for reading in readings):
            count_up_to = 0
        return look_up(self.cursor(), readings, self.max_vertices, self.bounds, chosen, count_up_to)

    def query(
        self,
        sql: str,
        parameters: Parameters = None,
        *,
        graphs: Iterable[GraphSource] | PathLike | None = None,
    ) -> Rows:
        """The rows of one SELECT, which runs when they are asked for.

        Parameters
        ----------
        sql : DuckDB's SQL, with ggmcat's graph functions such as `canonical` and `has_subgraph`.
        parameters : A list for the `?` marks in `sql`, or a dictionary for its `$name` marks.
        graphs : Graphs as `lookup_many` takes them. The query sees them as the table `mine`, with
            the columns `input` and the canonical `graph6`.
        """
        cursor = self.cursor()
        if names_a_function(sql):
            self._add_functions()
            calling_python.add(cursor)
        if graphs is not None:
            add_users_graphs(cursor, read_sources(graphs), self.max_vertices)
        return run_query(cursor, sql, parameters, owner=self)

    @cached_property
    def engine(self) -> Engine:
        """A SQLAlchemy engine, as `pandas.read_sql` takes. It sees all that `query` does."""
        from ggmcat.store.sql.engine import read_only_engine

        self._add_functions()
        return read_only_engine(self.cursor)

    def _add_functions(self) -> None:
        with self._lock, plain_errors():
            if not self._has_functions:
                add_functions(self._connection, WeakMethod(self._mlt_in_memory))
                self._has_functions = True

    def bounds(self, graph: Graph, effort: Effort = Effort.WITNESSES) -> Bounds:
        """Bounds on the MLT of a graph of any size. `effort` says how hard to tighten them."""
        if (threshold := self.catalogued_mlt(graph)) is not None:
            return Bounds(threshold, threshold)
        from ggmcat.thresholds.any_size.reductions import mlt_bounds

        return mlt_bounds(graph, self.catalogued_mlt, effort)

    def explain(self, graph: GraphSource) -> Bounds:
        """Bounds on the MLT of `graph` (as in `lookup`), with reasons that name its vertices."""
        from ggmcat.thresholds.any_size.explain import explain

        return explain(load_graph(graph), self.catalogued_mlt)

    def explain_weak(self, graph: GraphSource, mlt_upper: int | None = None) -> Bounds:
        """Likewise for the weak MLT. `mlt_upper` is a bound on the MLT, if one is at hand."""
        from ggmcat.thresholds.weak.explain import explain_weak

        loaded = load_graph(graph)
        return explain_weak(loaded, mlt_upper or self.bounds(loaded).upper)

    @cached_property
    def stored_degrees(self) -> Stored:
        """The ML degrees that the build counted, by graph6."""
        return identity.stored_degrees(self.cursor())

    def catalogued_mlt(self, graph: Graph) -> int | None:
        """The MLT in the table, or None for a graph that is too large for it."""
        if graph.order > self.max_vertices:
            return None
        if self._answers_from_memory(graph.order, 1, None):
            return self._mlt_in_memory(graph)
        cursor, key = self.cursor(), literal(canonical(graph).graph6)
        with plain_errors():
            found = cursor.execute(f"SELECT mlt FROM graphs WHERE graph6 = {key}").fetchone()
        if found is None:
            raise identity.missing_row()
        return found[0]

    def _mlt_in_memory(self, graph: Graph) -> int | None:
        if graph.order > min(self.max_vertices, _MOST_VERTICES_IN_MEMORY):
            return None
        table = self._loaded(graph.order)
        return table.value("mlt", table.place(canonical(graph).code))

    def _answers_from_memory(self, order: int, count: int, chosen: tuple[str, ...] | None) -> bool:
        if chosen and "ml_degree" in chosen and order > self.info.ml_degree_vertices:
            return False
        self._looked_up += count
        fits = order <= min(self.max_vertices, _MOST_VERTICES_IN_MEMORY)
        return fits and self._looked_up >= _WORTH_LOADING

    def _cells_of(self, order: int, chosen: tuple[str, ...] | None) -> Cells:
        if (cells := self._cells.get((order, chosen))) is None:
            columns = self._columns if chosen is None else dict.fromkeys(chosen)
            cells = self._cells[order, chosen] = Cells(columns, self._loaded(order).value)
        return cells

    def _chosen(self, columns: ColumnNames) -> tuple[str, ...] | None:
        return None if columns is None else tuple(chosen_columns(columns, self._columns))

    @cached_property
    def _columns(self) -> dict[str, None]:
        """The names of an entry's columns, in order."""
        cursor = self.cursor()
        with plain_errors():
            return dict.fromkeys(cursor.sql(f"SELECT {WITH_BOUNDS} FROM graphs").columns)

    def _loaded(self, order: int) -> LoadedGraphs:
        if order not in self._orders:
            from ggmcat.store.memory import LoadedGraphs

            self._orders[order] = LoadedGraphs(self.cursor(), order)
        return self._orders[order]

    def tables(self) -> Rows:
        """The name, number of rows, columns and description of each table in the file."""
        return self.query(
            """SELECT table_name AS name, estimated_size AS rows,
                   (SELECT list(column_name ORDER BY column_index) FROM duckdb_columns() c
                    WHERE c.table_oid = t.table_oid AND c.database_oid = t.database_oid) AS columns,
                   comment AS description
               FROM duckdb_tables() t WHERE database_name = 'catalogue' ORDER BY name"""
        )

    def column_groups(self) -> dict[str, list[str]]:
        """The columns of `graphs` under the headings that begin their descriptions."""
        groups: dict[str, list[str]] = {}
        for name, comment in self.query(
            "SELECT column_name, comment FROM duckdb_columns() "
            "WHERE database_name = 'catalogue' AND table_name = 'graphs' AND comment IS NOT NULL"
        ):
            groups.setdefault(comment.partition(":")[0], []).append(name)
        return groups

    def cursor(self) -> Connection:
        """A DuckDB connection of its own, so that threads and unread results do not collide."""
        with plain_errors():
            return self._connection.cursor().execute(f"SET search_path = '{self._search_path}'")

    def close(self) -> None:
        """Let go of the file, which a writer then can open."""
        for cells in list(self._cells.values()):  # entries in use keep their values
            for name in cells.columns:
                cells.value(name, 0)
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Catalogue, attach=self._attached), (self.path,)

    def __repr__(self) -> str:
        return f"Catalogue({str(self.path)!r})"


def open_catalogue(catalogue: Catalogue | PathLike | None = None) -> Catalogue:
    """The catalogue given, or the one at that path, which is opened once and then shared."""
    if isinstance(catalogue, Catalogue):
        return catalogue
    path = identity.catalogue_path(catalogue)
    try:
        status = path.stat()
    except FileNotFoundError:
        return Catalogue(path)
    return _shared(path, status.st_ino, status.st_mtime_ns)


def mlt(graph: GraphSource, *, catalogue: Catalogue | PathLike | None = None) -> int:
    """The maximum likelihood threshold (MLT) of a graph.

    It is the fewest samples, with a known mean, at which the Gaussian model on the graph almost
    surely has a maximum likelihood estimate. Estimating the mean takes one more.

    Parameters
    ----------
    graph : A name, graph6, an edge list, a networkx graph, an adjacency or precision matrix, or
        the path of a file that holds one graph.
    catalogue : A `Catalogue`, or its path. By default, the one that the commands use.

    Raises `UndecidedThreshold`, which carries the bounds, for a large graph where they differ.
    """
    bounds = open_catalogue(catalogue).bounds(load_graph(graph))
    if bounds.mlt is None:
        raise UndecidedThreshold(bounds.lower, bounds.upper)
    return bounds.mlt


def ml_degree(graph: GraphSource, *, catalogue: Catalogue | PathLike | None = None) -> int:
    """The maximum likelihood degree of a graph.

    It is the number of complex solutions of the likelihood equations for generic data, and is 1
    just for chordal graphs. What the catalogue lacks is counted, which can take some minutes.

    Parameters
    ----------
    graph : A graph of any size, in any form that `mlt` takes. Each prime component must be a cycle
        or have at most 9 vertices, not counting those that are joined to all its others.
    catalogue : A `Catalogue`, or its path. By default, the one that the commands use.

    Raises `GgmcatError` past that limit, or if no count passes its checks.
    """
    stored = open_catalogue(catalogue).stored_degrees
    return ml_degree_of(load_graph(graph), stored, MAX_COUNTED_VERTICES)


@lru_cache(1)
def _shared(path: Path, *_file_version: int) -> Catalogue:
    return Catalogue(path)
