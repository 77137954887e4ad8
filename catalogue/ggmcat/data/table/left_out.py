"""The record of the rows and columns of a file that the analysis does not use."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.wording import listed, quoted

_ASKED = "as asked"


class LeftOut(NamedTuple):
    kind: Literal["row", "column"]
    which: tuple[int | str, ...]
    """Rows' numbers, or columns' names. A column without a name has its number."""
    reason: str
    """A few words, such as "text" or "a total"."""

    @property
    def is_guess(self) -> bool:
        return self.reason != _ASKED

    @property
    def note(self) -> str:
        return f"Set aside {self.described(12)}."

    def described(self, most: int) -> str:
        """In words, naming at most so many.

        >>> LeftOut("column", ("site", "day"), "text").described(3)
        "columns 'site', 'day' (text)"
        """
        items = [quoted(item) if isinstance(item, str) else str(item) for item in self.which]
        return f"{self.kind}{'s' * (len(items) > 1)} {listed(items, most)} ({self.reason})"


class Record(list[LeftOut]):
    """All that was left out of a sheet, beginning with the rows that never became part of it."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.add("row", sheet.layout.titles, "above the table")
        self.add("row", options.get("skip_rows", ()))

    def add(self, kind: Literal["row", "column"], which: Iterable[Any], why: str = _ASKED) -> None:
        if items := tuple(which):
            self.append(LeftOut(kind, items, why))
