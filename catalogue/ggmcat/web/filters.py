"""Filters such as `mlt>=4`, as SQL. Only known names reach the SQL; each value is a parameter."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import ref

from ggmcat.graphs.forms.parse import beyond_doubt
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted
from ggmcat.store.catalogue import Catalogue
from ggmcat.web.spellings import read_spelling

_FILTER = re.compile(r"\s*(\w+)\s*(<=|>=|!=|=|<|>)(.*)", re.DOTALL)
_SEARCHES = {"subgraph": "has_subgraph", "induced_subgraph": "has_induced_subgraph"}
_NUMBER_TYPES = {"INTEGER", "BIGINT", "DOUBLE"}
_TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_NUMBER = re.compile(r"[-+]?[0-9]{0,18}\.?[0-9]{1,18}")
_DEGREES = re.compile(r"\[?([0-9]{1,2}[, ]+){0,50}[0-9]{1,2}\]?")


class Field(NamedTuple):
    """A column of the table `graphs`, as the catalogue describes it."""

    name: str
    type: str
    group: str
    meaning: str

    @property
    def is_numeric(self) -> bool:
        return self.type in _NUMBER_TYPES or self.type == "BOOLEAN"


class Condition(NamedTuple):
    sql: str
    values: tuple[Any, ...] = ()
    is_search: bool = False
    """Whether it seeks a subgraph, which is slow."""


def fields_of(catalogue: Catalogue) -> dict[str, Field]:
    """The catalogue's own columns, group by group. Those that a user added are left out."""
    described = remembered(
        catalogue,
        "SELECT column_name, data_type, split_part(comment, ': ', 1) AS heading, "
        "comment[length(heading) + 3:] FROM duckdb_columns() "
        "WHERE database_name = 'catalogue' AND schema_name = 'main' AND table_name = 'graphs' "
        "AND comment LIKE '%: %' AND regexp_full_match(column_name, '[a-z0-9_]+') "
        "ORDER BY min(column_index) OVER (PARTITION BY heading), column_index",
    )
    return {row[0]: Field(*row) for row in described}


def remembered(catalogue: Catalogue, sql: str, values: Sequence[Any] = ()) -> Sequence[Any]:
    """The rows of a query, which runs only if it has not lately run on this catalogue."""
    return _rows(ref(catalogue), sql, tuple(values))  # the cache must not keep a file open


@lru_cache(128)
def _rows(catalogue: Any, sql: str, values: tuple[Any, ...]) -> Sequence[Any]:
    return catalogue().query(sql, list(values) or None).records


def field_named(name: str, fields: dict[str, Field]) -> Field:
    if name not in fields:
        raise GgmcatError(f"There is no column {quoted(name)}.")
    return fields[name]


def condition_of(text: str, fields: dict[str, Field]) -> Condition:
    if not (parts := _FILTER.fullmatch(text)):
        raise GgmcatError(f"{quoted(text)} is not a filter. One looks like mlt>=4.")
    name, test, value = parts[1], parts[2], parts[3].strip()
    field = None if name in _SEARCHES else field_named(name, fields)
    is_null = value.lower() == "null"
    if test not in ("=", "!=") and (is_null or not field or not field.is_numeric):
        raise GgmcatError(f"{'null' if is_null else name} can be compared only with = or ≠.")
    negation = "NOT " * (test == "!=")
    if field is None:
        search = f"{negation}{_SEARCHES[name]}(graph6, ?)"
        return Condition(search, (_graph6_of(value),), is_search=True)
    if is_null:
        return Condition(f"{name} IS {negation}NULL")
    if name in ("graph6", "complement"):
        return Condition(f"{name} {test} canonical(?)", (_graph6_of(value),))
    if value in fields and {field.type, fields[value].type} <= _NUMBER_TYPES:
        return Condition(f"{name} {test} {value}")
    return Condition(f"{name} {test} ?", (_typed(value, field),))


def _graph6_of(text: str) -> str:
    given = read_spelling(text)
    beyond_doubt(given.reading)
    return given.graph.graph6


def _typed(value: str, field: Field) -> Any:
    typed: Any
    match field.type:
        case "VARCHAR":
            wanted, typed = "a short name", value if 0 < len(value) < 100 else None
        case "BOOLEAN":
            wanted, typed = "yes or no", _TRUTHS.get(value.lower())
        case "INTEGER[]":
            degrees = map(int, re.findall(r"[0-9]+", value))
            wanted = "degrees such as 2,1,1"
            typed = tuple(sorted(degrees, reverse=True)) if _DEGREES.fullmatch(value) else None
        case _:
            number = float if "." in value else int
            wanted, typed = "a number", number(value) if _NUMBER.fullmatch(value) else None
    if typed is None:
        raise GgmcatError(f"{field.name} takes {wanted}, and not {quoted(value)}.")
    return typed
