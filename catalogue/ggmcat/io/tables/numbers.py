"""How numbers and missing values are spelled in the cells of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

Cell = Any
"""Text, or a number, a truth value or a date from a file that stores types."""

MISSING = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null", "\\N")
)
TRUTHS = {"true": 1.0, "false": 0.0}

_OTHER_MARK = {".": ",", ",": "."}
_GROUPING, _CURRENCY = "'’ \xa0\u202f", "$€£¥₹"
_SIGN = rf"[-+−]?(?:[{_CURRENCY}] ?)?|[{_CURRENCY}] ?-"
_ENDING = rf"[eE][-+]?[0-9]+|[ \xa0\u202f]?[%{_CURRENCY}]"


def _spelling(mark: str) -> re.Pattern[str]:
    """The pattern of a number with this decimal mark."""
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_GROUPING}][0-9]{{3}})+"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""  # India's 12,34,567
    digits = rf"(?:[0-9]+|{thousands}{lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return re.compile(rf"(?:{_SIGN})(?:{digits})(?:{_ENDING})?|[-+]?(?i:inf(?:inity)?)")


_SPELLING = {mark: _spelling(mark) for mark in _OTHER_MARK}
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", "−": "-", "%": "e-2"})
    | str.maketrans("", "", other + _GROUPING + _CURRENCY)
    for mark, other in _OTHER_MARK.items()
}
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")
_DIAGONAL = re.compile(r"[-–—−]{1,3}|[(\[]0?[.,]\d+[)\]]")
_TO_SHAPE = str.maketrans("23456789", "1" * 8) | _FROM_FULL_WIDTH


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number: a typed one, or text with either decimal mark."""
    if not isinstance(cell, str):
        return not isinstance(cell, bool) and isinstance(cell, float | Real | Decimal)
    cell = cell if cell.isascii() else cell.translate(_FROM_FULL_WIDTH)
    return bool(_SPELLING["."].fullmatch(cell) or _SPELLING[","].fullmatch(cell))


def is_word(cell: Cell) -> bool:
    """Whether the cell is neither a number, a truth value nor a missing value."""
    return not (is_number(cell) or (text := str(cell)) in MISSING or text.lower() in TRUTHS)


def to_number(cell: Cell, decimal: str | None = None) -> float | None:
    """The cell's value, or None if it is no number. By default a comma is a decimal mark.

    >>> to_number("−1.234,5", ","), to_number("12.5%", "."), to_number("1,5", ".")
    (-1234.5, 0.125, None)
    """
    if not isinstance(cell, str):
        return float(cell) if is_number(cell) else TRUTHS.get(str(cell).lower())
    cell = cell if cell.isascii() else cell.translate(_FROM_FULL_WIDTH)
    decimal = decimal or ("," if "," in cell else ".")
    if _SPELLING[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    return TRUTHS.get(cell.lower())


def unstarred(cell: Cell) -> Cell:
    """A cell of a journal's matrix without its stars. A dash or a reliability in brackets is blank.

    >>> unstarred("−.42**"), unstarred("—"), unstarred("(.85)")
    ('−.42', '', '')
    """
    if not isinstance(cell, str) or cell[-1:].isdigit():
        return cell
    return "" if _DIAGONAL.fullmatch(cell) else cell.rstrip("*∗⁎†‡+ᵃᵇᶜ ")


def spelled(cell: object) -> str:
    """A cell as a name. A workbook stores every number as a float, even a year."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def decimal_mark(columns: Sequence[Sequence[str]], usual: str) -> str:
    """The decimal mark that the columns' cells show, or the `usual` one if they show none.

    A cell such as 1,234 shows nothing, since it is a number with either mark. It is an error if
    too little else shows how to read it.
    """
    # With 1 for most digits, few distinct cells are left to match.
    shapes = Counter("\0".join(map("\0".join, columns)).translate(_TO_SHAPE).split("\0"))
    fitting = {mark: set(filter(_SPELLING[mark].fullmatch, shapes)) for mark in ".,"}
    shown = {m: sum(shapes[s] for s in fitting[m] - fitting[_OTHER_MARK[m]]) for m in ".,"}
    mark = max(usual, _OTHER_MARK[usual], key=shown.__getitem__)
    doubtful = {shape for shape in fitting["."] & fitting[","] if {*shape} & {*".,"}}
    grouped = sum(shapes[shape] for shape in doubtful if mark not in shape)
    is_settled = not doubtful or shown[mark] > (0 if mark == usual else grouped)
    for column in () if is_settled else columns:
        marked = [cell for cell in column if cell.translate(_TO_SHAPE) in doubtful]
        # Beside 985, a cell such as 1.112 is likely to be the larger number.
        if marked and (grouped or any(len(cell) == 3 and cell.isdecimal() for cell in column)):
            raise GgmcatError(
                f"{quoted(marked[0])} may have a decimal mark or a thousands separator. Give the "
                f"decimal mark with {option('decimal')}."
            )
    return mark
