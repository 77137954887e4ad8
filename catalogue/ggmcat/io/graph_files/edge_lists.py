"""Edge lists in files. A line that does not fit the grammar is refused, never read as something.

Each line holds one of these, and all lines hold the same kind:

- edges written `a-b`, with commas between them;
- the two ends of an edge, perhaps after a row's name and before numbers such as a weight;
- any cells, under a header that names the columns of the two ends.

One name alone is an isolated vertex.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from operator import eq

from ggmcat.graphs.codes import MAX_VERTICES
from ggmcat.graphs.forms.interpretation import Reading, read_walks
from ggmcat.graphs.forms.parse import EDGE_LIST, parse_walks
from ggmcat.io.export import as_given
from ggmcat.io.graph_files import doubts
from ggmcat.io.graph_files.doubts import ADD_A_HEADER
from ggmcat.io.graph_files.headers import (
    FIELD_BREAK,
    FIT_HEADER,
    POSTERIOR_HEADER,
    Header,
    named_ends,
    other_header,
    without_row_names,
)
from ggmcat.io.graph_files.lines import Line, LineError, is_value, is_weight
from ggmcat.io.graph_files.walks import Walks
from ggmcat.io.tables.numbers import to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, quoted

_FLOAT = re.compile(r"-?(\d+[.,]\d*|[.,]\d+|\d+(?=e))(e[-+]\d+)?", re.ASCII | re.IGNORECASE)
_WEIGHTS = ("weight", "value", "freq")


class TooManyVertices(GgmcatError):
    """The one fault that the first lines of a list can show for certain."""


def read_edge_list(
    lines: list[Line], known: Collection[str], has_header: bool | None, blanks: Collection[str]
) -> Reading:
    """The graph in some lines.

    `known` names are vertices beyond doubt, `blanks` stand for an empty cell, and `has_header` is
    None unless the user has said.
    """
    header = None if has_header is False else named_ends(lines) or other_header(lines, known)
    if has_header and not header:
        header = Header(0, lines[0].fields, None)
    below = lines[header.place + 1 :] if header else lines
    rows, form = without_row_names(header, below), EDGE_LIST
    if header and header.ends:
        walks = _under_named_ends(header.columns, header.ends, rows)
        weights = Counter(_cells(header.columns, rows, _WEIGHTS))
        if zeros := sum(count for weight, count in weights.items() if to_number(weight) == 0):
            form += f", with {counted(zeros, 'edge')} of weight 0 kept"
        if header.columns[:3] == FIT_HEADER:
            walks = _renamed(walks, {name: as_given(name) for name in walks.uses}, known)
            if not known:
                form += ", with no isolated variables, which only fit's JSON and GraphML keep"
    else:
        is_dashed = not header and rows is below and _is_dashed(rows, known)
        walks = _with_dashes(rows, known) if is_dashed else _in_columns(rows)
        doubts.refuse_other_formats(walks, known, is_dashed)
        if not header and has_header is None:
            doubts.refuse_a_heading(walks, known, is_dashed)
            doubts.refuse_counts(walks)
    walks = _renamed(_renamed(walks, dict.fromkeys(blanks, "")), _whole_numbers(walks.uses), known)
    if len(walks.uses) > MAX_VERTICES:
        raise TooManyVertices(f"The graph has more than {MAX_VERTICES:,} vertices, the limit.")
    try:
        reading = read_walks(walks.names if walks.uses else [[name] for name in known], form)
    except GgmcatError as fault:
        for line, walk in zip(walks.lines, walks.names, strict=True):
            if any(map(eq, walk, walk[1:])):
                raise LineError(line.number, fault) from None
        raise
    doubts.refuse_doubtful_names(walks, known)
    return reading


def _under_named_ends(columns: list[str], ends: tuple[int, int], rows: list[Line]) -> Walks:
    if columns[ends[0] : ends[0] + 3] == POSTERIOR_HEADER:
        raise GgmcatError(
            "It lists every pair with its probability, which is no one graph. Keep the rows that "
            "are edges, under the header from,to."
        )
    for row in (row for row in rows if len(row.fields) != len(columns)):
        if len(row.fields) == 1 and FIELD_BREAK.search(row.fields[0]) and row.text[0] != '"':
            raise LineError(
                row.number,
                f"{quoted(row.text)} is not separated as the other lines are. If it is one "
                "isolated vertex, put quotes around it.",
            )
        if not all(map(is_weight, row.fields[len(columns) :])):
            raise LineError(
                row.number,
                f"{quoted(row.text)} has more cells than the header. Give each column a heading, "
                "and put quotes around a name that holds the separator.",
            )
    # Joined files repeat the header.
    rows = [row for row in rows if list(map(str.lower, row.fields)) != columns]
    a, b = ends
    names = [list(filter(None, row.fields[a : b + 1 : b - a])) for row in rows]
    kinds = zip(_cells(columns, rows, ["type"]), names, rows, strict=False)  # as Gephi marks an arc
    arcs = {tuple(walk): row for kind, walk, row in kinds if kind.lower() == "directed"}
    for arc, row in arcs.items():
        if arc[::-1] not in arcs:
            raise LineError(row.number, "the edge is directed; set its Type to Undirected.")
    return Walks(rows, names)


def _cells(columns: list[str], rows: list[Line], wanted: Collection[str]) -> list[str]:
    """The cells of the first column that has a wanted heading, if any has."""
    for column in (column for column, name in enumerate(columns) if name in wanted):
        return [row.fields[column] if column < len(row.fields) else "" for row in rows]
    return []


def _is_dashed(lines: list[Line], known: Collection[str]) -> bool:
    """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
    if not any("-" in line.text for line in lines):
        return False
    # Lines such as "a-b-c", lines such as "IL-6,IL-8" that could be either, and plain pairs.
    dashed, either, pairs = list[Line](), list[Line](), list[Line]()
    for line in lines:
        filled = line.filled
        cells = filled[:2] + [cell for cell in filled[2:] if not is_weight(cell)]
        has_dash = any("-" in cell and cell not in known and not is_value(cell) for cell in cells)
        if len(cells) == 2:
            (either if has_dash and line.text[0] != '"' else pairs).append(line)
        elif has_dash:
            dashed.append(line)
    if len(lines) == 1 or not (dashed or either):
        return bool(dashed or either)
    if dashed and not any(re.search("[,;\t]", line.text) for line in pairs):
        return True
    if pairs and not dashed:
        return False
    raise LineError(
        (dashed or either)[0].number,
        "these could be edges written a-b, or pairs of names with dashes. Give each edge its own "
        f"line, or {ADD_A_HEADER}.",
    )


