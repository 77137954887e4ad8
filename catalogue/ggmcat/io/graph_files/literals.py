"""Edges and matrices that are written with brackets, as JSON and Python print them."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ggmcat.runtime.errors import GgmcatError

_PLAIN_TUPLE = re.compile(r"""[(\[{]([^][(){}'":]*)[])}],?|""")


def read_literal(text: str, is_json: bool) -> Any:
    """The value in JSON or in Python, which may have a tuple on each line; None for other text."""
    if not text.lstrip().startswith(("(", "[", "{")):
        return None
    lines = [line.strip() for line in text.split("\n")]
    if all(tuples := [_PLAIN_TUPLE.fullmatch(line) for line in lines]):  # such as (a, b) or [0 1]
        rows = [found[1] or "" for found in tuples if found]
        return [row.split("," if "," in row else None) for row in rows]
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        if is_json or re.match(r'\s*\{\s*"', text):
            raise GgmcatError(f"It is not valid JSON: {fault}.") from None
    as_one_list = "[" + ",".join(line.rstrip(",") for line in lines if line) + "]"
    for source in text.strip(), as_one_list:
        with (
            suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError),
            warnings.catch_warnings(action="ignore"),  # Python warns of slips such as 1if
        ):
            return ast.literal_eval(source)
    return None


def rows_in(literal: Any) -> list[Sequence[Any]]:
    """The rows in a list of records, of edges or of a matrix's rows."""
    items = list(literal) if isinstance(literal, list | tuple | set) else [literal]
    if items and all(isinstance(item, dict) for item in items):
        return [list(items[0]), *([item.get(key) for key in items[0]] for item in items)]
    if isinstance(literal, tuple) and not isinstance(literal[0] if literal else (), list | tuple):
        items = [items]  # one edge
    if not all(isinstance(item, list | tuple) for item in items):
        raise GgmcatError("It is a list, but not one of edges or of a matrix's rows.")
    return [[cell for cell in item if not isinstance(cell, dict)] for item in items]
