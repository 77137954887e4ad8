"""The cells of one sheet of a workbook, each with its own type."""

from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from ggmcat.io.files import PathLike, source_name
from ggmcat.io.tables.numbers import is_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

_SAMPLED_ROWS = 200


def workbook_rows(
    path: PathLike, sheet: str | int | None = None
) -> tuple[list[list[Any]], tuple[str, ...]]:
    """The rows of a sheet from cell A1 on, and a note if another sheet might have been meant.

    By default it is the first visible sheet that holds a table of numbers. An empty cell is "",
    and an error is its text, such as "#DIV/0!".
    """
    try:
        with open(path, "rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = _likeliest(book) if sheet is None else [_named(book.sheet_names, sheet)]
            if not names:
                raise GgmcatError(f"There is no sheet in {source_name(path)}.")
            chosen = book.get_sheet_by_name(names[0], load_merged_cells=False)
            rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise GgmcatError(f"Cannot read {source_name(path)} as a workbook: {error}.") from None
    for row in filter(any, rows):  # one stray cell may lie below a million empty rows
        texts = (cell.value if isinstance(cell, CellError) else cell for cell in row)
        row[:] = [cell.strip() if isinstance(cell, str) else cell for cell in texts]
    note = f"Read the first of {len(names)} sheets, {quoted(names[0])}; see {option('sheet')}."
    return rows, (note,) * (len(names) > 1)


def _named(names: list[str], wanted: str | int) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)} | {n: n for n in names}
    if str(wanted) not in known:
        raise GgmcatError(f"There is no sheet {quoted(str(wanted))}. There are {named(names)}.")
    return known[str(wanted)]


def _likeliest(book: CalamineWorkbook) -> list[str]:
    """The visible sheets that hold a table of numbers, or all of them if none does."""

    def has_table(name: str) -> bool:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_SAMPLED_ROWS)
        return sum(sum(map(is_number, row[:50])) > 1 for row in rows) > 1

    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    return (shown[1:] and list(filter(has_table, shown))) or shown or book.sheet_names
