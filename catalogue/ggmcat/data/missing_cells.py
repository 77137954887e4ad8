"""What becomes of a table's missing cells."""

from dataclasses import replace

import numpy as np

from ggmcat.data.left_out import LeftOut
from ggmcat.data.recipe import Recipe
from ggmcat.data.variables import Table
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, option, quoted

_COSTLY_SHARE = 0.1


def usable_rows(table: Table, recipe: Recipe) -> Table:
    """The table without the rows that this way of treating missing cells cannot use."""
    absent = np.isnan(table.values)
    if not absent.any():
        return table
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
    if recipe.missing == "drop":
        unusable, reason = incomplete, "missing cells"
        note = f"Dropped {incomplete.sum():,} of {rows:,} rows for missing cells in {where}."
        note += f" {keep} would keep them." if incomplete.mean() > _COSTLY_SHARE else ""
    else:
        unusable, reason = absent.all(axis=1), "no values"
        note = f"There {'is' if absent.sum() == 1 else 'are'} {cells}, in {where}."
    return replace(
        table,
        values=table.values[~unusable],
        row_numbers=table.row_numbers[~unusable],
        notes=(*table.notes, note),
        left_out=(
            *table.left_out,
            *LeftOut.some("row", table.row_numbers[unusable].tolist(), reason),
        ),
    )
