"""The groups by which a network's variables are coloured."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from pandas.api.types import is_list_like

from ggmcat.io.files import PathLike, is_workbook, read_text
from ggmcat.io.output import note
from ggmcat.io.tables.dialect import find_separator
from ggmcat.io.tables.workbooks import workbook_rows
from ggmcat.report.plots.network.drawing import PLAIN_FILL
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

GroupsLike = Mapping[Any, Any] | Sequence[Any] | PathLike

_EXAMPLE = '"size=height,mass;light=sun*"'

# Okabe and Ito's palette, which colour-blind readers can tell apart, and then five more.
_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00"]
_COLOURS += ["#332288", "#999933", "#882255", "#aaddcc", "#444444"]
_MANY_COLOURS = [to_hex(colormaps[name](k)) for name in ("tab20", "tab20b") for k in range(20)]


def colour_by_group(
    groups: GroupsLike | None, variables: Sequence[str]
) -> tuple[list[str], dict[str, str]]:
    """The colour of each variable, and that of each group. A variable in no group stays plain.

    `groups` maps each variable to its group, or each group to a list of variables. It may also be
    a group for each variable in turn, a data frame of two columns, or what `read_groups` takes.
    """
    group_of = {} if groups is None else _assign(_pairs(groups, variables), variables)
    names = list(dict.fromkeys(group_of.values()))
    palette = _COLOURS if len(names) <= len(_COLOURS) else _MANY_COLOURS
    if len(names) > len(palette):
        raise GgmcatError(f"There are {len(names):,} groups, but only {len(palette)} colours.")
    colours = dict(zip(names, palette, strict=False))
    return [colours.get(group_of.get(name, ""), PLAIN_FILL) for name in variables], colours


def read_groups(source: PathLike) -> GroupsLike:
    """The groups in a file of two columns, or in text such as "size=height,mass;light=sun*"."""
    if not os.path.exists(source):
        if "=" in str(source):
            return _from_text(str(source))
        raise GgmcatError(
            f"{option('groups')} needs a file, or groups such as {_EXAMPLE}; "
            f"there is no file {quoted(str(source), 200)}."
        )
    if is_workbook(source):
        return pd.DataFrame(workbook_rows(source)[0])
    lines = read_text(source).splitlines()
    rows = csv.reader(lines, delimiter=find_separator(lines), skipinitialspace=True)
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
        groups = read_groups(groups)
    if isinstance(groups, pd.DataFrame):
        return _from_columns(groups, variables)
    if isinstance(groups, pd.Series) and not isinstance(groups.index, pd.RangeIndex):
        groups = groups.to_dict()
    if isinstance(groups, Mapping):
        pairs = []
        for key, value in groups.items():
            pairs += [(name, key) for name in value] if is_list_like(value) else [(key, value)]
    elif len(groups) == len(variables):
        pairs = list(zip(variables, groups, strict=True))
    else:
        raise GgmcatError(
            f"{option('groups')} lists {len(groups):,} groups for {len(variables):,} variables."
        )
    return [(str(name), _text(group)) for name, group in pairs if _text(group)]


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


def _assign(pairs: list[tuple[str, str]], variables: Sequence[str]) -> dict[str, str]:
    group_of: dict[str, str] = {}
    unknown = []
    for pattern, group in pairs:
        if not (names := _matches(pattern, variables)):
            unknown.append(pattern)
        for name in names:
            if group_of.setdefault(name, group) != group:
                both = f"{quoted(group_of[name])} and {quoted(group)}"
                raise GgmcatError(f"{quoted(name)} is in two groups, {both}; it can have one.")
    if not group_of:
        raise GgmcatError(f"{option('groups')} names none of the variables: {named(variables)}.")
    if unknown:
        note(f"{option('groups')} has names that are not among the variables: {named(unknown)}.")
    return group_of
