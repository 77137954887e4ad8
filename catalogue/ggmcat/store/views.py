"""A user's views, which must outlast an upgrade of the tables that they read."""

from contextlib import suppress

import duckdb

from ggmcat.io.duck import Connection, identifier, literal

_DEPTH = 5  # the longest chain of views on views that is repaired


def view_definitions(connection: Connection, ours: str = "") -> list[str]:
    """SQL that makes each working view but `ours` again, with its comment.

    Before 1.5, DuckDB refuses a `SELECT *` view once a table in it has gained columns.
    """
    statements = []
    for schema, name, definition, comment in connection.execute(
        "SELECT schema_name, view_name, sql, comment FROM duckdb_views WHERE database_name = "
        f"current_database() AND (schema_name, view_name) != ('main', {literal(ours)})"
    ).fetchall():
        view = f"{identifier(schema)}.{identifier(name)}"
        with suppress(duckdb.Error):  # one that needs another file stays as it is
            connection.execute(f"FROM {view} LIMIT 0")
            statements.append(definition.replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1))
            if comment is not None:
                statements.append(f"COMMENT ON VIEW {view} IS {literal(comment)}")
    return statements * _DEPTH  # each pass repairs the views on those that the last one did
