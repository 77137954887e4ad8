"""The small pieces that messages are made of."""

import shlex
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_typed: list[str] = []  # not a context variable, since a worker thread must see it too


@contextmanager
def command_line(words: Sequence[str] = ("fit",)) -> Iterator[None]:
    """Within this block, `option` spells options as flags, and `rerun` repeats these words."""
    _typed[:] = words
    try:
        yield
    finally:
        _typed.clear()


def rerun(**added: object) -> str:
    """The user's whole command with more options, or in Python the keywords to add.

    An empty list adds nothing.

    >>> with command_line(["fit", "my data.csv"]):
    ...     rerun(within=["site"])
    "ggmcat fit 'my data.csv' --within site"
    """
    options = [option(keyword, value) for keyword, value in added.items() if value != []]
    if not _typed:
        return f"add {', '.join(options)}"
    return " ".join(["ggmcat", shlex.join(_typed), *options])


def another_command(command: str, data: object, **given: Any) -> str:
    """A whole command or call for the same data. An empty list adds nothing."""
    options = [
        repeated_option(keyword, value) if keyword in ("na", "where") else option(keyword, value)
        for keyword, value in given.items()
        if value != []
    ]
    if not _typed:
        return f"ggmcat.{command}(data, {', '.join(options)})"
    return " ".join(["ggmcat", command, shlex.quote(str(data)), *options])


def option(keyword: str, value: object = None) -> str:
    """An option as the caller would type it: a flag on the command line, else a keyword.

    >>> option("missing", "drop"), option("center", False), option("header_row")
    ("missing='drop'", 'center=False', '`header_row`')
    >>> with command_line():
    ...     option("missing", "drop"), option("center", False), option("header_row")
    ('--missing drop', '--no-center', '--header-row')
    """
    if not _typed:
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    flag = ("--no-" if value is False else "--") + keyword.replace("_", "-")
    if isinstance(value, list):
        value = comma_list(list(map(str, value)))
    if isinstance(value, str):
        value = shlex.quote(value)  # a shell would expand * and take #DIV/0! for a comment
    return flag if value is None or isinstance(value, bool) else f"{flag} {value}"


def repeated_option(keyword: str, values: list[str]) -> str:
    """An option that takes a list in Python, and is given once for each value as a flag."""
    if _typed or len(values) == 1:
        return " ".join(option(keyword, value) for value in values)
    return option(keyword, values)


def comma_list(names: Sequence[str]) -> str:
    """Names as a flag takes them, in quotes where they hold a comma or a quote."""
    return ",".join('"{}"'.format(n.replace('"', '""')) if {*',"'} & {*n} else n for n in names)


class Advised(str):
    """A message that ends in advice on what to type. A report gives only its `finding`."""

    finding: str


def advised(finding: str, advice: str) -> str:
    """The two as one message. The advice begins with the space or the mark that joins them.

    >>> message = advised("It is rough", "; try --fine.")
    >>> message, without_advice(message)
    ('It is rough; try --fine.', 'It is rough.')
    """
    message = Advised(finding + advice)
    message.finding = finding and finding.removesuffix(".") + "."
    return message


def without_advice(message: str) -> str:
    return message.finding if isinstance(message, Advised) else message


def warn(message: str) -> None:
    """A warning in Python, where nobody sees a first line. The command line prints its notes."""
    if not _typed:
        warnings.warn(message, stacklevel=3)


def shortened(text: str, longest: int) -> str:
    """The text, cut with an ellipsis if it has more than `longest` characters."""
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str, longest: int = 200) -> str:
    """A user's text as it goes into a message. A survey's whole question may be a name."""
    return repr(shortened(text, longest))


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Sequence[str], most: int = 12) -> str:
    """A list short enough for a one-line message."""
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def named(names: Sequence[str]) -> str:
    """Columns' names, quoted, for a one-line message."""
    return listed([quoted(name) for name in names])


def span(lower: int, upper: int) -> str:
    """A value that is known exactly ("3"), or else its bounds ("3 to 5")."""
    return str(lower) if lower == upper else f"{lower} to {upper}"
