"""The catalogue's rows for one order in memory, for look-ups in a hot loop."""

import json
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np

from ggmcat.graphs.canonical import canonical_codes
from ggmcat.graphs.graph6 import pair_count
from ggmcat.io.duck import Connection, identifier, plain_errors
from ggmcat.store.entries import WITH_BOUNDS
from ggmcat.store.identity import missing_row


class LoadedGraphs:
    """All graphs of one order, by canonical code. A column is loaded when it is first read."""

    def __init__(self, connection: Connection, order: int) -> None:
        self.order, self._connection, self._lock = order, connection, Lock()
        self._rows = f"(SELECT {WITH_BOUNDS} FROM graphs) WHERE vertices = {order}"
        self._loaded: dict[str, Any] = {}
        with plain_errors():
            relation = connection.sql(f"FROM {self._rows}")
        types = zip(relation.columns, relation.types, strict=True)
        self._lists = {name for name, kind in types if kind.id == "list"}
        # Decode graph6 in bulk. After its first character, that of up to 10 vertices has at most 8
        # more, which fit one integer. Each is 63 plus six bits of the code, and the last is padded.
        characters = self._fetched("coalesce(try_cast('0x0' || hex(graph6[2:]) AS BIGINT), 0)")
        codes, length = np.zeros_like(characters), (pair_count(order) + 5) // 6
        for place in range(length):
            codes |= (characters >> 8 * place & 255) - 63 << 6 * place
        codes >>= -pair_count(order) % 6
        if not len(codes):
            raise missing_row()
        self._by_code = np.argsort(codes, kind="stable")  # quick, as a build stores them sorted
        self._codes = codes[self._by_code]

    def places(self, codes: Sequence[int]) -> list[int]:
        """Where the graphs with these codes, in any labelling, are."""
        wanted = canonical_codes(self.order, np.array(codes, np.int64))
        places = self._codes[:-1].searchsorted(wanted)
        if np.count_nonzero(self._codes[places] != wanted):
            raise missing_row()
        return places.tolist()

    def place(self, canonical: int) -> int:
        """Where one canonical code is, which is several times faster to find without arrays."""
        place = int(self._codes.searchsorted(canonical))
        if place == len(self._codes) or self._codes.item(place) != canonical:
            raise missing_row()
        return place

    def value(self, name: str, place: int) -> Any:
        """One cell, as a plain value."""
        values, nulls = self._loaded.get(name) or self._load(name)
        if nulls is not None and nulls[place]:
            return None
        return json.loads(values[place]) if name in self._lists else values.item(place)

    def _load(self, name: str) -> tuple[Any, Any]:
        # DuckDB hands over a list as text three times faster than as a list.
        cast = "::VARCHAR" if name in self._lists else ""
        column = self._fetched(identifier(name) + cast)[self._by_code]
        nulls = getattr(column, "mask", None)
        self._loaded[name] = loaded = np.asarray(column), nulls
        return loaded

    def _fetched(self, expression: str) -> Any:
        with self._lock, plain_errors():
            self._connection.execute(f"SELECT {expression} AS value FROM {self._rows}")
            return self._connection.fetchnumpy()["value"]
