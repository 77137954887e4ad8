"""Edge lists in files. A line that does not fit the grammar is refused, never read as something.

Each line holds one of these, and all hold the same kind:

- edges written `a-b`, with commas between them;
- the two ends of an edge, perhaps after a row's number and before numbers such as a weight;
- anything, under a header that names the columns of the two ends.

One name alone is an isolated vertex.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ggmcat.graphs.forms.parse import EDGE_LIST, parse_walks, require_no_stray_edge
from ggmcat.graphs.forms.reading import Reading, read_walks, require_no_loop
from ggmcat.io.graph_files.headers import (
    FIELD_BREAK,
    Header,
    counts_rows,
    heads_numbers,
    named_ends,
)
from ggmcat.io.graph_files.lines import Line, LineError, is_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, quoted

_ADD_A_HEADER = "put the header from,to above the edges"
_MISSING = ("NA", "NaN", "nan", "N/A", "#N/A", "<NA>", "NULL", "None")
_WHOLE = re.compile(r"-?\d+([.,]0*|([.,]\d+)?e\+\d+)?")
_FOREIGN = re.compile(r"""[{}<>=;"?~^`\\]|^[*@(\[']|[:,]$|^[^(]*\)|\([^)]*$|^[^\[]*]|\[[^\]]*$""")
_FOOTNOTE = re.compile(r"(?i)(grand )?(total|sum|count)s?\b.*|.*(: |=).*|.*\S \S.*[.:]")


class Walk(NamedTuple):
    """An edge, a path such as a-b-c, or a lone vertex; and the line that it is on."""

    line: Line
    names: list[str]


def read_edge_list(
    lines: list[Line], known: Collection[str], has_header: bool | None, blanks: Collection[str]
) -> Reading:
    """The graph in some lines.

    `known` names are beyond doubt, `blanks` stand for an empty cell, and `has_header` is None
    unless the user has said.
    """
    form = EDGE_LIST
    if has_header is not False and (header := named_ends(lines)):
        rows = _aligned(header, lines[header.place + 1 :])
        walks = list(_under_header(header, rows))
        form += _zero_weights(header, rows)
    else:
        walks = _without_names_for_ends(lines, known, has_header)
    walks = _spelled_alike(
        [Walk(line, [n for n in names if n not in blanks]) for line, names in walks]
    )
    _check_names(walks, known)
    return read_walks([walk.names for walk in walks] or [[name] for name in known], form)


def _aligned(header: Header, rows: list[Line]) -> list[Line]:
    """The rows without the row names that R's write.table gives no heading."""
    if rows and all(len(row.fields) == len(header.columns) + 1 for row in rows):
        firsts = [row.fields[0] for row in rows]
        if all(row.text.startswith('"') for row in rows) and len(set(firsts)) == len(firsts):
            lasts_are_weights = all(is_number(row.fields[-1]) for row in rows)
            if all(map(str.isdigit, firsts)) or not lasts_are_weights:
                return [row._replace(fields=row.fields[1:]) for row in rows]
        if counts_rows(firsts) and not all(is_number(row.fields[-1]) for row in rows):
            return [row._replace(fields=row.fields[1:]) for row in rows]
    for row in rows:
        if any(field not in ("", "{}") for field in row.fields[len(header.columns) :]):
            raise LineError(
                row.number,
                f"{quoted(row.text)} has more cells than the header. Give each column a heading, "
                "and put quotes around a name that holds the separator.",
            )
    return rows


def _under_header(header: Header, rows: list[Line]) -> Iterator[Walk]:
    if header.columns[header.ends[1] + 1 :][:1] == ["probability"] and "a" in header.columns:
        raise GgmcatError(
            "It lists every pair with its probability, which is no one graph. Keep the rows that "
            "are edges, under the header from,to."
        )
    arcs = {}
    for row in rows:
        if len(row.fields) == 1 and FIELD_BREAK.search(row.fields[0]) and row.text[0] != '"':
            raise LineError(
                row.number,
                f"{quoted(row.text)} is not separated as the other lines are. If it is one "
                "isolated vertex, put quotes around it.",
            )
        if [field.lower() for field in row.fields] == header.columns and len(row.fields) > 1:
            continue  # the header again, where two files were joined
        ends = [row.fields[end] for end in header.ends if any(row.fields[end : end + 1])]
        if "directed" in map(str.lower, _cell(header, row, "type")):  # as Gephi marks an arc
            arcs[tuple(ends)] = row
        yield Walk(row, ends)
    for ends, row in arcs.items():  # type: ignore[assignment]
        if ends[::-1] not in arcs:
            raise LineError(row.number, "the edge is directed; set its Type to Undirected.")


def _cell(header: Header, row: Line, *names: str) -> list[str]:
    return [field for name, field in zip(header.columns, row.fields, strict=False) if name in names]


