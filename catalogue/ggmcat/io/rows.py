"""A table of results, held in Python or still in DuckDB."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ggmcat.io.duck import (
    Connection,
    connect,
    import_before_duckdb,
    infer_types_exactly,
    plain_errors,
)
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyRelation

Record = Sequence[Any]


class Rows:
    """Column names, and a tuple of plain values for each row. Iterating gives the tuples."""

    def __init__(self, columns: Sequence[str], records: Sequence[Record]) -> None:
        self.columns = columns
        self.records = records

    @staticmethod
    def from_dicts(dicts: Iterable[Mapping[str, Any]]) -> Rows:
        """From at least one row, all with the same keys."""
        rows = list(dicts)
        return Rows(list(rows[0]), [tuple(row.values()) for row in rows])

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.records)

    def __getitem__(self, row: int) -> Any:
        return self.records[row]

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of {', '.join(self.columns)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A connection cannot be pickled, so the values are."""
        return Rows, (self.columns, self.records)

    def head(self, count: int) -> Sequence[Record]:
        return self.records[:count]

    def batches(self, size: int) -> Iterator[Sequence[Record]]:
        """The rows, `size` at a time. Those of a query are not all in memory at once."""
        pending = self.relation.project("*")  # a copy, since fetching uses up its rows
        while True:
            with plain_errors(self.connection):
                records = pending.fetchmany(size)
            if not records:
                return
            yield records

    def column(self, name: str) -> list[Any]:
        """The values in the column of this name."""
        index = self._index(name)
        return [record[index] for record in self.records]

    def dicts(self) -> list[dict[str, Any]]:
        """Each row as a dictionary, keyed by the columns' names."""
        return [dict(zip(self.columns, record, strict=True)) for record in self.records]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame.from_records(self.records, columns=list(self.columns))
        # pandas makes NaN of None only beside a number, and arithmetic on None fails.
        unknown = frame.columns[frame.isna().all()] if len(frame) else []
        return frame.astype(dict.fromkeys(unknown, float))

    @cached_property
    def connection(self) -> Connection:
        connection = connect()
        infer_types_exactly(connection)
        return connection

    @cached_property
    def relation(self) -> DuckDBPyRelation:
        """The same rows in DuckDB, on `connection`."""
        import pandas as pd

        # As objects, so that a null does not turn a column of integers into floats.
        frame = pd.DataFrame(list(self.records), columns=list(self.columns), dtype=object)
        return self.connection.from_df(frame)

    def _index(self, name: str) -> int:
        if name not in self.columns:
            raise GgmcatError(f"There is no column {quoted(name)}: see `.columns`.")
        return self.columns.index(name)


class SqlRows(Rows):
    """The result of a query. DuckDB computes only what is asked of it, when it is asked."""

    _records: Sequence[Record] | None = None

    def __init__(
        self, connection: Connection, relation: DuckDBPyRelation, owner: object = None
    ) -> None:
        self.connection = connection  # a relation does not keep its connection open
        self._owner = owner  # held so that the catalogue stays open as long as its rows exist
        self.relation = relation
        self.columns = relation.columns

    @property
    def records(self) -> Sequence[Record]:
        """Not a `cached_property`, which in Python 3.11 makes all threads wait for one query."""
        if self._records is None:
            self._records = self._fetched(self.relation)
        return self._records

    @records.setter
    def records(self, records: Sequence[Record]) -> None:
        self._records = records

    def __len__(self) -> int:
        if self._records is not None:
            return len(self._records)
        return self._fetched(self.relation.aggregate("count(*)"))[0][0]

    def head(self, count: int) -> Sequence[Record]:
        return self._fetched(self.relation.limit(count))

    def column(self, name: str) -> list[Any]:
        alone = self.relation.project(f"#{self._index(name) + 1}")
        return [value for (value,) in self._fetched(alone)]

    def to_frame(self) -> pd.DataFrame:
        import_before_duckdb("pandas")
        with plain_errors(self.connection):
            return self.relation.df()

    def _fetched(self, relation: DuckDBPyRelation) -> list[tuple[Any, ...]]:
        with plain_errors(self.connection):
            return relation.fetchall()
