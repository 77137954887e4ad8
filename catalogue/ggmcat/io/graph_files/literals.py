"""Edges and matrices that are written with brackets, as JSON and Python print them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from ggmcat.runtime.errors import GgmcatError


def read_literal(text: str, is_json: bool) -> Any:
    """The value in JSON or in Python, which may have a tuple on each line; None for other text."""
    if not text.lstrip().startswith(("(", "[", "{")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        if is_json or re.match(r'\s*\{\s*"', text):
            raise GgmcatError(f"It is not valid JSON: {fault}.") from None
    as_one_list = (
        "[" + ",".join(line.strip(" ,") for line in text.split("\n") if line.strip()) + "]"
    )
    for source in text.strip(), as_one_list:
        with (
            suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError),
            warnings.catch_warnings(action="ignore"),  # Python warns of slips such as 1if
        ):
            return ast.literal_eval(source)
    return None


def rows_in(literal: Any) -> list[list[Any]]:
    """The rows in a list of records, of edges or of a matrix's rows."""
    items = list(literal) if isinstance(literal, list | tuple | set) else [literal]
    if items and all(isinstance(item, dict) for item in items):
        items = [list(items[0]), *([item.get(key) for key in items[0]] for item in items)]
    if not all(isinstance(item, list | tuple) for item in items):
        raise GgmcatError("It is a list, but not one of edges or of a matrix's rows.")
    return [list(map(_cell, item)) for item in items]


def _cell(value: Any) -> Any:
    """After an edge's ends, networkx prints a mapping of its attributes."""
    if isinstance(value, dict):
        return weight_cell(str(value.get("weight", "")))
    return value if isinstance(value, int | float) else "" if value is None else str(value)


def weight_cell(weight: str) -> str:
    """An edge's attribute `weight`, with a decimal point so that it is not taken for a vertex."""
    return f"{weight}.0" if weight.isdigit() else weight
