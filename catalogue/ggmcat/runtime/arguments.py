"""Checks on the numbers that callers pass."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted


def whole_number(value: Any, what: str, least: int = 0, most: int = 2**63 - 1) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        span = f"of at least {least}" if most == 2**63 - 1 else f"from {least} to {most:,}"
        raise GgmcatError(f"{what} must be a whole number {span}, not {value!r}.")
    return int(value)


def positive_number(value: Any, what: str, below: float = math.inf) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < below):
        span = "above 0" if below == math.inf else f"strictly between 0 and {below:g}"
        raise GgmcatError(f"{what} must be a finite number {span}, not {value!r}.")
    return float(value)


def at_most_one(**alternatives: object) -> None:
    """Refuse options that exclude each other, if more than one is given."""
    given = [option(name) for name, value in alternatives.items() if value is not None]
    if len(given) > 1:
        raise GgmcatError(f"Give only one of {' and '.join(given)}.")


def require_choice(keyword: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        wanted = " or ".join(choices)
        raise GgmcatError(f"{option(keyword)} must be {wanted}, not {quoted(str(value))}.")
