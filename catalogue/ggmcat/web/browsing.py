"""What an address of the Browse page asks for, and the queries that answer it."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import urlencode

from werkzeug.datastructures import MultiDict
from werkzeug.utils import cached_property  # Python 3.11's makes all threads wait for one

from ggmcat.io.duck import literal
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted
from ggmcat.store.catalogue import Catalogue
from ggmcat.web.filters import SEARCHES, Condition, field_named, fields_of, filter_of, remembered

PAGE_SIZE = 30
# An address from a user must not be able to keep the server busy for long.
_MOST_FILTERS = 30
_MOST_CHARACTERS = 10_000
_MOST_TESTS = 1_000_000  # of a graph for a subgraph, which take some microseconds each
_MOST_DOWNLOADED = 1_000_000
_FEW_ROWS = 1000  # a plain OFFSET skips this many in no time
_QUICK_PAGES = 1700  # a page further than this from both ends of the list shows a waiting sign
_TIE_BREAKERS = ("vertices", "edges", "rowid")  # rowid follows graph6, and sorts faster


class View(NamedTuple):
    """The state of the page, as its address holds it. `Listing` checks what it says."""

    where: tuple[str, ...] = ()
    sort: str = "vertices"
    order: str = "up"
    x: str = "edges"
    y: str = "mlt"
    page: str = "1"

    @classmethod
    def of(cls, arguments: MultiDict[str, str]) -> View:
        given = {name: arguments[name].lower() for name in cls._fields[1:] if name in arguments}
        where = tuple(arguments.getlist("where"))
        if len(where) > _MOST_FILTERS or sum(map(len, where)) > _MOST_CHARACTERS:
            raise GgmcatError(
                f"The explorer takes up to {_MOST_FILTERS} filters, of {_MOST_CHARACTERS:,} "
                "characters in all. Go back, and remove some."
            )
        return cls(where, **given)

    def pairs(self, **changes: Any) -> list[tuple[str, str]]:
        """The address's parameters after some changes. It is of page 1 unless they set another."""
        state = self._asdict() | {"page": "1"} | changes
        filters = [("where", text) for text in dict.fromkeys(state.pop("where"))]
        defaults = self._field_defaults
        return filters + [(name, v) for name, v in state.items() if str(v) != defaults[name]]

    def address(self, path: str = "/", **changes: Any) -> str:
        return f"{path}?{urlencode(self.pairs(**changes), safe='=,!')}".removesuffix("?")


