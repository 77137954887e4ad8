"""What becomes of a table's missing cells."""

from dataclasses import replace
from typing import Any

import numpy as np

from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.table.left_out import LeftOut
from ggmcat.data.table.variables import Table
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, option, quoted

_COSTLY_SHARE = 0.1


def usable_rows(table: Table, recipe: Recipe) -> Table:
    """The table without the rows that this way of treating missing cells cannot use."""
    absent = np.isnan(table.values)
    if not absent.any():
        return table
    if (is_blank := absent.all(axis=1)).any():
        return usable_rows(_without(table, is_blank, "no values"), recipe)
    incomplete, rows = absent.any(axis=1), len(absent)
    counts = zip(table.names, absent.sum(axis=0), strict=True)
    where = listed([f"{quoted(name)} ({count})" for name, count in counts if count])
    cells = counted(int(absent.sum()), "missing cell")
    keep = option("missing", "em" if recipe.allows_em else "pairwise")
    if recipe.missing in ("error", "drop") and incomplete.all():
        raise GgmcatError(f"Every row has a missing cell, in {where}. Use {keep}.")
    if recipe.missing == "error":
        raise GgmcatError(
            f"{cells}, in {where}, the first in row {table.row_numbers[incomplete.argmax()]}. Add "
            f"{keep} to use every cell that is there, or {option('missing', 'drop')} to leave out "
            f"{incomplete.sum():,} of the {rows:,} rows."
        )
    note = f"There {'is' if absent.sum() == 1 else 'are'} {cells}, in {where}."
    if recipe.missing == "drop":
        note = f"Dropped {incomplete.sum():,} of {rows:,} rows for missing cells in {where}."
        note += f" {keep} would keep them." if incomplete.mean() > _COSTLY_SHARE else ""
        table = _without(table, incomplete, "missing cells")
    return replace(table, notes=(*table.notes, note))


def _without(table: Table, rows: Any, reason: str) -> Table:
    record = LeftOut.some("row", table.row_numbers[rows].tolist(), reason)
    values, numbers = table.values[~rows], table.row_numbers[~rows]
    return replace(table, values=values, row_numbers=numbers, left_out=(*table.left_out, *record))
