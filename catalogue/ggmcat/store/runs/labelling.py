"""Stored classes under another version of nauty, which may label graphs differently."""

from collections import defaultdict

from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical_graph6
from ggmcat.io.duck import Connection, plain_errors, text_list


def renamed_classes(connection: Connection, selections: str) -> str | None:
    """A subquery from each `stored` graph6 that is not canonical to the `current` one, if any."""
    by_order, renamed = defaultdict(list), dict[str, str]()
    for (name,) in connection.execute(f"SELECT DISTINCT graph6 FROM {selections}").fetchall():
        by_order[name[0]].append(name)
    for names in by_order.values():
        pairs = zip(names, canonical_graph6(*graph6.decode(names)), strict=True)
        renamed |= {stored: current for stored, current in pairs if stored != current}
    if not renamed:
        return None
    stored, current = text_list(list(renamed)), text_list(list(renamed.values()))
    return f"(SELECT unnest({stored}) AS stored, unnest({current}) AS current)"


def search_path_of(connection: Connection, alias: str) -> str:
    """Where queries find the tables of an attached file, which stays as it is.

    If its classes have another labelling, a view in memory stands in for `run_selections`.
    """
    with plain_errors():
        has_classes = connection.execute(
            f"FROM duckdb_columns() WHERE database_name = '{alias}' AND schema_name = 'main' AND "
            "(table_name, column_name) IN (('run_selections', 'graph6'), "
            "('run_format', 'format_version'))"
        ).fetchall()
        selections = f"{alias}.main.run_selections"
        if len(has_classes) < 2 or not (renamed := renamed_classes(connection, selections)):
            return f"{alias}.main"
        connection.execute(
            f"CREATE SCHEMA relabelled; CREATE TABLE memory.main.run_labels AS FROM {renamed};"
            "CREATE VIEW relabelled.run_selections AS "
            "SELECT s.* REPLACE (coalesce(labels.current, graph6) AS graph6) "
            f"FROM {selections} s LEFT JOIN memory.main.run_labels labels ON graph6 = labels.stored"
        )
    return f"memory.relabelled,{alias}.main"
