"""The answers of a look-up, as users hold them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import methodcaller
from typing import Any

from ggmcat.io.rows import Record, Rows, SqlRows

# Where the MLT is undecided, the clique number and the generic completion rank bound it.
WITH_BOUNDS = """*, coalesce(mlt, clique_number) AS mlt_lower, coalesce(mlt, gcr) AS mlt_upper,
    weak_mlt AS weak_mlt_lower, weak_mlt AS weak_mlt_upper"""


class Cells:
    """Where entries find their values: `value(name, row)` for each name in `columns`."""

    def __init__(self, columns: dict[str, Any], value: Callable[[str, Any], Any]) -> None:
        self.columns, self.value = columns, value


class Entry:
    """One graph's answer. Every column of `graphs` is an attribute, None where it is unknown."""

    __slots__ = ("_cells", "_row", "input")

    graph6: str | None
    name: str | None
    vertices: int
    edges: int
    mlt: int | None
    weak_mlt: int | None
    gcr: int | None
    mlt_lower: int
    mlt_upper: int
    weak_mlt_lower: int
    weak_mlt_upper: int
    ml_degree: int | None

    def __init__(self, input: str, cells: Cells, row: Any) -> None:
        self.input, self._cells, self._row = input, cells, row

    def __getattr__(self, name: str) -> Any:
        if name not in self._cells.columns:
            raise AttributeError(f"There is no column {name!r}.")
        return self._cells.value(name, self._row)

    def to_dict(self) -> dict[str, Any]:
        """`input`, and then each column's value under its name."""
        columns, value, row = self._cells.columns, self._cells.value, self._row
        return {"input": self.input} | {name: value(name, row) for name in columns}

    def __dir__(self) -> list[str]:
        return ["input", "to_dict", *self._cells.columns]

    def __repr__(self) -> str:
        shown = ("input", "graph6", "vertices", "edges", "mlt", "mlt_lower", "mlt_upper")
        fields = (f"{name}={getattr(self, name)!r}" for name in shown if hasattr(self, name))
        return f"Entry({', '.join(fields)}, …)"

    def __reduce__(self) -> tuple[Any, ...]:
        return _entry_of, (self.to_dict(),)


# Python reaches `__getattr__` only after raising an AttributeError, which doubles the cost of a
# read. So the columns that are read most are properties too.
for _name in Entry.__annotations__:
    setattr(Entry, _name, property(methodcaller("__getattr__", _name)))


def _entry_of(values: dict[str, Any]) -> Entry:
    return Entry(values.pop("input"), Cells(values, lambda name, _: values[name]), None)


class Entries(SqlRows):
    """The answers for many graphs, in input order. Indexing and iterating give an `Entry`."""

    def __getitem__(self, row: Any) -> Any:
        return self._entries[row]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    @cached_property
    def _entries(self) -> list[Entry]:
        places = {name: place for place, name in enumerate(self.columns) if place}
        cells = Cells(places, lambda name, record: record[places[name]])
        return [Entry(record[0], cells, record) for record in self.records]

    def __reduce__(self) -> tuple[Any, ...]:
        return _entries_of, (self.columns, self.records)


def _entries_of(columns: Sequence[str], records: Sequence[Record]) -> Entries:
    rows = Rows(columns, records)
    entries = Entries(rows.connection, rows.relation)
    entries.records = records
    return entries


class LoadedEntries(Entries):
    """Entries from the rows in memory. SQL is run only for the whole table, as in `to_frame`."""

    def __init__(
        self,
        columns: Sequence[str],
        count: int,
        find: Callable[[], list[Entry]],
        query: Callable[[], Entries],
    ) -> None:
        self.columns, self._count, self._find, self._query = columns, count, find, query

    def __len__(self) -> int:
        return self._count

    def column(self, name: str) -> list[Any]:
        if not self._index(name):
            return [entry.input for entry in self._entries]
        return [entry._cells.value(name, entry._row) for entry in self._entries]

    @cached_property
    def _entries(self) -> list[Entry]:
        return self._find()

    @cached_property
    def _queried(self) -> Entries:
        return self._query()

    @cached_property
    def connection(self) -> Any:
        return self._queried.connection

    @cached_property
    def relation(self) -> Any:
        return self._queried.relation
