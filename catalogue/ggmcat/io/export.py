"""Rows as CSV, JSON, Parquet or graph6, through DuckDB's writers."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ggmcat.io.duck import identifier, literal, plain_errors
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet",
    "g6": "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''",
}
# A spreadsheet runs such text. `@` alone, the graph6 of K1, and signed numbers are harmless.
_FORMULA = r"^([=\t\r]|[-+@].*[^0-9.])"


def export(rows: Rows, path: Path, format: str) -> None:
    """Write to `path` directly; the caller makes that atomic."""
    with plain_errors():
        relation = rows.relation
        if format in ("g6", "graph6"):
            if "graph6" not in rows.columns:
                raise GgmcatError("A graph6 file needs a column named graph6; select one.")
            format, relation = "g6", relation.project("graph6").filter("graph6 IS NOT NULL")
        else:
            columns = enumerate(zip(rows.columns, relation.types, strict=True), 1)
            relation = relation.project(
                ", ".join(_written(f"#{k}", name, kind.id, format) for k, (name, kind) in columns)
            )
        options = _OPTIONS[format] + ", USE_TMP_FILE false"
        rows.connection.register("exported", relation)
        rows.connection.execute(f"COPY (FROM exported) TO {literal(path)} ({options})")


def print_exported(rows: Rows, format: str) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows")
        export(rows, path, format)
        sys.stdout.flush()
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


def _written(column: str, name: str, kind: str, format: str) -> str:
    """One column's SQL: CSV gets an apostrophe before a formula, and JSON has no NaN."""
    if format == "csv":
        name = "'" + name if name.startswith(tuple("=+-@")) else name
        if kind == "varchar":
            is_formula = f"{column} < 'A' AND regexp_matches({column}, '{_FORMULA}', 's')"
            column = f"CASE WHEN {is_formula} THEN '''' || {column} ELSE {column} END"
    elif format == "json" and kind in ("double", "float"):
        column = f"CASE WHEN isfinite({column}) THEN {column} END"
    return f"{column} AS {identifier(name)}"