def _with_dashes(lines: list[Line], known: Collection[str]) -> Walks:
    walks = Walks([], [])
    for line in lines:
        try:
            found = parse_walks(line.filled[0] if len(line.filled) == 1 else line.text, known)
        except GgmcatError as fault:
            raise LineError(line.number, fault) from None
        walks.lines.extend([line] * len(found))
        walks.names.extend(found)
    return walks


def _in_columns(lines: list[Line]) -> Walks:
    walks = Walks(lines, [list(filter(None, line.fields[:2])) for line in lines])
    faults = [
        (walks.line_of(name), "holds a fraction, where an edge has a vertex")
        for name in filter(_is_fraction, walks.uses)
    ]
    # Many lines end alike, so each ending is judged once, on its first line.
    endings = {tuple(line.fields[2:]): line for line in reversed(lines)}
    for rest, line in endings.items():
        if not all(map(is_weight, rest)):
            faults.append((line, "has more than the two ends of an edge and its weights"))
        elif to_number(next(filter(None, rest), "")) == 0:
            faults.append((line, "has a weight of 0, so it may be no edge"))
    if faults:
        line, fault = min(faults)
        raise LineError(
            line.number,
            f"{quoted(line.text)} {fault}. If each line is an edge, put a header such as "
            "from,to,weight above them.",
        )
    return walks


def _renamed(walks: Walks, new: Mapping[str, str], known: Collection[str] = ()) -> Walks:
    """With new names, but for the `known` ones. A vertex whose new name is "" is left out."""
    new = {old: name for old, name in new.items() if name != old and old not in known}
    if not new:
        return walks
    renamed = (map(new.get, walk, walk) for walk in walks.names)
    return Walks(walks.lines, [list(filter(None, walk)) for walk in renamed])


def _whole_numbers(names: Collection[str]) -> dict[str, str]:
    """2 for 2.0, as pandas saves a column that has an empty cell. Beside 1.1 it stays 2.0."""
    if any(map(_is_fraction, names)):
        return {}
    return {name: f"{to_number(name) or 0:.0f}" for name in filter(_FLOAT.fullmatch, names)}


def _is_fraction(name: str) -> bool:
    return bool(_FLOAT.fullmatch(name) and (to_number(name) or 0) % 1)