def _zero_weights(header: Header, rows: list[Line]) -> str:
    weights = (weight for row in rows for weight in _cell(header, row, "weight", "value", "freq"))
    zeros = sum(map(_is_zero, weights))
    return f", with {counted(zeros, 'edge')} of weight 0 kept" if zeros else ""


def _is_zero(field: str) -> bool:
    return bool(re.fullmatch(r"(?i)-?0*[.,]?0+(e[-+]0+)?|false", field))


def _without_names_for_ends(
    lines: list[Line], known: Collection[str], has_header: bool | None
) -> list[Walk]:
    """Edges under no header, or under one that does not say which columns hold the ends."""
    is_dashed = _is_dashed(lines, known)
    if has_header is None and not is_dashed and heads_numbers(lines[0], lines[1:]):
        has_header = not all(field in known for field in lines[0].filled) or None
    lines = lines[1:] if has_header else lines
    walks = list(_dashed(lines, known) if is_dashed else _in_columns(lines))
    for line, names in walks:
        for name in names:
            if name not in known and _FOREIGN.search(name):
                raise LineError(
                    line.number,
                    f"{quoted(line.text)} is not an edge, nor in a format that ggmcat reads. If "
                    f"{quoted(name)} is a vertex, {_ADD_A_HEADER}.",
                )
    if has_header is None and len(lines) > 1:
        _refuse_a_heading(walks, known, is_dashed)
        _refuse_counts(walks)
    if not is_dashed and all(
        re.fullmatch(r"[kK]\d+(,\d+)+|[A-Za-z]\d+", line.text) for line in lines
    ):
        raise GgmcatError(
            "The lines could be names of graphs or edges. Give names as arguments, or "
            f"{_ADD_A_HEADER}."
        )
    return walks


def _is_dashed(lines: list[Line], known: Collection[str]) -> bool:
    """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
    dashed, pairs, plain_pairs = list[Line](), list[Line](), list[Line]()
    for line in lines:
        cells = line.filled[:2] + [field for field in line.filled[2:] if not is_number(field)]
        has_dash = any(
            ("-" in cell and cell not in known and not is_number(cell)) or cell == "-"
            for cell in cells
        )
        if len(cells) == 2 or cells[2:] == ["{}"]:
            (pairs if has_dash else plain_pairs).append(line)
        elif has_dash:
            dashed.append(line)
    if len(lines) == 1 or not (dashed or pairs):
        return bool(dashed or pairs)
    if dashed and not any(re.search("[,;\t]", line.text) for line in plain_pairs):
        return True
    if plain_pairs and not dashed:
        return False
    raise LineError(
        (dashed or pairs)[0].number,
        "these could be edges written a-b, or pairs of names with dashes. Give each edge its own "
        f"line, or {_ADD_A_HEADER}.",
    )


def _dashed(lines: list[Line], known: Collection[str]) -> Iterator[Walk]:
    for line in lines:
        text = line.filled[0] if len(line.filled) == 1 else line.text
        try:
            yield from (Walk(line, names) for names in parse_walks(text, known))
        except GgmcatError as fault:
            raise LineError(line.number, fault) from None


def _in_columns(lines: list[Line]) -> Iterator[Walk]:
    start = int(_has_row_numbers(lines))
    for line in lines:
        ends, rest = line.fields[start : start + 2], list(filter(None, line.fields[start + 2 :]))
        if not all(is_number(field) or field == "{}" for field in rest):
            fault = "has more than the two ends of an edge and its weights"
        elif any(map(_is_zero, rest[:1])):
            fault = "has a weight of 0, so it may be no edge"
        elif any(
            is_number(end) and end[-1].isdigit() and not _WHOLE.fullmatch(end) for end in ends
        ):
            fault = "holds a fraction, where an edge has a vertex"
        else:
            yield Walk(line, list(filter(None, ends)))
            continue
        raise LineError(
            line.number,
            f"{quoted(line.text)} {fault}. If each line is an edge, put a header such as "
            "from,to,weight above them.",
        )
    _refuse_neighbour_lists(lines, start)


def _has_row_numbers(lines: list[Line]) -> bool:
    """Whether three columns are a row's number and an edge, rather than an edge and a weight."""
    if not all(len(line.fields) > 2 for line in lines):
        return False
    if not counts_rows([line.fields[0] for line in lines]):
        return False
    thirds = {line.fields[2] for line in lines} - {"{}"}
    if not all(map(is_number, thirds)) or lines[0].text.startswith('"'):
        return True
    if len(thirds) > 1 and all(map(str.isdigit, thirds)):
        raise LineError(
            lines[0].number,
            "the first column could number the rows or hold vertices. Put a header such as "
            "id,from,to or from,to,weight above the columns.",
        )
    return False


