"""What becomes of a table's missing cells."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.table.left_out import LeftOut
from ggmcat.data.table.variables import Table
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, option, quoted

_COSTLY_SHARE = 0.1  # of the rows; if more are dropped, a note says how to keep them
_ROWS_FOR_EM = 3  # for each variable
_WIDEST_EM = 500  # variables, past which it takes over ten seconds


def usable_rows(table: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """The rows that can be used, and the way in which their missing cells will be treated."""
    for name in (*table.within, *table.adjust):
        table = _without(table, pd.isna(table.beside[name]), f"no {quoted(name)}")
    absent = np.isnan(table.values)
    if absent.any():
        table = _without(table, is_blank := absent.all(axis=1), "no values")
        absent = absent[~is_blank]
    if not absent.any():
        return table, recipe
    incomplete, rows = absent.any(axis=1), len(absent)
    counts = zip(table.names, absent.sum(axis=0), strict=True)
    where = listed([f"{quoted(name)} ({count})" for name, count in counts if count])
    cells = counted(int(absent.sum()), "missing cell")
    keep = option("missing", "auto")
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
    if recipe.missing == "auto":
        # Without rows to spare, EM fits the missing cells to the others, which makes false edges.
        size = len(table.names)
        suits_em = recipe.allows_em and size <= min(rows / _ROWS_FOR_EM, _WIDEST_EM)
        recipe = replace(recipe, missing="em" if suits_em else "pairwise")
    return replace(table, notes=(*table.notes, note)), recipe


def _without(table: Table, rows: Any, reason: str) -> Table:
    if not rows.any():
        return table
    record = LeftOut("row", tuple(table.row_numbers[rows].tolist()), reason)
    return replace(table.of_rows(~rows), left_out=(*table.left_out, record))
