"""The tables of a file of runs, in each format. A new file is made in format 1 and upgraded."""

from collections.abc import Sequence
from contextlib import suppress

import duckdb

from ggmcat.io.duck import Connection
from ggmcat.io.files import PathLike
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.runs.counts import WHOLE_SHARE
from ggmcat.store.views import view_definitions

FORMAT_VERSION = 2

_FORMAT_1 = """
CREATE TABLE run_format AS SELECT 1 AS format_version;
CREATE TABLE run_settings (
    run_id INTEGER PRIMARY KEY, trials BIGINT, p INTEGER[], n INTEGER[], alpha DOUBLE[],
    scale VARCHAR, center BOOLEAN, covariance DOUBLE[][], solver VARCHAR, seed BIGINT,
    classes BOOLEAN, versions VARCHAR
);
CREATE TABLE run_pieces (
    run_id INTEGER, p INTEGER, n INTEGER, first_trial BIGINT, alpha DOUBLE,
    trials BIGINT, successes BIGINT, failures BIGINT, undecided BIGINT,
    edge_total BIGINT, exact BIGINT, mlt_total BIGINT
);
CREATE TABLE run_selections (
    run_id INTEGER, p INTEGER, n INTEGER, alpha DOUBLE, graph6 VARCHAR, selected BIGINT
);
"""

# The columns that format 2 adds: the table, the type, and the value that older runs have.
# Each value is a literal, since DuckDB cannot commit two new columns that it has to compute.
_ADDED = {
    "standardize": ("run_settings", "BOOLEAN", "'false'"),
    "existence": ("run_settings", "BOOLEAN", "'false'"),
    "selector": ("run_settings", "VARCHAR", "NULL"),
    "graph": ("run_settings", "VARCHAR", "NULL"),
    "truth": ("run_settings", "VARCHAR", "NULL"),
    "strength": ("run_settings", "DOUBLE", "NULL"),
    "mle_exists": ("run_pieces", "BIGINT", "NULL"),
    "mle_undecided": ("run_pieces", "BIGINT", "NULL"),
    "true_edge_total": ("run_pieces", "BIGINT", "NULL"),
    "false_share_total": ("run_pieces", "BIGINT", "NULL"),
    "recovered": ("run_pieces", "BIGINT", "NULL"),
}

# graph6 has six bits in each character, after a header of one character or of four.
_TRUE_EDGES = """list_sum([
    bit_count(ascii(c) - 63) FOR c IN string_split(truth[if(p[1] < 63, 2, 5):], '')
])"""

_CELLS = f"""
CREATE OR REPLACE VIEW run_cells AS
SELECT run_id, p, n, alpha,
    sum(trials)::BIGINT AS trials, sum(successes)::BIGINT AS successes,
    sum(failures)::BIGINT AS failures, sum(undecided)::BIGINT AS undecided,
    sum(successes) / nullif(sum(trials - failures - undecided), 0) AS q,
    sum(edge_total) / nullif(sum(trials - failures), 0) AS mean_edges,
    sum(mlt_total) / nullif(sum(run_pieces.exact), 0) AS mean_mlt,
    sum(run_pieces.exact)::BIGINT AS mlt_known,
    sum(mle_exists)::BIGINT AS mle_exists, sum(mle_undecided)::BIGINT AS mle_undecided,
    sum(mle_exists) / nullif(sum(trials - failures - mle_undecided), 0) AS q_exists,
    sum(true_edge_total) / nullif(sum((trials - failures) * true_edges), 0) AS recall,
    sum(false_share_total) / nullif(sum(trials - failures) * {WHOLE_SHARE}, 0)
        AS false_discovery_rate,
    sum(recovered) / nullif(sum(trials - failures), 0) AS exact
FROM run_pieces
JOIN (SELECT run_id, {_TRUE_EDGES} AS true_edges FROM run_settings) USING (run_id)
GROUP BY run_id, p, n, alpha;
"""


def checked_format(connection: Connection, path: PathLike, write: bool) -> int:
    """The format of the file in use. For a writer, it is first created or upgraded."""
    tables = {record[2] for record in connection.execute("SHOW ALL TABLES").fetchall()}
    if write and not tables:
        _upgrade(connection, _FORMAT_1)
    elif "run_format" not in tables:
        raise GgmcatError(f"{path} is not a file of simulation runs; choose another name.")
    found = connection.execute("SELECT format_version FROM run_format").fetchall()
    if found not in ([(1,)], [(FORMAT_VERSION,)]):
        raise GgmcatError(
            f"{path} is not in format 1 or {FORMAT_VERSION}, which this ggmcat reads; "
            "use the version that wrote it, or another file."
        )
    if write and found == [(1,)]:
        _require_free_names(connection, path)
        _upgrade(connection, last=view_definitions(connection, ours="run_cells"))
    return FORMAT_VERSION if write else found[0][0]


def column_in(format_version: int, name: str) -> str:
    """SQL for a column of the current format, in a file that may be older."""
    if format_version == 1 and name in _ADDED:
        _, kind, value = _ADDED[name]
        return f"{value}::{kind}"
    return name


def _upgrade(connection: Connection, first: str = "", last: Sequence[str] = ()) -> None:
    """One transaction that rewrites no row, so a kill leaves either format, whole."""
    connection.begin()
    connection.execute(first)
    for name, (table, kind, default) in _ADDED.items():
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {name} {kind} DEFAULT {default}")
    connection.execute(f"{_CELLS} UPDATE run_format SET format_version = {FORMAT_VERSION}")
    for statement in last:
        with suppress(duckdb.BinderException):  # a new column's name may make a view ambiguous
            connection.execute(statement)
    connection.commit()


def _require_free_names(connection: Connection, path: PathLike) -> None:
    for table, name in connection.execute(
        "SELECT table_name, lower(column_name) FROM duckdb_columns() "
        "WHERE database_name = current_database() AND schema_name = 'main'"
    ).fetchall():
        if name in _ADDED and _ADDED[name][0] == table:
            raise GgmcatError(
                f"To add to {path}, ggmcat needs the name of your column {table}.{name}. "
                "Rename that column, or store the run in another file."
            )
