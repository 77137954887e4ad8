"""The catalogue's ML degrees, and those that a look-up counts because they are not stored."""

from collections.abc import Mapping

from ggmcat.degrees.product import Stored, ml_degree_cell
from ggmcat.graphs.graph import Graph
from ggmcat.io.duck import Connection, literal, plain_errors


def stored_degrees(connection: Connection, database: str = "catalogue") -> Stored:
    with plain_errors():
        sql = f"SELECT graph6, ml_degree FROM {database}.ggmcat_ml_degrees"
        return dict(connection.execute(sql).fetchall())


def with_counted_degrees(
    connection: Connection, rows: str, graphs: Mapping[str, Graph], count_up_to: int
) -> str:
    """The query `rows`, with the missing ML degrees of these graphs, which are given by key."""
    unknown = connection.execute(f"SELECT key FROM ({rows}) WHERE ml_degree IS NULL").fetchall()
    stored = stored_degrees(connection)
    degrees = {
        key: ml_degree_cell(graphs[key], stored, count_up_to) for (key,) in unknown if key in graphs
    }
    values = ", ".join(f"({literal(key)}, {degree})" for key, degree in degrees.items() if degree)
    if not values:
        return rows
    return f"""SELECT * EXCLUDE (counted) REPLACE (coalesce(ml_degree, counted) AS ml_degree)
        FROM ({rows}) LEFT JOIN (VALUES {values}) AS fresh(key, counted) USING (key)"""
