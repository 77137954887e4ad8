"""How numbers and missing values are spelled in the cells of a table."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null")

_OTHER_MARK = {".": ",", ",": "."}
_SPELLING = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}'’ \xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?",
        re.ASCII | re.IGNORECASE,
    )
    for mark, other in _OTHER_MARK.items()
}
_TO_PYTHON = {
    mark: str.maketrans(mark + "−", ".-", other + "'’ \xa0\u202f")
    for mark, other in _OTHER_MARK.items()
}


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(spelling.fullmatch(cell) for spelling in _SPELLING.values())


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number nor a missing value."""
    return cell not in MISSING and not is_number(cell)


def to_number(cell: str, decimal: str) -> float | None:
    """The cell's value: NaN if it is missing, None if it is no number with this decimal mark."""
    cell = cell.strip()
    if cell in MISSING:
        return math.nan
    if _SPELLING[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    return None


def decimal_mark(cells: Iterable[str], separator: str, source: str) -> str:
    """The decimal mark that the cells show, or else the one that goes with the separator."""
    votes: Counter[str] = Counter()
    ambiguous = []
    for cell in cells:
        marks = [mark for mark, spelling in _SPELLING.items() if spelling.fullmatch(cell)]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks and ("." in cell or "," in cell):
            ambiguous.append(cell)
    if votes:
        return votes.most_common(1)[0][0]
    usual = "," if separator == ";" else "."
    for cell in ambiguous:
        if usual not in cell:
            raise GgmcatError(
                f"In {source}, {quoted(cell)} may have a decimal mark or a thousands separator. "
                "Save the file without thousands separators, or as xlsx."
            )
    return usual
