"""Numbered lines of text, split into fields, and errors that name a line."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from ggmcat.io.tables.dialect import find_separator
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

_NUMBER = re.compile(r"(?i)[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan?|-?inf|true|false")
_RULED_LINE = re.compile(r"[\s,;|:]*(---[-\s|:+]*)?")  # also the rule in a Markdown table
_LAST_WORDS = re.compile(r'(?<=[^\s,;|]) +# [^"]*$')
_ATTRIBUTES = re.compile(r"(?<=[\s,;|])\{'.*\}\s*$")  # as networkx writes them after an edge
_MARKED_NAME = re.compile(r"#\w|% ?\w|# \w+ \w")  # such as #4, % fat and # of children
_has_tail = re.compile(r"[#{]").search
_SNIFFED_LINES = 200


class Line(NamedTuple):
    number: int
    text: str
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return [field for field in self.fields if field]


class LineError(GgmcatError):
    """A fault on one line of a file. `in_file` adds the file's name."""

    def __init__(self, number: int, fault: object) -> None:
        super().__init__(f"line {number}: {fault}")


@contextmanager
def in_file(source: str) -> Iterator[None]:
    """Say which file an error was found in, unless it says so itself."""
    try:
        yield
    except LineError as fault:
        raise GgmcatError(f"{source}, {fault}") from None
    except GgmcatError as fault:
        raise GgmcatError(fault if source in str(fault) else f"{source}: {fault}") from None


@contextmanager
def on_line(line: Line) -> Iterator[None]:
    try:
        yield
    except GgmcatError as fault:
        raise LineError(line.number, fault) from None


def is_number(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field))


def split_lines(texts: Mapping[int, str], separator: str | None = None) -> list[Line]:
    """The fields of each line that is not a comment, without the columns that are all empty."""
    texts = {
        number: _ATTRIBUTES.sub("{}", _LAST_WORDS.sub("", text)) if _has_tail(text) else text
        for number, text in texts.items()
        if not _RULED_LINE.fullmatch(text)
    }
    plain = [text.strip() for text in texts.values() if not _is_comment(text)]
    separator = separator or find_separator(plain[-_SNIFFED_LINES:])
    lines = _without_comments([_split(number, text, separator) for number, text in texts.items()])
    used = sorted({k for line in lines for k, field in enumerate(line.fields) if field})
    if used == list(range(len(used))):
        return lines
    return [
        line._replace(fields=[line.fields[k] for k in used if k < len(line.fields)])
        for line in lines
    ]


def _is_comment(text: str) -> bool:
    return text.lstrip().startswith(("#", "%"))


def _split(number: int, text: str, separator: str) -> Line:
    cells = text.strip(" " if separator == "\t" else None)
    if separator == " ":
        cells = cells.replace("\t", " ")
    reader = csv.reader([cells], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return Line(number, text.strip(), [field.strip() for field in next(reader)])
    except csv.Error as fault:
        if _is_comment(text):
            return Line(number, text.strip(), ["#"])
        raise LineError(number, f"{fault}; check its quotes.") from None


def _without_comments(lines: list[Line]) -> list[Line]:
    """A line such as `#a,b` is data if `#a` is named on another line, and may be otherwise."""
    named = {field for line in lines if not _is_comment(line.text) for field in line.fields}
    kept: list[Line] = []
    for line in lines:
        first, second = [*line.fields, ""][:2]
        if not _is_comment(line.text) or (first in named and second):
            kept.append(line)
        elif second and _MARKED_NAME.match(first):
            is_like_a_row = kept and len(line.fields) == len(kept[-1].fields) and " " not in first
            if second in named or is_like_a_row:
                raise LineError(
                    line.number,
                    f"{quoted(line.text)} could be a comment or an edge. Begin a comment with ##, "
                    "or put quotes around a name.",
                )
    return kept
