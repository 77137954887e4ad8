"""Building the catalogue beside its file, and swapping it in.

The work goes on in a hidden folder, so the catalogue is always absent or whole, and a build that
was stopped goes on from its last commit.
"""

import operator
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from ggmcat.graphs.graph6 import pair_count
from ggmcat.io.duck import Connection, DamagedFile, connect, literal, plain_errors
from ggmcat.io.output import note
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.jit import source_digest
from ggmcat.runtime.version import __version__
from ggmcat.runtime.workers import Workers
from ggmcat.store.building import fill
from ggmcat.store.building.schema import create_tables, metadata, ml_degrees
from ggmcat.store.building.swap import swap_in
from ggmcat.store.identity import FORMAT_VERSION, STORAGE, Info, attach, attach_catalogue, labelling
from ggmcat.thresholds.ten_vertices import MAX_EXACT_VERTICES

# Numbers of vertices: for the graphs, the G-Wishart constants and the ML degrees.
_DEFAULT_VERTICES = 9
_DEFAULT_WISHART = 6
_MOST_WISHART = 9
_DEFAULT_DEGREES = 7
_MOST_DEGREES = 8

_WRITE_ERRORS = duckdb.IOException, duckdb.TransactionException, duckdb.FatalException
_LABELLED_GRAPHS = "SELECT sum(labelled_count) FROM old.graphs"

_Sizes = tuple[int | None, int | None, int | None]


def build(
    path: Path,
    max_vertices: int | None = None,
    wishart_vertices: int | None = None,
    ml_degree_vertices: int | None = None,
    *,
    force: bool = False,
    workers: Workers | None = None,
) -> bool:
    """Bring the catalogue at `path` up to date, and say whether that took any work.

    A size that is not given stays as it is.
    """
    path, sizes = path.resolve(), (max_vertices, wishart_vertices, ml_degree_vertices)
    if not _plan(path, sizes, force):  # a current catalogue may be in a folder that is read-only
        return False
    with _only_builder(path):
        if not (plan := _plan(path, sizes, force)):  # another builder was first
            return False
        wanted, reusable = plan
        with _work_folder(path, wanted) as folder, workers or Workers() as pool:
            with plain_errors():
                connection = _open_new(folder, wanted, reusable, path)
            with closing(connection), plain_errors(connection):
                fill.fill_ml_degrees(connection, wanted.ml_degree_vertices, pool)
                fill.fill_graphs(connection, wanted.max_vertices, pool)
                fill.fill_wishart(connection, wanted.wishart_vertices, pool)
                connection.execute("CHECKPOINT new")
            swap_in(folder / "new.duckdb", path)
    return True


def _plan(path: Path, sizes: _Sizes, force: bool) -> tuple[Info, Info | None] | None:
    """The catalogue to build, and the old one if its rows can be reused. None if it is current."""
    old, is_sound = _examine(path) if path.exists() else (None, False)
    wanted = _wanted(old, sizes, force)
    reusable = old if is_sound and not force else None
    is_current = reusable and reusable._replace(built_by=wanted.built_by) == wanted
    return None if is_current else (wanted, reusable)


@contextmanager
def _only_builder(path: Path) -> Iterator[None]:
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        note(f"Waiting for another process that is building {path}.")
        lock.acquire()
    except OSError as error:
        raise GgmcatError(
            f"Cannot build in {path.parent}: {error.strerror}. Choose another place with --db "
            "or GGMCAT_DB."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _examine(path: Path) -> tuple[Info, bool]:
    """What the file says it is, and whether all of our tables are current and whole."""
    with closing(connect()) as connection:
        info = attach_catalogue(connection, path, "old")
        try:
            with plain_errors():
                for table in metadata.tables.values():
                    columns = ", ".join(table.columns.keys())
                    connection.execute(f"SELECT max(hash({columns})) FROM old.{table.name}")
                (total,) = connection.execute(_LABELLED_GRAPHS).fetchall()[0]
        except GgmcatError:
            return info, False
        labelled = sum(2 ** pair_count(order) for order in range(1, info.max_vertices + 1))
        return info, total == labelled and not info.why_outdated()


def _wanted(old: Info | None, sizes: _Sizes, force: bool) -> Info:
    had = (old.max_vertices, old.wishart_vertices, old.ml_degree_vertices) if old else (0, 0, 0)
    vertices = _size("max", sizes[0], had[0] or _DEFAULT_VERTICES, MAX_EXACT_VERTICES)
    wishart = _size("wishart", sizes[1], had[1] or _DEFAULT_WISHART, min(vertices, _MOST_WISHART))
    degrees = _size("ml-degree", sizes[2], had[2] or _DEFAULT_DEGREES, min(vertices, _MOST_DEGREES))
    if not force and any(map(operator.lt, (vertices, wishart, degrees), had)):
        raise GgmcatError(
            f"The catalogue already goes up to {had[0]} vertices, {had[1]} for G-Wishart constants "
            f"and {had[2]} for ML degrees. Add --force to swap it for a smaller one."
        )
    return Info(FORMAT_VERSION, labelling(), vertices, wishart, __version__, degrees)


def _size(flag: str, given: int | None, otherwise: int, most: int) -> int:
    size = min(otherwise, most) if given is None else given
    if not 4 <= size <= most:
        raise GgmcatError(f"--{flag}-vertices must be 4 to {most} here, not {size}.")
    return size


@contextmanager
def _work_folder(path: Path, wanted: Info) -> Iterator[Path]:
    """The folder to work in. Work left by other settings or other code is thrown away."""
    root = path.with_name(f".{path.name}.build")
    folder = root / "-".join([*map(str, wanted), source_digest(__name__)])
    if not folder.exists():
        shutil.rmtree(root, ignore_errors=True)
        folder.mkdir(parents=True)
    try:
        yield folder
    except (GgmcatError, OSError) as error:
        # Keep the work, unless it is damaged or could not be written, as on a full disk.
        from_disk = getattr(error, "errno", None) or isinstance(error.__context__, _WRITE_ERRORS)
        if from_disk or isinstance(error, DamagedFile):
            shutil.rmtree(root, ignore_errors=True)
            raise GgmcatError(f"Could not write {path}, which is as it was: {error}") from None
        raise
    shutil.rmtree(root)


def _open_new(folder: Path, wanted: Info, reusable: Info | None, old_path: Path) -> Connection:
    """Open the file being built. A fresh one starts with the rows that the old one can give."""
    path, begun = folder / "new.duckdb", folder / "begun"
    if not (begun.exists() and path.exists()):
        for stale in folder.iterdir():
            stale.unlink()
    connection = connect()
    attach(connection, path, "new", STORAGE)
    # The workers keep the cores busy, and DuckDB's threads would spin while they wait for one.
    connection.execute("USE new; SET threads = 1")
    if begun.exists():
        note("Resuming a build that was stopped.")
        return connection
    create_tables(connection)
    connection.execute(f"INSERT INTO ggmcat_info VALUES ({', '.join(map(literal, wanted[:-1]))})")
    if reusable:
        tables = [ml_degrees]
        if reusable.ml_degree_vertices == wanted.ml_degree_vertices:
            tables += fill.GRAPH_TABLES
        if reusable.wishart_vertices == wanted.wishart_vertices:
            tables += fill.WISHART_TABLES
        attach(connection, old_path, "old")
        for table in tables:
            columns = ", ".join(table.columns.keys())
            connection.execute(f"INSERT INTO {table.name} SELECT {columns} FROM old.{table.name}")
        connection.execute("DETACH old")
    begun.touch()
    return connection