def _refuse_neighbour_lists(lines: list[Line], start: int) -> None:
    """Lines such as `1 2 3` may give a vertex and all of its neighbours."""
    rows = [line.filled[start:] for line in lines]
    long = [line for line, row in zip(lines, rows, strict=True) if len(row) > 2]
    vertices = {name for row in rows for name in row[:2]}
    has_line_each = len({row[0] for row in rows if row}) == len(rows)
    if (
        long
        and has_line_each
        and all(vertices.issuperset(row) and len(set(row)) == len(row) for row in rows)
    ):
        raise LineError(
            long[0].number,
            f"{quoted(long[0].text)} could be a weighted edge or a list of neighbours. Put the "
            "header from,to,weight above edges, or give lists of neighbours the ending .adjlist.",
        )


def _refuse_a_heading(walks: list[Walk], known: Collection[str], is_dashed: bool) -> None:
    """Words on the first line that the rest of the graph never mentions may be no vertices."""
    line = walks[0].line
    uses = Counter(name for walk in walks for name in walk.names)
    first = [walk.names for walk in walks if walk.line is line]
    names = [name for walk in first for name in walk]
    is_weighted = len(line.filled) > 2 and len(line.filled) == len(walks[-1].line.filled)
    if any(len(walk) > 1 for walk in first) and (
        is_dashed or is_weighted or max(uses.values()) == 1
    ):
        return
    if all(uses[name] == 1 and not name.isdigit() and name not in known for name in names):
        remedy = "move it down" if is_dashed else _ADD_A_HEADER
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be a heading or part of the graph. Start a heading "
            f"with #; if it is not one, {remedy}.",
        )


def _refuse_counts(walks: list[Walk]) -> None:
    """Many programs begin with the number of vertices, and often that of edges too."""
    (line, first), *rest = walks
    if not first or not all(name.isdecimal() and len(name) < 10 for name in first):
        return
    counts = list(map(int, first))
    names = {name for walk in rest for name in walk.names}
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 10]
    vertices, edges = max([len(names), *numbers]), sum(len(walk.names) > 1 for walk in rest)
    could_count = (
        any(
            order >= vertices and edges in (size, 2 * size)
            for order, size in (counts, counts[::-1])
        )
        if len(counts) == 2
        else len(counts) == 1 and (counts[0] >= vertices or counts[0] == edges)
    )
    if could_count and "-" not in line.text and edges > 1:
        raise LineError(
            line.number,
            f"{quoted(line.text)} could be counts of vertices and edges, or part of the graph. "
            f"Delete counts, and give each isolated vertex a line; or {_ADD_A_HEADER}.",
        )


def _spelled_alike(walks: list[Walk]) -> list[Walk]:
    """A column with a blank cell is saved as 2.0 by pandas, and that is the vertex 2."""
    numbers = {
        name for walk in walks for name in walk.names if is_number(name) and name[-1].isdigit()
    }
    plain = {}
    if all(map(_WHOLE.fullmatch, numbers)):
        values = {
            name: float(name.replace(",", "."))
            for name in numbers
            if not name.lstrip("-").isdigit()
        }
        if all(value.is_integer() for value in values.values()):
            plain = {name: f"{value:.0f}" for name, value in values.items()}
    return [Walk(line, [plain.get(name, name) for name in names]) for line, names in walks if names]


def _check_names(walks: Sequence[Walk], known: Collection[str]) -> None:
    joined = {name for walk in walks if len(walk.names) > 1 for name in walk.names}
    most_words = max((len(name.split()) for name in joined), default=1)
    spellings: dict[str, str] = {}
    for line, names in walks:
        try:
            require_no_loop(names)
        except GgmcatError as fault:
            raise LineError(line.number, fault) from None
        for name in names:
            if name in known:
                continue
            if name in _MISSING and f'"{name}"' not in line.text:
                raise LineError(
                    line.number,
                    f"{name} could be a missing end or a vertex. Leave the cell empty, or put "
                    "quotes around the name.",
                )
            if name not in joined and (
                _FOOTNOTE.fullmatch(name) or len(name.split()) > most_words + 2
            ):
                raise LineError(
                    line.number,
                    f"{quoted(name)} would be an isolated vertex, but looks like a note. Start a "
                    "note with #, or rename the vertex.",
                )
            # Two spellings of one word would split a vertex. Symbols such as x and X may differ.
            word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            if len(word) > 2 and spellings.setdefault(word, name) != name:
                raise LineError(
                    line.number,
                    f"{quoted(spellings[word])} and {quoted(name)} may be one vertex; spell them "
                    "alike, or make them differ in more than letter case.",
                )
    require_no_stray_edge(
        [walk.names for walk in walks if walk.names[0] not in known or walk.names[1:]]
    )
