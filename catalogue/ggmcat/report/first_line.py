"""What every answer has: a first line on what was read and left out, and notes at its end."""

from collections.abc import Callable, Sequence
from typing import Any

from ggmcat.data.table.left_out import LeftOut
from ggmcat.io.output import Format, note, print_json, print_rows, say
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


def first_line(source: Any, missing_cells: int, missing: str, *, matrix: bool = False) -> str:
    """What was read, held fixed and allowed for. `source` is a result, or a plan's pilot."""
    text = what_was_read(source.rows, source.variables, source.left_out, matrix=matrix)
    if source.held_fixed:
        text += f" Held fixed: {listed(source.held_fixed)}."
    if missing_cells:
        cells = f"{missing_cells:,} missing cells are" if missing_cells > 1 else "missing cell is"
        text += f" The {cells} allowed for by {_FOR_GAPS[missing]}."
    if (factor := getattr(source, "tail_factor", 1)) > 1:
        text += f" The rows have heavy tails, so they count as {1 / factor:.0%} as many."
    return text


def remarks(result: Any) -> list[str]:
    """A result's notes, but for those that its first line has given in full."""
    source = getattr(result, "pilot", result)
    left_out = source.left_out if source else ()
    said = {item.note for item in left_out if len(item.which) <= _MOST_NAMED}
    return [remark for remark in result.notes if remark not in said]


def print_answer(
    result: Any, format: Format, first: str, in_full: Callable[[Any], None], in_brief: list[str]
) -> None:
    """The table view prints the result `in_full`. Beside a CSV file, it is given `in_brief`."""
    if first:
        (say if format == Format.table else note)(first)
    if format == Format.table:
        in_full(result)
    elif format == Format.json:
        print_json(result.to_dict())
    else:
        print_rows(result.curve_rows() if hasattr(result, "curve") else result.edge_rows(), format)
        for line in in_brief:
            note(line)
    for remark in remarks(result):
        note("Note: " + remark)
