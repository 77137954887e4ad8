"""Putting a finished catalogue in place of the old one, with all that a user added to that."""

import shutil
from contextlib import closing
from pathlib import Path

from ggmcat.io.duck import Connection, connect, plain_errors
from ggmcat.io.files import move_into_place
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.building.fill import create_tables
from ggmcat.store.building.schema import metadata
from ggmcat.store.identity import attach, attach_catalogue

_KINDS = ["tables", "views", "functions", "sequences", "types", "indexes"]


def swap_in(new: Path, target: Path) -> None:
    """Rename `new` to `target`. Readers of the old file keep their answers."""
    log = _log_of(target)
    if not target.exists():
        log.unlink(missing_ok=True)  # DuckDB would replay it on the new file
        move_into_place(new, target)
        return
    with plain_errors(), closing(connect()) as connection:
        if log.exists():  # a writer's last changes, which belong in the old file
            attach(connection, target, "old", "READ_WRITE")
            connection.execute("CHECKPOINT old; DETACH old")
        before = _stamp(target)
        attach_catalogue(connection, target, "old")
        if _has_additions(connection):
            new = _merged(new, target)
            # Copying the file dropped this process's lock on it, so take that again.
            connection.execute("DETACH old")
            attach(connection, target, "old")
        if _stamp(target) != before:
            raise GgmcatError(f"{target} changed while it was being replaced; build again.")
        shutil.copymode(target, new)
        move_into_place(new, target)


def _has_additions(connection: Connection) -> bool:
    """Whether the old catalogue has any table, view, macro or the like that is not ours."""
    for kind in _KINDS:
        name = "index_name" if kind == "indexes" else f"{kind[:-1]}_name"
        built_in = " AND NOT internal" if kind in ("functions", "types") else ""
        found = connection.execute(
            f"SELECT schema_name, {name} FROM duckdb_{kind}() WHERE database_name = 'old'{built_in}"
        )
        ours = {("main", table) for table in metadata.tables} if kind == "tables" else set()
        if set(found.fetchall()) - ours:
            return True
    return False


def _merged(new: Path, old: Path) -> Path:
    """A copy of the old file with our tables replaced, so that everything else stays whole."""
    merged = new.with_name("merged.duckdb")
    _log_of(merged).unlink(missing_ok=True)
    shutil.copyfile(old, merged)
    with closing(connect()) as connection:
        attach(connection, new, "new")
        attach(connection, merged, "merged", "READ_WRITE")
        connection.execute("USE merged")
        for table in metadata.tables:
            connection.execute(f"DROP TABLE IF EXISTS {table}")
        connection.execute("CHECKPOINT merged")
        create_tables(connection)
        for table in metadata.tables:
            connection.execute(f"INSERT INTO {table} FROM new.{table}")
        connection.execute("CHECKPOINT merged")
    return merged


def _log_of(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _stamp(path: Path) -> tuple[int, int, bool]:
    """What changes when another program writes to the file."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size, _log_of(path).exists()
