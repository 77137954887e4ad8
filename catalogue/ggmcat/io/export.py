"""Rows as CSV, JSON, Parquet or graph6, through DuckDB's writers."""

import os
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from ggmcat.io.duck import identifier, literal, plain_errors
from ggmcat.io.progress import progress_hidden
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet",
    "g6": "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''",
}
# A spreadsheet runs such text as a formula. Signed numbers are harmless, and so is a lone `@`,
# which is the graph6 of one vertex.
_FORMULA = r"^([=\t\r]|[-+@].*[^0-9.])"
_BLOCK = 2**18  # bytes
_JSON_END = b"\n]\n"
_STRING_OR_NAN = r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity'


def export(rows: Rows, path: Path, format: str) -> None:
    """Write to `path` directly; the caller makes that atomic."""
    with plain_errors(rows.connection):
        relation = rows.relation
        if format in ("g6", "graph6"):
            if "graph6" not in rows.columns:
                raise GgmcatError("A graph6 file needs a column named graph6; select one.")
            format, relation = "g6", relation.project("graph6").filter("graph6 IS NOT NULL")
        else:
            columns = enumerate(zip(rows.columns, relation.types, strict=True), 1)
            relation = relation.project(
                ", ".join(_written(f"#{k}", name, str(kind), format) for k, (name, kind) in columns)
            )
        options = _OPTIONS[format] + ", USE_TMP_FILE false"
        rows.connection.register("exported", relation)
        rows.connection.execute(f"COPY (FROM exported) TO {literal(path)} ({options})")


def print_exported(parts: Iterable[Rows], format: str) -> None:
    """Print some parts of one table as one CSV or JSON text. Rows go out as DuckDB finds them."""
    output, ending = sys.stdout.buffer, _JSON_END * (format == "json")
    sys.stdout.flush()
    for place, rows in enumerate(parts):
        reader, writer = os.pipe()
        joint = b",\n" * (format == "json") if place else None
        copying = ThreadPoolExecutor(1).submit(_copy_most, reader, output, joint)
        try:
            # Closing the pipe ends the copy. On a terminal, the rows are progress enough.
            with open(writer, "wb"), progress_hidden() if output.isatty() else nullcontext():
                export(rows, Path(f"/dev/fd/{writer}"), format)
        except GgmcatError:
            copying.result()  # if the output was closed or full, that is the real cause
            raise
        with progress_hidden():
            output.write(copying.result().removesuffix(ending))
    output.write(ending)


def _copy_most(reader: int, output: BinaryIO, joint: bytes | None) -> bytes:
    """Copy a pipe but return its last block, so that a short query that fails prints nothing.

    `joint` replaces the first line, which is the header or the opening bracket.
    """
    with open(reader, "rb") as pipe:
        held = joint if joint is not None and pipe.readline() else b""
        while block := pipe.read(_BLOCK):
            held += block
            with progress_hidden():  # a pager may keep this waiting
                output.write(held[:-_BLOCK])
            held = held[-_BLOCK:]
    return held


def as_given(cell: str) -> str:
    """A cell of our own CSV, without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and re.match(_FORMULA, cell[1:], re.DOTALL) else cell


def _written(column: str, name: str, kind: str, format: str) -> str:
    """One column's SQL: CSV gets an apostrophe before a formula, and JSON has no NaN."""
    if format == "csv":
        name = "'" + name if name.startswith(tuple("=+-@")) else name
        if kind == "VARCHAR":
            is_formula = f"{column} < 'A' AND regexp_matches({column}, '{_FORMULA}', 's')"
            column = f"CASE WHEN {is_formula} THEN '''' || {column} ELSE {column} END"
    elif format == "json" and kind in ("DOUBLE", "FLOAT"):
        column = f"CASE WHEN isfinite({column}) THEN {column} END"
    elif format == "json" and re.search(r"\b(DOUBLE|FLOAT|JSON)\b", kind):
        # A NaN inside a list must become null, but not the letters NaN inside a string. So put
        # a mark after each string and in place of each NaN, then remove the marks after quotes.
        marked = f"regexp_replace(to_json({column}), '{_STRING_OR_NAN}', '\\1' || chr(1), 'g')"
        column = f"""replace(replace({marked}, '"' || chr(1), '"'), chr(1), 'null')::JSON"""
    return f"{column} AS {identifier(name)}"
