"""What a user may say about a file, in place of each guess that reading it would make."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from ggmcat.runtime.arguments import require_choice, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.ranges import parse_integers
from ggmcat.runtime.wording import option

Options = Mapping[str, Any]
"""What `checked` returns."""

_SPELLED_OUT = {"tab": "\t", r"\t": "\t", "space": " ", r"\s+": " ", "comma": ",", "semicolon": ";"}


class FileOptions(TypedDict, total=False):
    """The keywords for reading any table or matrix. Rows count from 1, as in a spreadsheet."""

    sep: str | None
    """The character between cells, or "tab" or "space"."""
    decimal: str | None
    """The decimal mark, "." or ","."""
    encoding: str | None
    """The encoding of a text file, such as "cp1251"."""
    sheet: str | int | None
    """The name of a workbook's sheet, or its number from 1."""
    header_row: int | None
    """The row that holds the columns' names, or 0 if there is none."""
    skip_rows: Sequence[int] | int | str | None
    """Rows to leave out, as a list or as "4,31" or "2-3"."""
    na: Sequence[str | float] | Mapping[str, Any] | str | float | None
    """Further texts or numbers that stand for a missing cell, such as "*" or -99. "Q*=9" is for
    the columns that match Q* alone."""
    exclude: Sequence[str] | str | None
    """Columns to leave out, as a list or as "a,b". A pattern such as "Q*" names several."""


def checked(options: Options) -> dict[str, Any]:
    """The options that were given, each in one form: a list, if it may hold several."""
    given = {keyword: value for keyword, value in options.items() if value is not None}
    require_choice("decimal", given.get("decimal", "."), (".", ","))
    whole_number(given.get("header_row", 0), option("header_row"))
    forms: dict[str, Any] = {"sep": _separator, "skip_rows": _row_numbers}
    forms |= dict.fromkeys(["na", "where"], _conditions)
    forms |= dict.fromkeys(["exclude", "columns", "adjust", "within"], names_in)
    return given | {
        keyword: forms[keyword](given[keyword]) for keyword in given if keyword in forms
    }


def names_in(given: Iterable[object] | str) -> list[str]:
    """The names in a list, or in text such as `a,b,"c, d"`."""
    if not isinstance(given, str):
        return list(map(str, _several(given)))
    (names,) = csv.reader([" ".join(given.splitlines())], skipinitialspace=True)
    return [name.strip() for name in names]


def _conditions(given: Any) -> list[str]:
    """Texts such as "site=north" in a list. A dictionary gives one for each of its values."""
    if isinstance(given, Mapping):
        return [f"{name}={value}" for name, values in given.items() for value in _several(values)]
    return [str(text).strip() for text in _several(given)]


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _row_numbers(given: Any) -> list[int]:
    what = option("skip_rows")
    rows = parse_integers(given, what) if isinstance(given, str) else _several(given)
    return sorted({whole_number(row, what, 1) for row in rows})


def _separator(given: object) -> str:
    mark = _SPELLED_OUT.get(str(given).lower(), str(given))
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
        raise GgmcatError(f"{option('sep')} is one ASCII character, tab or space, not {mark!r}.")
    return mark
