"""Loading columns into DuckDB in bulk."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.duck import Connection

Columns = Mapping[str, Any]
"""Each column is a list, an array that is masked where NULL, or a matrix whose rows are lists."""


def insert(connection: Connection, table: str, pieces: Sequence[Columns]) -> None:
    """Append pieces that have the same columns, in one statement."""
    frame: dict[str, Any] = {}
    selected = []
    for name, first in pieces[0].items():
        parts = [piece[name] for piece in pieces]
        if getattr(first, "ndim", 1) == 2:
            frame |= (spread := _spread(name, parts))
            items = ", ".join(list(spread)[:-1])
            selected.append(f"[{items}][:{name}_length] AS {name}")
        else:
            frame[name] = _joined(parts)
            selected.append(name)
    if len(rows := pd.DataFrame(frame, copy=False)):
        connection.register("incoming", rows)
        connection.execute(
            f"INSERT INTO {table} BY NAME SELECT {', '.join(selected)} FROM incoming"
        )
        connection.unregister("incoming")


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], np.ma.MaskedArray):
        values = np.ma.concatenate(parts)
        nullable = pd.arrays.FloatingArray if values.dtype.kind == "f" else pd.arrays.IntegerArray
        return nullable(values.data, np.ma.getmaskarray(values))
    if isinstance(parts[0], np.ndarray) and parts[0].dtype.kind in "biuf":
        return np.concatenate(parts)
    return pd.Series(np.fromiter(chain.from_iterable(parts), object), dtype=object)


def _spread(name: str, parts: list[Any]) -> dict[str, Any]:
    """A column of lists as one column for each place, since DuckDB reads Python lists slowly."""
    width = max(part.shape[1] for part in parts)
    padded = np.concatenate([np.pad(part, [(0, 0), (0, width - part.shape[1])]) for part in parts])
    lengths = np.repeat([part.shape[1] for part in parts], list(map(len, parts)))
    places = {f"{name}_{place}": column.copy() for place, column in enumerate(padded.T)}
    return places | {f"{name}_length": lengths}
