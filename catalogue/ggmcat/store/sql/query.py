"""Running a user's query, and helping with its mistakes."""

import os
import re
from collections.abc import Mapping, Sequence
from glob import glob
from typing import Any

from duckdb import BinderException, CatalogException, StatementType

from ggmcat.io.duck import Connection, import_before_duckdb, plain_errors
from ggmcat.io.rows import Rows, SqlRows
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.store.sql.guard import checked_statements, not_a_select

Parameters = Sequence[Any] | Mapping[str, Any] | None


def run_query(connection: Connection, sql: str, parameters: Parameters, owner: object) -> Rows:
    """The rows of a SELECT, which temporary views or macros may precede, or its plan.

    The rows keep `owner` alive, since they are computed later, with the functions that it holds.
    """
    if (parameters := _without_numpy(parameters)) is not None:
        import_before_duckdb("pandas")  # it needs that to read any parameter
    with plain_errors(connection):
        # DuckDB turns a PIVOT into a CREATE and a SELECT.
        *before, last = checked_statements(connection, sql) or [StatementType.CREATE]
        if last == StatementType.CREATE or set(before) - {StatementType.CREATE}:
            raise not_a_select()
        try:
            if last == StatementType.EXPLAIN:
                plans = connection.execute(sql, parameters).fetchall()
                return Rows(["explain_key", "explain_value"], plans)
            return SqlRows(connection, connection.sql(sql, params=parameters), owner)
        except (BinderException, CatalogException) as error:
            if advice := _advice(connection, str(error)):
                raise GgmcatError(advice) from None
            raise


def _without_numpy(value: Any) -> Any:
    """DuckDB takes none of numpy's integers, which is what a data frame's cells are."""
    if isinstance(value, Mapping):
        return {name: _without_numpy(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_numpy, value))
    is_numeric = hasattr(value, "dtype") and value.dtype.kind in "biuf"
    return value.tolist() if is_numeric else value


def _advice(connection: Connection, message: str) -> str | None:
    """Help with an unknown table or column. DuckDB's own guesses include its internal names.

    Only its message holds the name. If that is ever worded otherwise, the user sees it as it is.
    """
    from difflib import get_close_matches

    known = connection.execute("SELECT name, column_names FROM (SHOW ALL TABLES)").fetchall()
    if table := re.search(r"Table with name (.+?) does not exist", message):
        tables = ", ".join(name for name, _ in known)
        other = (
            f"`mine` needs {option('graphs')}"
            if table[1] == "mine"
            else f"stored runs need {option('attach')}"
        )
        return f"There is no table {table[1]}. There are {tables}; {other}."
    if column := re.search(r'(?:Referenced column|column named) "(.+?)"', message):
        names = {name for _, columns in known for name in columns}
        close = get_close_matches(column[1].lower(), names, 1)
        if close and column[1] not in names:
            return f'There is no column "{column[1]}". Did you mean "{close[0]}"?'
    return None


def files_named(sql: str) -> list[str]:
    """The existing files that the words and quoted texts in some SQL could stand for."""
    words = re.findall(r"'((?:[^']|'')*)'|\"([^\"]*)\"|([\w.]+)", sql)
    names = {"".join(word).replace("''", "'").replace("\0", "") for word in words}
    patterns = {os.path.expanduser(name) for name in names if "." in name}
    return [path for pattern in patterns for path in glob(pattern, recursive=True)]
