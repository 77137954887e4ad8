"""Lists of numbers as they are typed on the command line."""

import re
from decimal import Decimal

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

MAX_VALUES = 10_000

_NUMBER = r"([-+]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,3})?)"
# Each has a group for the first value, the last and the step.
_DECIMALS = rf"{_NUMBER}(?:\s*:\s*{_NUMBER}\s*:\s*{_NUMBER})?"
_INTEGERS = r"([0-9]{1,18})(?:-([0-9]{1,18}))?()"


def parse_integers(text: str, what: str) -> list[int]:
    """Whole numbers and inclusive ranges, separated by commas.

    >>> parse_integers("3-5,9", "--p")
    [3, 4, 5, 9]
    """
    return list(map(int, _expanded(text, what, _INTEGERS, "5, 3-9 or 3,5,9")))


def parse_decimals(text: str, what: str) -> list[float]:
    """Numbers and inclusive ranges first:last:step, separated by commas.

    Steps are taken in decimal, so each value is the float that typing it would give.

    >>> parse_decimals("0.1:0.3:0.1,2", "--alpha")
    [0.1, 0.2, 0.3, 2.0]
    """
    return list(map(float, _expanded(text, what, _DECIMALS, "0.5, 0.1,0.5 or first:last:step")))


def _expanded(text: str, what: str, pattern: str, examples: str) -> list[Decimal]:
    values: list[Decimal] = []
    for item in text.split(","):
        if not (match := re.fullmatch(pattern, item.strip())):
            raise GgmcatError(f"Cannot read {what} {quoted(text)}; write it as {examples}.")
        first, last, step = map(Decimal, (match[1], match[2] or match[1], match[3] or "1"))
        if first > last or step <= 0:
            raise GgmcatError(f"The range {quoted(item)} of {what} must go up, from first to last.")
        if len(values) + (steps := int((last - first) / step)) >= MAX_VALUES:
            raise GgmcatError(f"{what} has more than {MAX_VALUES:,} values; ask for fewer.")
        values += (first + k * step for k in range(steps + 1))
    return values
