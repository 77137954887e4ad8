"""Lists of numbers as they are typed on the command line."""

import re
from decimal import Decimal

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

MAX_VALUES = 10_000

_INTEGERS = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_DECIMAL = re.compile(
    r"[-+]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,3})?"
)


def parse_integers(text: str, what: str) -> list[int]:
    """Whole numbers and inclusive ranges, separated by commas.

    >>> parse_integers("3-5,9", "--p")
    [3, 4, 5, 9]
    """
    values: list[int] = []
    for item in text.split(","):
        match = _INTEGERS.fullmatch(item.strip())
        if not match:
            raise GgmcatError(f"Cannot read {what} {quoted(text)}; write it as 5, 3-9 or 3,5,9.")
        first, last = int(match[1]), int(match[2] or match[1])
        _check_range(first <= last, len(values) + last - first, item, what)
        values += range(first, last + 1)
    return values


def parse_decimals(text: str, what: str) -> list[float]:
    """Numbers and inclusive ranges first:last:step, separated by commas.

    Steps are taken in decimal, so each value is the float that typing it would give.

    >>> parse_decimals("0.1:0.3:0.1,2", "--alpha")
    [0.1, 0.2, 0.3, 2.0]
    """
    values: list[float] = []
    for item in text.split(","):
        parts = [part.strip() for part in item.split(":")]
        if len(parts) not in (1, 3) or not all(map(_DECIMAL.fullmatch, parts)):
            raise GgmcatError(
                f"Cannot read {what} {quoted(text)}; write it as 0.5, 0.1,0.5 or first:last:step."
            )
        first, last, step = map(Decimal, parts if len(parts) == 3 else [*parts, *parts, "1"])
        steps = int((last - first) / step) if step > 0 else 0
        _check_range(first <= last and step > 0, len(values) + steps, item, what)
        values += (float(first + k * step) for k in range(steps + 1))
    return values


def _check_range(rising: bool, last_index: int, item: str, what: str) -> None:
    if not rising:
        raise GgmcatError(f"The range {quoted(item)} of {what} must go up, from first to last.")
    if last_index >= MAX_VALUES:
        raise GgmcatError(f"{what} has more than {MAX_VALUES:,} values; ask for fewer.")
