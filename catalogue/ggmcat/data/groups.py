"""The groups that the user puts the variables in, by which a network is coloured."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from ggmcat.io.files import PathLike, is_workbook, read_errors, read_text, source_name
from ggmcat.io.tables.dialect import find_separator
from ggmcat.io.tables.workbooks import workbook_rows
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

GroupsLike = Mapping[Any, Any] | Sequence[Any] | PathLike

MAX_GROUPS = 40  # as many as there are colours

_EXAMPLE = '"size=height,mass;light=sun*"'


def groups_on(variables: Sequence[str], groups: GroupsLike, notes: list[str]) -> dict[str, str]:
    """The group of each variable that has one.

    `groups` maps each variable to its group, or each group to a list of variables. It may also be
    a group for each variable in turn, a data frame of two columns, or what `_read` takes.
    """
    group_of: dict[str, str] = {}
    unknown = []
    for pattern, group in _pairs(groups, variables):
        if not (names := _matches(pattern, variables)):
            unknown.append(pattern)
        for name in names:
            if group_of.setdefault(name, group) != group:
                both = f"{quoted(group_of[name])} and {quoted(group)}"
                raise GgmcatError(f"{quoted(name)} is in two groups, {both}; it can have one.")
    if not group_of:
        raise GgmcatError(f"{option('groups')} names none of the variables: {named(variables)}.")
    if (count := len(set(group_of.values()))) > MAX_GROUPS:
        raise GgmcatError(f"There are {count:,} groups, but only {MAX_GROUPS} colours.")
    if unknown:
        notes.append(f"{option('groups')} has names that are no variables: {named(unknown)}.")
    return group_of


def _read(source: PathLike) -> GroupsLike:
    """The groups in a file of two columns, or in text such as "size=height,mass;light=sun*"."""
    if not os.path.exists(source):
        if "=" in str(source):
            return _from_text(str(source))
        raise GgmcatError(
            f"{option('groups')} needs a file, or groups such as {_EXAMPLE}; "
            f"there is no file {quoted(str(source), 200)}."
        )
    with read_errors(source_name(source)):
        if is_workbook(source):
            return pd.DataFrame(workbook_rows(source)[0])
        lines = read_text(source).splitlines()
    try:
        rows = list(csv.reader(lines, delimiter=find_separator(lines), skipinitialspace=True))
    except csv.Error as error:
        raise GgmcatError(f"Cannot read {source_name(source)}: {error}.") from None
    return pd.DataFrame(zip_longest(*rows)).T  # the rows may differ in length


def _from_text(text: str) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for part in filter(str.strip, text.split(";")):
        if part.count("=") != 1:
            raise GgmcatError(
                f"{quoted(part)} in {option('groups')} is not one group. Write groups as "
                f"{_EXAMPLE}, with a semicolon between them."
            )
        group, names = part.split("=")
        members.setdefault(group.strip(), []).extend(filter(None, map(str.strip, names.split(","))))
    return members


def _pairs(groups: Any, variables: Sequence[str]) -> list[tuple[str, str]]:
    """Each variable, or pattern such as `A*`, with its group."""
    if isinstance(groups, str | os.PathLike):
        groups = _read(groups)
    if isinstance(groups, pd.DataFrame):
        return _from_columns(groups, variables)
    if isinstance(groups, pd.Series) and not isinstance(groups.index, pd.RangeIndex):
        groups = groups.to_dict()
    if isinstance(groups, Mapping):
        pairs = []
        for key, value in groups.items():
            pairs += [(name, key) for name in value] if is_list_like(value) else [(key, value)]
    elif not _is_flat_list(groups):
        raise GgmcatError(
            f"{option('groups')} needs a group for each variable in turn, or a dictionary such as "
            '{"size": ["height", "mass"]}.'
        )
    elif len(groups) == len(variables):
        pairs = list(zip(variables, groups, strict=True))
    else:
        raise GgmcatError(
            f"{option('groups')} lists {len(groups):,} groups for {len(variables):,} variables."
        )
    return [(str(name), _text(group)) for name, group in pairs if _text(group)]


def _is_flat_list(groups: Any) -> bool:
    is_list = isinstance(groups, Sized) and is_list_like(groups, allow_sets=False)
    return is_list and not any(map(is_list_like, groups))


def _from_columns(table: pd.DataFrame, variables: Sequence[str]) -> list[tuple[str, str]]:
    """The column that names the most variables has the variables, and the next has the groups."""
    columns = [column for column in table.map(_text).to_numpy().T.tolist() if any(column)]
    if len(columns) < 2:
        raise GgmcatError(f"{option('groups')} needs two columns: the variables, and their groups.")
    place = max(range(len(columns)), key=lambda k: len(set(variables) & set(columns[k])))
    others = columns[place + 1 :] + columns[:place][::-1]
    partner = max(others, key=lambda column: any(column[1:]))  # skip one that has only a heading
    pairs = [pair for pair in zip(columns[place], partner, strict=True) if all(pair)]
    has_header = bool(pairs) and not _matches(pairs[0][0], variables)
    return pairs[has_header:]


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _matches(pattern: str, variables: Iterable[str]) -> list[str]:
    return [pattern] if pattern in variables else [v for v in variables if fnmatchcase(v, pattern)]
