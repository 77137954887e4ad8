"""Putting a finished catalogue in place of the old one, with all that a user added to that."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from ggmcat.io.duck import Connection, connect, identifier, plain_errors
from ggmcat.io.files import move_into_place
from ggmcat.io.output import note
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.building.schema import create_tables, metadata
from ggmcat.store.identity import attach, attach_catalogue, log_of
from ggmcat.store.views import view_definitions

_KINDS = {
    "tables": "table_name",
    "views": "view_name",
    "functions": "function_name",
    "sequences": "sequence_name",
    "types": "type_name",
    "indexes": "index_name",
    "schemas": "schema_name",
}


def swap_in(new: Path, target: Path) -> None:
    """Rename `new` to `target`. Readers of the old file keep their answers."""
    log = log_of(target)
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
            merged = new.with_name("merged.duckdb")
            log_of(merged).unlink(missing_ok=True)  # left by a merge that was stopped
            _merge(new, target, merged)
            new = merged
            # Copying the file dropped this process's lock on it, so take that again.
            connection.execute("DETACH old")
            attach(connection, target, "old")
        if _stamp(target) != before:
            raise GgmcatError(f"{target} changed while it was being replaced; build again.")
        shutil.copymode(target, new)
        move_into_place(new, target)


def _stamp(path: Path) -> tuple[int, int, bool]:
    """What changes when another program writes to the file."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size, log_of(path).exists()


def _has_additions(connection: Connection) -> bool:
    """Whether the attached catalogue `old` has a table, column, view or the like of the user's."""
    for kind, name in _KINDS.items():
        built_in = " AND NOT internal" if kind in ("functions", "types", "schemas") else ""
        found = connection.execute(
            f"SELECT schema_name, {name} FROM duckdb_{kind}() WHERE database_name = 'old'{built_in}"
        )
        ours = {("main", table) for table in metadata.tables} if kind == "tables" else set()
        if set(found.fetchall()) - ours:
            return True
    return bool(_added_columns(connection))


def _merge(new: Path, old: Path, merged: Path) -> None:
    """Write a copy of the old file with our tables replaced, so that the rest stays whole."""
    shutil.copyfile(old, merged)
    with closing(connect()) as connection:
        attach(connection, new, "new")
        attach(connection, merged, "old", "READ_WRITE")
        connection.execute("USE old")
        _set_aside_added_columns(connection)
        indexes = connection.execute(
            f"""SELECT index_name, sql FROM duckdb_indexes() WHERE database_name = 'old'
                AND schema_name = 'main' AND table_name IN {tuple(metadata.tables)}"""
        ).fetchall()
        views = view_definitions(connection)
        for table in metadata.tables:
            connection.execute(f"DROP TABLE IF EXISTS {table}")
        connection.execute("CHECKPOINT old")
        create_tables(connection)
        for table in metadata.tables:
            connection.execute(f"INSERT INTO {table} FROM new.{table}")
        for statement in views:
            with suppress(duckdb.BinderException):  # a new column's name may make a view ambiguous
                connection.execute(statement)
        for name, statement in indexes:
            try:
                connection.execute(statement)
            except duckdb.Error:
                note(f"Your index {name} does not fit the new table, so it is left out.")
        connection.execute("CHECKPOINT old")


def _added_columns(connection: Connection) -> dict[str, list[str]]:
    """By table. Each of our columns has a comment, which tells it from a user's of that name."""
    added: dict[str, list[str]] = {}
    for table, column, comment in connection.execute(
        "SELECT table_name, column_name, comment FROM duckdb_columns() "
        "WHERE database_name = 'old' AND schema_name = 'main' ORDER BY column_index"
    ).fetchall():
        ours = metadata.tables.get(table)
        if ours is not None and (comment is None or column not in ours.columns):
            added.setdefault(table, []).append(column)
    return added


def _set_aside_added_columns(connection: Connection) -> None:
    """Copy them, with the table's key, into a table that later builds leave alone."""
    taken = {name.lower() for (name,) in connection.execute("SHOW TABLES").fetchall()}
    for table, columns in _added_columns(connection).items():
        name = f"{table}_added_columns"
        while name in taken:
            name += "_again"
        with_key = ", ".join(map(identifier, dict.fromkeys(["graph6", *columns])))
        kept = with_key if table == "graphs" else "*"
        connection.execute(f"CREATE TABLE {name} AS SELECT {kept} FROM {table}")
        note(f"The columns that you added to {table} are kept in the table {name}.")
