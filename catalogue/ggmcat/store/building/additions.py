"""What a user has added to a catalogue, and how it is carried into the new one."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from ggmcat.io.duck import Connection, connect, identifier, literal
from ggmcat.io.output import note
from ggmcat.store.building.fill import create_tables
from ggmcat.store.building.schema import metadata
from ggmcat.store.identity import attach

_KINDS = {
    "tables": "table_name",
    "views": "view_name",
    "functions": "function_name",
    "sequences": "sequence_name",
    "types": "type_name",
    "indexes": "index_name",
    "schemas": "schema_name",
}


def has_additions(connection: Connection) -> bool:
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


def merge(new: Path, old: Path, merged: Path) -> None:
    """Write a copy of the old file with our tables replaced, so that the rest stays whole."""
    shutil.copyfile(old, merged)
    with closing(connect()) as connection:
        attach(connection, new, "new")
        attach(connection, merged, "old", "READ_WRITE")
        connection.execute("USE old")
        _set_aside_added_columns(connection)
        indexes = _indexes_on_our_tables(connection)
        for table in metadata.tables:
            connection.execute(f"DROP TABLE IF EXISTS {table}")
        connection.execute("CHECKPOINT old")
        create_tables(connection)
        for table in metadata.tables:
            connection.execute(f"INSERT INTO {table} FROM new.{table}")
        for name, statement in indexes:
            try:
                connection.execute(statement)
            except duckdb.Error:
                note(f"Your index {name} does not fit the new table, so it is left out.")
        _refresh_views(connection)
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


def _indexes_on_our_tables(connection: Connection) -> list[tuple[str, str]]:
    """Each one's name, and the statement that makes it."""
    return connection.execute(
        f"""SELECT index_name, sql FROM duckdb_indexes()
            WHERE database_name = 'old' AND schema_name = 'main'
                AND table_name IN {tuple(metadata.tables)}"""
    ).fetchall()


def _refresh_views(connection: Connection) -> None:
    """Before version 1.5, DuckDB refuses a view whose `*` has gained columns since it was made."""
    for schema, name, statement, comment in connection.execute(
        """SELECT schema_name, view_name, sql, comment FROM duckdb_views()
           WHERE database_name = 'old' AND contains(sql, '*') ORDER BY view_oid"""
    ).fetchall():
        with suppress(duckdb.Error):  # such as a file that it reads being gone; it stays as it is
            connection.execute(statement.replace("CREATE", "CREATE OR REPLACE", 1))
            if comment:
                view = f"{identifier(schema)}.{identifier(name)}"
                connection.execute(f"COMMENT ON VIEW {view} IS {literal(comment)}")
