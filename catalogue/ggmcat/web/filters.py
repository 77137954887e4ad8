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
from ggmcat.web.spellings import Spelled, read_spelling

_FILTER = re.compile(r"\s*(\w+)\s*(<=|>=|!=|=|<|>)(.*)", re.DOTALL)
_KINDS = dict.fromkeys(["INTEGER", "BIGINT", "DOUBLE"], "number")
_KINDS |= {"BOOLEAN": "truth", "INTEGER[]": "degrees", "": "search"}
_WANTED = {
    "truth": "yes or no",
    "degrees": "degrees such as 2,1,1",
    "number": "a number or another column of numbers",
}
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
        return self.kind in ("number", "truth")

    @property
    def kind(self) -> str:
        """What a filter compares it with, which decides the tests and values that are offered."""
        return _KINDS.get(self.type, "graph")  # the columns of text hold graphs


_CONTAINS = "Whether it contains this graph, {} among those vertices.".format
SEARCHES = {
    "subgraph": Field("subgraph", "", "Subgraphs", _CONTAINS("perhaps with more edges")),
    "induced_subgraph": Field("induced_subgraph", "", "Subgraphs", _CONTAINS("with no other edge")),
}

Condition = tuple[str, tuple[Any, ...]]
"""SQL for a WHERE clause, and the values of its parameters."""


class Filter(NamedTuple):
    """A line of the form. It has a `condition` if it could be read, and else a `problem`."""

    text: str
    name: str = ""
    test: str = "="
    value: str = ""
    condition: Condition | None = None
    given: Spelled | None = None
    """The graph that the value stands for, if any."""
    problem: str = ""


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


def remembered(catalogue: Catalogue, sql: str, values: tuple[Any, ...] = ()) -> Sequence[Any]:
    """The rows of a query, which runs only if it has not lately run on this catalogue."""
    return _rows(ref(catalogue), sql, values)  # the cache must not keep a file open


@lru_cache(128)
def _rows(catalogue: Any, sql: str, values: tuple[Any, ...]) -> Sequence[Any]:
    return catalogue().query(sql, list(values) or None).records


def field_named(name: str, fields: dict[str, Field]) -> Field:
    if name not in fields:
        raise GgmcatError(f"There is no column {quoted(name)}.")
    return fields[name]


def filter_of(text: str, fields: dict[str, Field]) -> Filter:
    if not (parts := _FILTER.fullmatch(text)):
        problem = f"{quoted(text)} is not a filter. One looks like mlt>=4."
        return Filter(text, value=text, problem=problem)
    line = Filter(text, parts[1].lower(), parts[2], parts[3].strip())
    try:
        field = field_named(line.name, fields | SEARCHES)
        if field.kind == "search" or (field.kind == "graph" and line.value.lower() != "null"):
            line = line._replace(given=(given := read_spelling(line.value)))
            beyond_doubt(given.reading)
        return line._replace(condition=_condition(line, field, fields))
    except GgmcatError as error:
        return line._replace(problem=str(error))


def _condition(line: Filter, field: Field, fields: dict[str, Field]) -> Condition:
    name, test, word = line.name, line.test, line.value.lower()
    if test not in ("=", "!=") and (word == "null" or not field.is_numeric):
        raise GgmcatError(f"{'null' if word == 'null' else name} can be compared only with = or ≠.")
    negation = "NOT " * (test == "!=")
    if line.given and field.kind == "search":
        return f"{negation}has_{name}(graph6, ?)", (line.given.graph.graph6,)
    if line.given:
        column = "graph6" if name == "name" else name  # the catalogue stores only one of its names
        return f"{column} {test} canonical(?)", (line.given.graph.graph6,)
    if word == "null":
        return f"{name} IS {negation}NULL", ()
    if word in fields and field.is_numeric and field.kind == fields[word].kind:
        return f"{name} {test} {word}", ()
    if field.kind == "truth" and word in _TRUTHS:
        return f"{name} {test} ?", (_TRUTHS[word],)
    if field.kind == "number" and _NUMBER.fullmatch(word):
        return f"{name} {test} ?", (float(word) if "." in word else int(word),)
    if field.kind == "degrees" and _DEGREES.fullmatch(word):
        degrees = sorted(map(int, re.findall(r"[0-9]+", word)), reverse=True)
        return f"{name} {test} ?", (tuple(degrees),)
    raise GgmcatError(f"{name} takes {_WANTED[field.kind]}, and not {quoted(line.value)}.")
