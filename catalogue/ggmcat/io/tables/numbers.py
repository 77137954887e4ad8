"""How numbers and missing values are spelled in the cells of a table."""

import re
from collections import Counter
from collections.abc import Iterable

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

MISSING = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null", "\\N")
)
TRUTHS = {"true": 1.0, "false": 0.0}

_OTHER_MARK = {".": ",", ",": "."}
_GROUPING, _CURRENCY = "'’ \xa0\u202f", "$€£¥₹"
_SPELLING = {
    mark: re.compile(
        rf"(?:[-+−]?(?:[{_CURRENCY}] ?)?|[{_CURRENCY}] ?-)"
        rf"(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+|[ \xa0\u202f]?[%{_CURRENCY}])?"
        r"|[-+]?(?i:inf(?:inity)?)"
    )
    for mark, other in _OTHER_MARK.items()
}
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", "−": "-", "%": "e-2"})
    | str.maketrans("", "", other + _GROUPING + _CURRENCY)
    for mark, other in _OTHER_MARK.items()
}
_TO_SHAPE = str.maketrans("23456789", "1" * 8)


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return bool(_SPELLING["."].fullmatch(cell) or _SPELLING[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number, a truth value nor a missing value."""
    return not (cell in MISSING or is_number(cell) or cell.lower() in TRUTHS)


def to_number(cell: str, decimal: str) -> float | None:
    """The cell's value, or None if it is no number with this decimal mark.

    >>> to_number("−1.234,5", ","), to_number("12.5%", "."), to_number("1,5", ".")
    (-1234.5, 0.125, None)
    """
    if _SPELLING[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    return TRUTHS.get(cell.lower())


def decimal_mark(cells: Iterable[str], usual: str, source: str) -> str:
    """The decimal mark that the cells show, or the `usual` one if they show none.

    A cell such as 1,234 shows nothing, since it is a number with either mark.
    """
    cells = list(cells)
    if _OTHER_MARK[usual] not in "".join(cells):
        return usual
    shapes = [cell.translate(_TO_SHAPE) for cell in cells]
    shown: Counter[str] = Counter()
    doubtful: dict[str, list[str]] = {".": [], ",": []}
    for shape, count in Counter(shapes).items():
        marks = [mark for mark, spelling in _SPELLING.items() if spelling.fullmatch(shape)]
        if len(marks) == 1:
            shown[marks[0]] += count
        for mark in marks if len(marks) == 2 else ():
            doubtful[mark] += [shape] * count * (mark in shape)
    mark = shown.most_common(1)[0][0] if shown else usual
    grouped = doubtful[_OTHER_MARK[mark]]
    if grouped and shown[mark] <= (0 if mark == usual else len(grouped)):
        raise GgmcatError(
            f"In {source}, {quoted(cells[shapes.index(grouped[0])])} may have a decimal mark or a "
            f"thousands separator. Give the decimal mark with {option('decimal')}."
        )
    return mark
