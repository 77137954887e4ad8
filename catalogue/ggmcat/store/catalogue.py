"""The catalogue, as users open it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.convert import TOLERANCE, GraphLike, as_graph, read_graph, read_graphs
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.reading import Reading
from ggmcat.io.duck import Connection, connect, plain_errors
from ggmcat.io.files import PathLike
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store import identity
from ggmcat.store.lookup import Entries, Entry, look_up
from ggmcat.store.opening import attach_current
from ggmcat.store.sql import Parameters, run_query
from ggmcat.thresholds.bounds import Bounds, Effort, UndecidedThreshold

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from ggmcat.store.mlt_index import MltIndex

_MOST_VERTICES_IN_MEMORY = 9  # for one graph at a time; the next level takes seconds to load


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
        if attach is not None:
            if not Path(attach).is_file():
                raise GgmcatError(f"There is no file {attach} to attach.")
            identity.attach(self._connection, Path(attach), "runs")
            self._search_path += ",runs.main"
        self._thresholds: dict[int, MltIndex] = {}

    def lookup(self, graph: GraphLike, tolerance: float = TOLERANCE) -> Entry:
        """All that is known of one graph, of any size and in any labelling.

        Parameters
        ----------
        graph : A name, graph6, an edge list, a networkx graph, or an adjacency or precision matrix.
        tolerance : In a precision matrix, smaller partial correlations are not edges.

        Returns
        -------
        An `Entry`, which has each column of the table `graphs` as an attribute.
        """
        return self.entries([read_graph(graph, tolerance)])[0]

    def lookup_many(self, graphs: Iterable[GraphLike], tolerance: float = TOLERANCE) -> Entries:
        """`lookup` for each of `graphs`: a list, or a three-dimensional array of matrices.

        `tolerance` is as in `lookup`. The result has an `Entry` for each graph, in their order.
        """
        return self.entries(read_graphs(graphs, tolerance))

    def entries(self, readings: Sequence[Reading]) -> Entries:
        """`lookup_many` for graphs that have been read already."""
        return look_up(self.cursor(), readings, self.max_vertices, self.bounds)

    def query(self, sql: str, parameters: Parameters = None) -> Rows:
        """The rows of one SELECT in DuckDB's SQL, which runs when they are asked for.

        `parameters` is a list for the `?` marks in `sql`, or a dictionary for its `$name` marks.
        """
        return run_query(self.cursor(), sql, parameters)

    @cached_property
    def engine(self) -> Engine:
        """A read-only SQLAlchemy engine, as `pandas.read_sql` takes."""
        from sqlalchemy import URL, NullPool, create_engine

        url = URL.create("duckdb", database=str(self.path))
        return create_engine(url, connect_args={"read_only": True}, poolclass=NullPool)

    def bounds(self, graph: Graph, effort: Effort = Effort.WITNESSES) -> Bounds:
        """Bounds on the MLT of a graph of any size. `effort` says how hard to tighten them."""
        if (threshold := self.catalogued_mlt(graph)) is not None:
            return Bounds(threshold, threshold)
        from ggmcat.thresholds.any_size import mlt_bounds

        return mlt_bounds(graph, self.catalogued_mlt, effort)

    def explain(self, graph: GraphLike) -> Bounds:
        """Bounds on the MLT of `graph` (as in `lookup`), with reasons that name its vertices."""
        from ggmcat.thresholds.explain import explain

        return explain(as_graph(graph), self.catalogued_mlt)

    def catalogued_mlt(self, graph: Graph) -> int | None:
        """The MLT in the table, or None for a graph that is too large for it."""
        if graph.order > self.max_vertices:
            return None
        if graph.order > _MOST_VERTICES_IN_MEMORY:
            return self.lookup(graph).mlt
        table = self.thresholds(graph.order)
        return int(table.mlt[table.places(canonical(graph).code)]) or None

    def thresholds(self, order: int) -> MltIndex:
        """The MLT of every graph of one order, loaded once."""
        if order not in self._thresholds:
            from ggmcat.store.mlt_index import MltIndex

            self._thresholds[order] = MltIndex(self.cursor(), order)
        return self._thresholds[order]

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
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue, (self.path,)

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


def mlt(graph: GraphLike, *, catalogue: Catalogue | PathLike | None = None) -> int:
    """The maximum likelihood threshold (MLT) of a graph.

    It is the fewest samples, with a known mean, at which the Gaussian model on the graph almost
    surely has a maximum likelihood estimate. Estimating the mean takes one more.

    Parameters
    ----------
    graph : A name, graph6, an edge list, a networkx graph, or an adjacency or precision matrix.
    catalogue : A `Catalogue`, or its path. By default, the one that the commands use.

    Raises `UndecidedThreshold`, which carries the bounds, for a large graph where they differ.
    """
    bounds = open_catalogue(catalogue).bounds(as_graph(graph))
    if bounds.mlt is None:
        raise UndecidedThreshold(bounds.lower, bounds.upper)
    return bounds.mlt


@lru_cache(1)
def _shared(path: Path, *_file_version: int) -> Catalogue:
    return Catalogue(path)
