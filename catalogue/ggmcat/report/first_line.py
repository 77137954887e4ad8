"""The first line of an answer: what was read, and what was left out."""

from collections.abc import Sequence

from ggmcat.data.table.left_out import LeftOut
from ggmcat.runtime.wording import counted, listed, quoted

_MOST_NAMED = 3
_FOR_GAPS = {
    "em": "maximum likelihood (EM)",
    "pairwise": "pairwise correlations",
    "imputed": "imputing inside the chains",
}


def what_was_read(
    rows: int, variables: Sequence[str], left_out: Sequence[LeftOut] = (), *, matrix: bool = False
) -> str:
    """One sentence on a table, or on a `matrix` of covariances with so many rows behind it.

    >>> left_out = [LeftOut("row", (32,), "a total")]
    >>> what_was_read(30, "abcd", left_out)
    "Read 30 rows of 4 variables; left out row 32 (a total). Variables: 'a' to 'd'."
    """
    ends = " to ".join(map(quoted, dict.fromkeys([variables[0], variables[-1]])))
    read = f"{counted(rows, 'row')} of {counted(len(variables), 'variable')}"
    items = [item.described(_MOST_NAMED) for item in left_out]
    left = f"{', '.join(items[:-1])} and {items[-1]}".removeprefix(" and ") if items else ""
    read = f"{'a matrix for ' * matrix}{read}{'; left out ' * bool(left)}{left}"
    return f"Read {read}. Variables: {ends}."


def what_was_done(
    held_fixed: Sequence[str], missing_cells: int, missing: str, tail_factor: float
) -> str:
    """The rest of the first line: what was held fixed, and what was allowed for.

    >>> what_was_done(["site"], 3, "em", 1)
    ' Held fixed: site. The 3 missing cells are allowed for by maximum likelihood (EM).'
    """
    text = f" Held fixed: {listed(held_fixed)}." if held_fixed else ""
    if missing_cells:
        cells = f"{missing_cells:,} missing cells are" if missing_cells > 1 else "missing cell is"
        text += f" The {cells} allowed for by {_FOR_GAPS[missing]}."
    if tail_factor > 1:
        text += f" The rows have heavy tails, so they count as {1 / tail_factor:.0%} as many."
    return text


def further_notes(notes: Sequence[str], left_out: Sequence[LeftOut]) -> list[str]:
    """The notes, but for those that `what_was_read` has given in full."""
    said = {item.note for item in left_out if len(item.which) <= _MOST_NAMED}
    return [remark for remark in notes if remark not in said]
