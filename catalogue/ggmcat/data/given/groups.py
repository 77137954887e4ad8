"""The groups that the user puts the variables in, by which a network is coloured."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from ggmcat.io.files import PathLike, decode, in_file, opened
from ggmcat.io.tables.cells import columns_of, split_rows, typed_rows
from ggmcat.io.tables.columns import matches
from ggmcat.io.tables.file_options import names_in
from ggmcat.io.tables.numbers import spelled
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, named, option, quoted

GroupsLike = Mapping[Any, Any] | Sequence[Any] | PathLike

MAX_GROUPS = 40  # as many as there are colours


def groups_on(variables: Sequence[str], groups: GroupsLike, notes: list[str]) -> dict[str, str]:
    """The group of each variable that has one.

    `groups` maps each variable to its group, or each group to a list of variables. It may also be
    a group for each variable in turn, a data frame of two columns, a file of two columns, or
    text such as "size=height,mass;light=sun*".
    """
    group_of: dict[str, str] = {}
    unknown = []
    pairs = ((str(name), _text(group)) for name, group in _pairs(groups, variables))
    for pattern, group in filter(all, pairs):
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
        advice = f"{option('groups')} has names that are no variables: {named(unknown)}."
        notes.append(advised("", advice))
    return group_of


def _pairs(groups: Any, variables: Sequence[str]) -> list[tuple[Any, Any]]:
    """Each variable, or pattern such as `A*`, with its group."""
    if isinstance(groups, str | os.PathLike):
        return _in_file(groups, variables) if os.path.exists(groups) else _in_text(str(groups))
    if isinstance(groups, pd.DataFrame):
        return _in_rows(groups.to_numpy(object).tolist(), variables)
    if isinstance(groups, pd.Series) and not isinstance(groups.index, pd.RangeIndex):
        groups = groups.to_dict()
    if isinstance(groups, Mapping):
        pairs = []
        for key, value in groups.items():
            pairs += [(name, key) for name in value] if is_list_like(value) else [(key, value)]
        return pairs
    listed = list(groups) if is_list_like(groups, allow_sets=False) else []
    if len(listed) != len(variables) or any(map(is_list_like, listed)):
        raise GgmcatError(
            f"{option('groups')} needs a group for each of the {len(variables):,} variables in "
            'turn, or a dictionary such as {"size": ["height", "mass"]}.'
        )
    return list(zip(variables, listed, strict=True))


def _in_text(text: str) -> list[tuple[str, str]]:
    parts = [part.split("=") for part in text.split(";") if part.strip()]
    if any(len(part) != 2 for part in parts):
        raise GgmcatError(
            f"There is no file {quoted(text)}. {option('groups')} needs one, or groups with a "
            'semicolon between them, such as "size=height,mass;light=sun*".'
        )
    return [(name, group) for group, names in parts for name in names_in(names) if name]


def _in_file(path: PathLike, variables: Sequence[str]) -> list[tuple[str, str]]:
    with in_file(path):
        if (rows := typed_rows(Path(path), {})) is None:
            with opened(path) as stream:
                rows = split_rows(decode(stream.read()), {})
    return _in_rows(rows.values(), variables)


def _in_rows(rows: Iterable[list[Any]], variables: Sequence[str]) -> list[tuple[str, str]]:
    """The column that names the most variables has the variables, and the next has the groups."""
    texts = columns_of(list(map(_text, row)) for row in rows)
    columns = [column for column in texts if any(column[1:] or column)]
    if len(columns) < 2:
        raise GgmcatError(f"{option('groups')} needs two columns: the variables, and their groups.")
    place = max(range(len(columns)), key=lambda k: len(set(variables) & set(columns[k])))
    partner = columns[place + 1] if columns[place + 1 :] else columns[place - 1]
    pairs = [pair for pair in zip(columns[place], partner, strict=True) if all(pair)]
    has_header = bool(pairs) and not matches(pairs[0][0], variables)
    return pairs[has_header:]


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else spelled(cell).strip()
