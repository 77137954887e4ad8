"""Numbered lines of text, split into fields, and errors that name a line."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import filterfalse, islice
from typing import NamedTuple

from ggmcat.io.tables.dialect import find_separator
from ggmcat.io.tables.numbers import is_word
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

_RULED_LINE = re.compile(r"[\s,;|:]*(---[-\s|:+]*)?")  # also the rule in a Markdown table
_TRAILING_COMMENT = re.compile(r'(?<=[^\s,;|]) +# [^"]*$')
_ATTRIBUTES = re.compile(r"(?<=[\s,;|])\{'.*\}\s*$")  # as networkx writes them after an edge
_MARKED_NAME = re.compile(r"#\w|% ?\w|# \w+ \w")  # such as #4, % fat and # of children
_is_comment = re.compile(r"\s*[#%]").match
_SNIFFED_LINES = 200


class Line(NamedTuple):
    number: int
    text: str
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.fields))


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


def is_value(field: str) -> bool:
    """Whether a field could be a weight or a matrix's entry: a number, a truth value or NA."""
    return bool(field) and not is_word(field)


def is_weight(field: str) -> bool:
    """Whether a field may follow an edge's ends. networkx's attributes have become `{}`."""
    return field == "{}" or not is_word(field)


def split_lines(
    texts: Mapping[int, str], separator: str | None = None, known: Collection[str] = ()
) -> list[Line]:
    """The fields of each line that is not a comment, without the columns that are all empty.

    `known` names are vertices beyond doubt.
    """
    texts = {
        number: _without_tail(text) if "#" in text or "{" in text else text
        for number, text in texts.items()
        if not _RULED_LINE.fullmatch(text)
    }
    last_lines = islice(filterfalse(_is_comment, reversed(texts.values())), _SNIFFED_LINES)
    separator = separator or find_separator([text.strip() for text in last_lines][::-1])
    lines = [_split(number, text, separator) for number, text in texts.items()]
    if any(map(_is_comment, texts.values())):
        lines = _without_comments(lines, known)
    used = sorted({k for line in lines for k, field in enumerate(line.fields) if field})
    if used == list(range(len(used))):
        return lines
    return [
        line._replace(fields=[line.fields[k] for k in used if k < len(line.fields)])
        for line in lines
    ]


def _without_tail(text: str) -> str:
    return _ATTRIBUTES.sub("{}", _TRAILING_COMMENT.sub("", text))


def _split(number: int, text: str, separator: str) -> Line:
    cells = text.strip(" " if separator == "\t" else None)
    if '"' not in text:
        fields = cells.split() if separator == " " else list(map(str.strip, cells.split(separator)))
        return Line(number, text.strip(), fields)
    if separator == " ":
        cells = cells.replace("\t", " ")
    try:
        (fields,) = csv.reader([cells], delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error as fault:
        if not _is_comment(text):
            raise LineError(number, f"{fault}; check its quotes.") from None
        fields = ["#"]
    return Line(number, text.strip(), list(map(str.strip, fields)))


def _without_comments(lines: list[Line], known: Collection[str]) -> list[Line]:
    """A line such as `#a,b` is data if `#a` is known or on another line, and may be otherwise."""
    named = {field for line in lines if not _is_comment(line.text) for field in line.fields}
    kept: list[Line] = []
    for line in lines:
        first, second = [*line.fields, ""][:2]
        if not _is_comment(line.text) or (second and (first in named or first in known)):
            kept.append(line)
        elif second and _MARKED_NAME.match(first):
            is_as_wide = kept and len(line.fields) == len(kept[-1].fields)
            has_weight = any(map(is_value, line.fields[2:]))
            if second in named or (is_as_wide and (has_weight or " " not in first)):
                raise LineError(
                    line.number,
                    f"{quoted(line.text)} could be a comment or an edge. Begin a comment with ##, "
                    "or put quotes around a name.",
                )
    return kept
