"""The groups that the user puts the variables in, by which a network is coloured."""

import os
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from ggmcat.io.files import PathLike, read_errors, read_text, source_name
from ggmcat.io.tables.cells import is_typed_file, split_rows, typed_rows
from ggmcat.io.tables.columns import matches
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
        if not (names := [variables[k] for k in matches(pattern, variables)]):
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
    with read_errors(name := source_name(source)):
        is_typed = is_typed_file(source)
        rows = typed_rows(source, {}, name) if is_typed else split_rows(read_text(source), {}, name)
    return pd.DataFrame(list(rows.values()))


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
    has_header = bool(pairs) and not matches(pairs[0][0], variables)
    return pairs[has_header:]


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