class Listing:
    """The graphs that pass the filters of a view."""

    def __init__(self, catalogue: Catalogue, view: View) -> None:
        self.catalogue, self.fields = catalogue, fields_of(catalogue)
        if not (view.page.isdecimal() and len(view.page) < 10 and int(view.page)):
            raise GgmcatError(f"There is no page {quoted(view.page)}.")
        if view.order not in ("up", "down"):
            raise GgmcatError(f"The order is up or down, and not {quoted(view.order)}.")
        for axis in view.x, view.y:
            if not field_named(axis, self.fields).is_numeric:
                raise GgmcatError(f"The chart needs numbers, and {axis} does not hold one.")
        field_named(view.sort, self.fields)
        lines = [filter_of(text, self.fields) for text in view.where]
        self.problems = [line.problem for line in lines if line.problem]
        """Why some filters could not be read. The list is made without them."""
        self.view = view._replace(where=tuple(line.text for line in lines if line.condition))
        self._conditions = [line.condition for line in lines if line.condition]
        self._on_columns = [f.condition for f in lines if f.condition and f.name not in SEARCHES]
        self.searches = len(self._conditions) - len(self._on_columns)
        self._columns = [*dict.fromkeys(["graph6", "name", "vertices", "edges", "mlt", view.sort])]

    @cached_property
    def count(self) -> int:
        return self.select("count(*)")[0][0]

    @property
    def pages(self) -> int:
        return max(1, ceil(self.count / PAGE_SIZE))

    @property
    def page(self) -> int:
        return min(int(self.view.page), self.pages)

    @property
    def slow_work(self) -> str | None:
        """What must be done for this page that can take seconds, if anything."""
        if self.searches:
            return "Searching for subgraphs"
        return "Sorting" if _QUICK_PAGES < self.page < self.pages - _QUICK_PAGES else None

    def graphs(self) -> list[dict[str, Any]]:
        """The graphs on this page.

        DuckDB has to sort every row that an OFFSET skips. So for a page far down the list we sort
        only row numbers, and start from whichever end of the list is nearer.
        """
        before, after = (self.page - 1) * PAGE_SIZE, max(self.count - self.page * PAGE_SIZE, 0)
        conditions, ending = self._quick_conditions, f"LIMIT {PAGE_SIZE} OFFSET {before}"
        if before > _FEW_ROWS:
            page = f"LIMIT {self.count - before - after} OFFSET {min(before, after)}"
            numbers, values = _query("rowid", conditions, f"{self._order(after < before)} {page}")
            conditions, ending = [(f"rowid IN ({numbers})", values)], ""
        query = _query(", ".join(self._columns), conditions, f"{self._order()} {ending}")
        records = remembered(self.catalogue, *query)
        return [dict(zip(self._columns, record, strict=True)) for record in records]

    @property
    def sql(self) -> str:
        """The query for the whole list, with its values written in, as `ggmcat query` takes it."""
        sql, values = _query(", ".join(self._columns), self._conditions, self._order())
        sql = sql.replace("rowid", "graph6")  # the same order, in a column that a reader knows
        return sql.replace("?", "{}").format(*map(_written, values))

    def select(self, columns: str, ending: str = "") -> Sequence[Any]:
        return remembered(self.catalogue, *_query(columns, self._quick_conditions, ending))

    def all_rows(self, only_graph6: bool) -> Rows:
        if self.problems:
            raise GgmcatError(self.problems[0])
        if self.count > _MOST_DOWNLOADED:
            raise GgmcatError(
                f"A download holds up to {_MOST_DOWNLOADED:,} graphs, and there are "
                f"{self.count:,}. Add a filter, or give the SQL to `ggmcat query --out`."
            )
        columns = "graph6" if only_graph6 else "*"
        sql, values = _query(columns, self._quick_conditions, self._order())
        return self.catalogue.query(sql, list(values) or None)

    def _order(self, is_reversed: bool = False) -> str:
        """Nulls come last in either direction, unless the whole list `is_reversed`."""
        first = self.view.sort + " DESC" * ((self.view.order == "down") != is_reversed)
        others = [name + " DESC" * is_reversed for name in _TIE_BREAKERS if name != self.view.sort]
        return "ORDER BY " + ", ".join([first + " NULLS FIRST" * is_reversed, *others])

    @cached_property
    def _quick_conditions(self) -> list[Condition]:
        """The conditions, with a slow search for subgraphs replaced by the rows that it found."""
        if not self.searches:
            return self._conditions
        ((candidates,),) = remembered(self.catalogue, *_query("count(*)", self._on_columns))
        if candidates > (most := _MOST_TESTS // self.searches):
            raise GgmcatError(
                f"This would search {candidates:,} graphs, and the limit is {most:,}. Add a filter "
                "on a column, such as vertices or edges, or use has_subgraph in `ggmcat query`."
            )
        ((last,),) = remembered(self.catalogue, "SELECT max(rowid) FROM graphs")
        search = _query(f"bitstring_agg(rowid, 0, {last})", self._conditions)
        ((bits,),) = remembered(self.catalogue, *search)
        return [*self._on_columns, ("get_bit(?::BIT, rowid::INTEGER) = 1", (bits,))]


def _query(columns: str, conditions: list[Condition], ending: str = "") -> Condition:
    where = "\n  AND ".join(sql for sql, _ in conditions)
    lines = [f"SELECT {columns}", "FROM graphs", where and f"WHERE {where}", ending]
    return "\n".join(filter(None, lines)), sum((values for _, values in conditions), ())


def _written(value: object) -> str:
    if isinstance(value, str):
        return literal(value)
    return str(list(value) if isinstance(value, tuple) else value).lower()
