"""Edge lists in files. A line that does not fit the grammar is refused, never read as something.

Each line holds one of these, and all lines hold the same kind:

- edges written `a-b`, with commas between them;
- the two ends of an edge, perhaps after a row's name and before numbers such as a weight;
- any cells, under a header that names the columns of the two ends.

One name alone is an isolated vertex.
"""

import re
from collections.abc import Collection, Iterator

from ggmcat.graphs.forms.interpretation import Reading, read_walks
from ggmcat.graphs.forms.parse import EDGE_LIST, parse_walks
from ggmcat.io.export import as_given
from ggmcat.io.graph_files import doubts
from ggmcat.io.graph_files.doubts import ADD_A_HEADER, Walk
from ggmcat.io.graph_files.headers import (
    FIELD_BREAK,
    FIT_HEADER,
    POSTERIOR_HEADER,
    Header,
    named_ends,
    other_header,
    without_row_names,
)
from ggmcat.io.graph_files.lines import Line, LineError, is_value, is_weight, on_line
from ggmcat.io.tables.numbers import to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, quoted

_FLOAT = re.compile(r"-?(\d+[.,]\d*|[.,]\d+|\d+(?=e))(e[-+]\d+)?", re.ASCII | re.IGNORECASE)
_WEIGHTS = ("weight", "value", "freq")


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
        walks = list(_under_named_ends(header.columns, header.ends, rows))
        weights = (cell for row in rows for cell in _cells(header.columns, row, _WEIGHTS))
        if zeros := sum(to_number(weight) == 0 for weight in weights):
            form += f", with {counted(zeros, 'edge')} of weight 0 kept"
        if header.columns[:3] == FIT_HEADER:
            walks = [
                Walk(line, [name if name in known else as_given(name) for name in names])
                for line, names in walks
            ]
            if not known:
                form += ", with no isolated variables, which only fit's JSON and GraphML keep"
    else:
        is_dashed = not header and rows is below and _is_dashed(rows, known)
        walks = list(_with_dashes(rows, known) if is_dashed else _in_columns(rows))
        doubts.refuse_other_formats(walks, known, is_dashed)
        if not header and has_header is None:
            doubts.refuse_a_heading(walks, known, is_dashed)
            doubts.refuse_counts(walks)
    walks = _with_plain_names(walks, known, blanks)
    doubts.refuse_doubtful_names(walks, known)
    return read_walks([walk.names for walk in walks] or [[name] for name in known], form)


def _under_named_ends(
    columns: list[str], ends: tuple[int, int], rows: list[Line]
) -> Iterator[Walk]:
    if columns[ends[0] : ends[0] + 3] == POSTERIOR_HEADER:
        raise GgmcatError(
            "It lists every pair with its probability, which is no one graph. Keep the rows that "
            "are edges, under the header from,to."
        )
    arcs: dict[tuple[str, ...], Line] = {}
    for row in rows:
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
        names = [row.fields[end] for end in ends if any(row.fields[end : end + 1])]
        if "directed" in map(str.lower, _cells(columns, row, ["type"])):  # as Gephi marks an arc
            arcs[tuple(names)] = row
        if list(map(str.lower, row.fields)) != columns:  # joined files repeat the header
            yield Walk(row, names)
    for arc, row in arcs.items():
        if arc[::-1] not in arcs:
            raise LineError(row.number, "the edge is directed; set its Type to Undirected.")


def _cells(columns: list[str], row: Line, wanted: Collection[str]) -> list[str]:
    return [cell for name, cell in zip(columns, row.fields, strict=False) if name in wanted]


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


def _with_dashes(lines: list[Line], known: Collection[str]) -> Iterator[Walk]:
    for line in lines:
        with on_line(line):
            walks = parse_walks(line.filled[0] if len(line.filled) == 1 else line.text, known)
        yield from (Walk(line, names) for names in walks)


def _in_columns(lines: list[Line]) -> Iterator[Walk]:
    fractions = set(filter(_is_fraction, {end for line in lines for end in line.fields[:2]}))
    for line in lines:
        ends, rest = line.fields[:2], line.fields[2:]
        if rest and not all(map(is_weight, rest)):
            fault = "has more than the two ends of an edge and its weights"
        elif rest and to_number(next(filter(None, rest), "")) == 0:
            fault = "has a weight of 0, so it may be no edge"
        elif not fractions.isdisjoint(ends):
            fault = "holds a fraction, where an edge has a vertex"
        else:
            yield Walk(line, list(filter(None, ends)))
            continue
        raise LineError(
            line.number,
            f"{quoted(line.text)} {fault}. If each line is an edge, put a header such as "
            "from,to,weight above them.",
        )


def _with_plain_names(
    walks: list[Walk], known: Collection[str], blanks: Collection[str]
) -> list[Walk]:
    """Without blanks, and with 2 for 2.0, as pandas saves a column that has an empty cell."""
    names = {name for walk in walks for name in walk.names}
    plain = {}
    if not any(map(_is_fraction, names)):  # beside 1.1, the name 2.0 is meant as it stands
        floats = filter(_FLOAT.fullmatch, names.difference(known))
        plain = {name: f"{to_number(name):.0f}" for name in floats}
    if plain or blanks:
        walks = [
            Walk(line, [plain.get(name, name) for name in names if name not in blanks])
            for line, names in walks
        ]
    return [walk for walk in walks if walk.names]


def _is_fraction(name: str) -> bool:
    return bool(_FLOAT.fullmatch(name) and (to_number(name) or 0) % 1)
