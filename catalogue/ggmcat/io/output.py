"""Printing and writing results. Users' text stays text."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from itertools import zip_longest
from typing import Any, TextIO

from ggmcat.io.export import export, print_exported
from ggmcat.io.files import PathLike, atomic, check_output
from ggmcat.io.progress import progress_hidden
from ggmcat.io.rows import Rows
from ggmcat.runtime.plain import plain

ROW_SUFFIXES = (".csv", ".json", ".parquet")
GRAPH6_SUFFIXES = (".g6", ".graph6")
TABLE_ROWS = 100

_UNLIMITED = 1_000_000
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


@progress_hidden()
def say(text: str = "") -> None:
    """Print a result in words."""
    print(_wrapped(text, sys.stdout))


@progress_hidden()
def note(text: str) -> None:
    """Print a remark beside the results."""
    print(_wrapped(text, sys.stderr), file=sys.stderr)


def say_cut(shown_rows: int, rows: int) -> None:
    say(f"The first {shown_rows} of {rows:,} rows. --format csv or json gives them all.")


def terminal_width(stream: TextIO | None = None) -> int:
    """In a pipe or a file, lines are as long as they need to be."""
    return shutil.get_terminal_size().columns if (stream or sys.stdout).isatty() else _UNLIMITED


def print_rows(rows: Rows, format: Format, limit: int | None = TABLE_ROWS) -> None:
    """Only the table view is cut, after `limit` rows."""
    if format != Format.table:
        return print_exported([rows], format)
    records = rows.records if limit is None else rows.head(limit + 1)
    _print_table(rows.columns, records[:limit])
    if limit is not None and len(records) > limit:
        say_cut(limit, len(rows))


def print_json(value: dict[str, Any] | list[Any]) -> None:
    # Python's escapes for what a terminal cannot show, such as \xf6, are not JSON's.
    text = json_text(value, ensure_ascii=not _prints_unicode())
    with progress_hidden():
        print(text)


def json_text(value: dict[str, Any] | list[Any], ensure_ascii: bool = False) -> str:
    """Nested values, with an item or a key a line. NaN and infinity become null."""
    encode = partial(json.dumps, ensure_ascii=ensure_ascii)
    value = plain(value)
    if isinstance(value, dict):
        brackets, lines = "{}", [encode({key: item})[1:-1] for key, item in value.items()]
    else:
        brackets, lines = "[]", list(map(encode, value))
    return brackets[0] + ",".join("\n  " + line for line in lines) + "\n" + brackets[1]


def write_rows(rows: Rows, path: PathLike) -> None:
    """Write CSV, JSON, Parquet or graph6, by the file's extension."""
    check_output(path, suffixes=ROW_SUFFIXES + GRAPH6_SUFFIXES)
    with atomic(path) as temporary:
        export(rows, temporary, temporary.suffix.lower()[1:])


def shown(value: Any) -> str:
    """A value as the table view shows it."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.7g}"
    return escaped(_CONTROL, str(value))


def escaped(letters: re.Pattern[str], text: str) -> str:
    """The text with an escape such as \\x1b in place of each of these letters."""
    return letters.sub(lambda match: repr(match[0])[1:-1], text)


def _wrapped(text: str, stream: TextIO) -> str:
    """Broken between words, where a terminal would break anywhere."""
    width, lines = terminal_width(stream), escaped(_CONTROL, text).split("\n")
    wrap = partial(textwrap.fill, width=width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrap(line) if len(line) > width else line for line in lines)


@progress_hidden()
def _print_table(columns: Sequence[str], records: Sequence[Sequence[Any]]) -> None:
    """A table too wide for the terminal goes on below, each part led by the first column."""
    from rich.cells import cell_len  # rich's own tables would add a tenth to a query's time

    lines = [
        line
        for row in ([name.replace("\n", " ") for name in columns], *records)
        for line in zip_longest(*(shown(value).split("\n") for value in row), fillvalue="")
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(type(row[k]) in (int, float) for row in records) for k in range(len(columns))]

    def padded(text: str, k: int) -> str:
        gap = " " * (widths[k] - cell_len(text))
        return gap + text if numeric[k] else text + gap

    parts = [[0]]
    for k in range(1, len(columns)):
        if len(parts[-1]) > 1 and sum(widths[j] + 2 for j in (*parts[-1], k)) > terminal_width():
            parts.append([0])
        parts[-1].append(k)
    tables = []
    for part in parts:
        heading, *body = ("  ".join(padded(line[k], k) for k in part) for line in lines)
        rule = ("─" if _prints_unicode() else "-") * cell_len(heading)
        heading = f"\x1b[1m{heading}\x1b[0m" if sys.stdout.isatty() else heading
        tables.append("\n".join([heading, rule, *body]))
    print("\n\n".join(tables))


def _prints_unicode() -> bool:
    return (sys.stdout.encoding or "utf").lower().startswith("utf")
