"""The files that store numbers as numbers: workbooks, and SPSS's, Stata's and Parquet's frames."""

import glob
import json
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from ggmcat.io.files import malformed
from ggmcat.io.tables.numbers import Cell, is_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive, and Excel 97's container
_SAMPLED_ROWS = 200
# ReadStat crashes its process on some damaged files, so it gets one of its own.
_READSTAT = """import pickle, sys, pyreadstat
pickle.dump(getattr(pyreadstat, sys.argv[1])(sys.argv[2])[0], sys.stdout.buffer)"""


def is_workbook(path: Path) -> bool:
    """Its first bytes decide, since instruments save text as `.xls`, and people rename files."""
    if path.suffix.lower() not in _WORKBOOK_SUFFIXES or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _WORKBOOK_STARTS


def read_workbook(path: Path, sheet: str | int | None) -> tuple[list[list[Cell]], tuple[str, ...]]:
    """The rows of a sheet from cell A1 on, and a note if another sheet might have been meant.

    An empty cell is "", and an error is its text, such as "#DIV/0!".
    """
    with path.open("rb") as file, malformed("as a workbook"):
        names = _sheets_meant(book := CalamineWorkbook.from_filelike(file), sheet)
        chosen = book.get_sheet_by_name(names[0], load_merged_cells=False)
        rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    for row in filter(any, rows):  # one stray cell may lie below a million empty rows
        texts = (cell.value if isinstance(cell, CellError) else cell for cell in row)
        row[:] = [cell.strip() if isinstance(cell, str) else cell for cell in texts]
    note = f"Read the first of {len(names)} sheets, {quoted(names[0])}; see {option('sheet')}."
    return rows, (note,) * (len(names) > 1)


def _sheets_meant(book: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    """The sheet of this name or number, or by default the visible ones with a table of numbers."""

    def has_table(name: str) -> bool:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_SAMPLED_ROWS)
        return sum(sum(map(is_number, row[:50])) > 1 for row in rows) > 1

    names = book.sheet_names
    if sheet is None and names:
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return (shown[1:] and list(filter(has_table, shown))) or shown or names
    known = {str(number): name for number, name in enumerate(names, 1)} | {n: n for n in names}
    if str(sheet) not in known:
        raise GgmcatError(f"There is no sheet {sheet or 1!r}; it has {named(names) or 'none'}.")
    return [known[str(sheet)]]


def read_frame(path: Path) -> Any:
    """The data frame in a file or in a folder of Parquet parts, or None for any other format.

    Labelled answers keep their codes, and declared missing values are NaN.
    """
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq") or path.is_dir():
        return _read_parquet(path.resolve(strict=True))
    if suffix not in (".sav", ".zsav", ".dta"):
        return None
    reader = "read_dta" if suffix == ".dta" else "read_sav"
    command = [sys.executable, "-P", "-c", _READSTAT, reader, str(path.resolve(strict=True))]
    if (child := subprocess.run(command, capture_output=True)).returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GgmcatError(f"Cannot read it ({cause or 'it is damaged'}). Export it as CSV.")
    return pickle.loads(child.stdout)


@malformed("Parquet")
def _read_parquet(path: Path) -> Any:
    """The columns that pandas saved as its index are that again."""
    from ggmcat.io.duck import connect, literal, plain_errors

    parts = sorted(path.glob("**/[!._]*.parquet")) if path.is_dir() else [path]
    if not parts:
        raise GgmcatError("It is a folder without Parquet files.")
    patterns = [glob.escape(str(part)) for part in parts]
    is_partitioned = path not in (parts[0], parts[0].parent)
    with plain_errors(), connect() as connection:
        frame = connection.read_parquet(patterns, hive_partitioning=is_partitioned).df()
        first = literal(patterns[0])
        query = f"SELECT value FROM parquet_kv_metadata({first}) WHERE key = 'pandas'"
        metadata = connection.sql(query).fetchone()
        saved = set(connection.sql(f"SELECT name FROM parquet_schema({first})").df()["name"])
    # DuckDB ignores letter case, and so calls X "X_1" if there is also an x.
    frame.columns = [name if name in saved else name.removesuffix("_1") for name in frame.columns]
    index = json.loads(metadata[0])["index_columns"] if metadata else []
    stored = [name for name in index if isinstance(name, str)]  # a plain count is only described
    return frame.set_index(stored) if stored else frame
