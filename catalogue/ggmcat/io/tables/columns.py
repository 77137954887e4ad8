"""Columns by name: their default names, and those that a user's names and patterns stand for."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import count

from ggmcat.io.tables.file_options import Options
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, quoted

INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|row\.?names|\.\.\.1")
"""What pandas and R call a column of row names."""


def default_names(columns: int) -> list[str]:
    """The names of columns that have none."""
    return [f"V{number}" for number in range(1, columns + 1)]


def matches(pattern: str, names: Sequence[str]) -> list[int]:
    """The column of this name, or else those that fit it, with * for any text and ? for a letter.

    >>> matches("Q*", ["age", "Q1", "Q2"]), matches("* [mm]", ["size [mm]", "m"])
    ([1, 2], [0])
    """
    if pattern in names:
        return [names.index(pattern)]
    plain_brackets = pattern.replace("[", "[[]")  # in a name they hold units
    return [k for k, name in enumerate(names) if name and fnmatchcase(name, plain_brackets)]


def matching(patterns: Sequence[str], names: Sequence[str]) -> list[int]:
    """The columns that these names and patterns stand for, in the order asked for."""
    found = [matches(pattern, names) or [position_of(pattern, names)] for pattern in patterns]
    return list(dict.fromkeys(column for columns in found for column in columns))


def in_use(names: Sequence[str], options: Options) -> list[int]:
    """The columns that the options `columns` and `exclude` leave, in the order asked for."""
    wanted, excluded = options.get("columns"), set(matching(options.get("exclude", ()), names))
    chosen = range(len(names)) if wanted is None else matching(wanted, names)
    return [column for column in chosen if column not in excluded]


def position_of(name: str, names: Sequence[str]) -> int:
    if name in names:
        return names.index(name)
    spellings = {known.casefold(): known for known in names if known}
    near = [spellings[match] for match in get_close_matches(name.casefold(), spellings, 1)]
    hint = f"Did you mean {named(near)}?" if near else f"There are {named(names)}."
    raise GgmcatError(f"There is no column {quoted(name)}. {hint}")


def made_distinct(names: Sequence[str]) -> list[str]:
    """The names with a number after each repeat, as pandas and R give them.

    >>> made_distinct(["ease", "grip", "ease", "", ""])
    ['ease', 'grip', 'ease.1', '', '']
    """
    distinct, taken, seen = [], set(names), set[str]()
    for name in names:
        if name in seen and name:
            name = next(new for k in count(1) if (new := f"{name}.{k}") not in taken)
        taken.add(name)
        seen.add(name)
        distinct.append(name)
    return distinct
