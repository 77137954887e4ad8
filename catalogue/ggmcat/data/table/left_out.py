"""The record of the rows and columns of a file that the analysis does not use."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.wording import listed, quoted

_ASKED = "as asked"


class LeftOut(NamedTuple):
    kind: Literal["row", "column"]
    which: tuple[int | str, ...]
    """Rows' numbers, or columns' names. A column without a name has its number."""
    reason: str
    """A few words, such as "text" or "a total"."""

    @classmethod
    def some(
        cls, kind: Literal["row", "column"], which: Iterable[int | str], reason: str
    ) -> list["LeftOut"]:
        """The record in a list, which is empty if nothing was left out."""
        return [cls(kind, items, reason)] if (items := tuple(which)) else []

    @classmethod
    def asked(cls, kind: Literal["row", "column"], which: Iterable[int | str]) -> list["LeftOut"]:
        return cls.some(kind, which, _ASKED)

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


def left_above(sheet: Sheet, options: Mapping[str, Any]) -> list[LeftOut]:
    """The rows that never became part of the sheet."""
    skipped = LeftOut.asked("row", options.get("skip_rows", ()))
    titles = sheet.layout.titles if sheet.layout else ()
    return LeftOut.some("row", titles, "above the table") + skipped
