"""Edge lists in files. Apart from lone vertices, all rows of a list hold the same one of these:

- edges written `a-b`, with commas between them;
- the two ends of an edge, and perhaps its weight;
- any cells, under a header that names the columns of the two ends.

Anything else is refused, with the advice to add such a header.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from operator import eq
from typing import Any, NamedTuple

from ggmcat.graphs.codes import MAX_VERTICES
from ggmcat.graphs.forms.interpretation import Reading, loop_error, read_walks, zero_weights
from ggmcat.graphs.forms.names import named_graph
from ggmcat.graphs.forms.parse import parse_walks, require_no_stray_edge
from ggmcat.io.export import as_given
from ggmcat.io.graph_files import headers
from ggmcat.io.graph_files.errors import ADD_A_HEADER, LineError
from ggmcat.io.graph_files.headers import FIT_HEADINGS, Header
from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.numbers import is_number, is_word, spelled, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

# R and pandas call an unnamed third column V3 and 2.
_WEIGHTS = ("weight", "value", "freq", "partial_correlation", "v3", "2")
_FLOAT = re.compile(r"-?(\d+[.,]\d*|[.,]\d+|\d+(?=e))(e[-+]\d+)?", re.ASCII | re.IGNORECASE)
_MISSING = re.compile(r"NA|NaN|nan|<NA>|None|(?i:#?n/a|null)|[-.?*]")
# The syntax of other formats. Brackets at the end of a name, as in "height (cm)", are not.
_SYNTAX = re.compile(r"""[{}<>=;"?~^`\\]|^[*@'(\[]|[:,]$""")


class Walks(NamedTuple):
    """Each lone vertex, edge or path such as a-b-c, with the number of its row."""

    rows: list[int]
    names: list[list[str]]

    def row_of(self, name: str) -> int:
        return next(row for row, walk in zip(*self, strict=True) if name in walk)


class TooManyVertices(GgmcatError):
    """The one fault that the first rows of a list can show for certain."""


class EdgeList:
    """The rows of an edge list, and its `text` if it is from a text file.

    `known` names are vertices beyond doubt.
    """

    def __init__(
        self, rows: Rows, text: str, known: Collection[str], options: Mapping[str, Any]
    ) -> None:
        self.rows, self.text, self.known = rows, text, known
        self.blanks, self.header_row = options.get("na", ()), options.get("header_row")
        self.lines = dict(enumerate(text.split("\n"), 1))
        self.caveats: list[str] = []

    def read(self) -> Reading:
        # An unclosed quote would swallow the edges below it.
        for number, row in self.rows.items() if '"' in self.text else ():
            if "\n" in "".join(row):
                raise LineError(number, "a cell runs past the end of the line; check its quotes.")
        header = self._header()
        is_dashed = not header and self._is_dashed()
        walks = self._with_dashes() if is_dashed else self._in_columns(header)
        walks, uses = self._respelled(walks, header)
        if len(uses) > MAX_VERTICES:
            raise TooManyVertices(f"The graph has more than {MAX_VERTICES:,} vertices, the limit.")
        self._check_names(walks, uses, has_named_ends=bool(header and header.ends))
        self._check_isolated(walks, uses, has_header=header is not None)
        if not header and self.header_row is None:
            self._check_first_row(walks, uses, is_dashed)
        try:
            reading = read_walks(walks.names if uses else [[name] for name in self.known])
        except GgmcatError:
            for number, walk in zip(*walks, strict=True):
                if any(map(eq, walk, walk[1:])):
                    raise LineError(number, loop_error(walk[0])) from None
            raise
        return reading._replace(caveats=tuple(self.caveats))

    def _header(self) -> Header | None:
        if self.header_row == 0:
            return None
        if header := headers.header_with_ends(self.rows, self.known):
            for number, row in self.rows.items():
                if number < header.row and len(row) - row.count("") > 1:
                    raise LineError(
                        number,
                        f"this could be a title or an edge. If line {header.row} is the header, "
                        f"give {option('header_row', header.row)}; if not, {ADD_A_HEADER}.",
                    )
            return header
        if not self.header_row and not headers.cannot_be_an_edge(self.rows, self.known):
            return None
        first = min(self.rows)
        if not self.header_row:
            self.caveats.append(f"line {first} as its header")
        return Header(first, [spelled(cell).lower() for cell in self.rows[first]])

    def _is_dashed(self) -> bool:
        """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
        if "-" not in self.text or not any("-" in "".join(row[:2]) for row in self.rows.values()):
            return False
        # Rows such as "a-b-c", rows such as "IL-6,IL-8" that could be either, and plain pairs.
        dashed, either, pairs = list[int](), list[int](), list[int]()
        for number, row in self.rows.items():
            cells = [cell for k, cell in enumerate(row) if cell != "" and (k < 2 or is_word(cell))]
            unquoted = "".join(self.lines[number].split('"')[::2])
            with_dash = [cell for cell in cells if "-" in cell and cell not in self.known]
            has_dash = "-" in unquoted and any(map(is_word, with_dash))
            if len(cells) == 2:
                (either if has_dash else pairs).append(number)
            elif has_dash:
                dashed.append(number)
        if len(self.rows) == 1 or not (dashed or either):
            return bool(dashed or either)
        if dashed and not any(re.search("[,;\t]", self.lines[number]) for number in pairs):
            return True
        if pairs and not dashed:
            return False
        raise LineError(
            (dashed or either)[0],
            "these could be edges written a-b, or pairs of names with dashes. Give each edge its "
            f"own line, or {ADD_A_HEADER}.",
        )

    def _with_dashes(self) -> Walks:
        walks = Walks([], [])
        for number in self.rows:
            try:
                found = parse_walks(self.lines[number].strip(" \t;|"), self.known)
            except GgmcatError as fault:
                raise LineError(number, fault) from None
            if list(map(len, found)) == [1] and found[0][0] not in self.known:
                self._require_one_name(number)
            walks.rows.extend([number] * len(found))
            walks.names.extend(found)
        return walks

    def _in_columns(self, header: Header | None) -> Walks:
        rows, headings = self.rows, header.headings if header else []
        if header:  # files that were joined repeat it
            top = rows[header.row]
            rows = {k: row for k, row in rows.items() if k > header.row and row != top}
        is_quoted = all(self.lines.get(number, "").startswith('"') for number in rows)
        if headers.has_row_names(rows, header, is_quoted):
            rows = {number: row[1:] for number, row in rows.items()}
            headings = headings[1:] if headings[:1] == [""] else headings
        a, b = header.ends if header and header.ends else (0, 1)
        names = [row[a : b + 1 : b - a] for row in rows.values()]
        if not self.text:  # only the ends of edges become text, since they are names
            names = [[" ".join(spelled(cell).split()) for cell in ends] for ends in names]
        walks = Walks(list(rows), names)
        if "type" in headings:
            _require_undirected(walks, rows, headings.index("type"))
        # One column past the last heading may hold weights, as when from,to is typed above them.
        extra = max(len(headings), 2)
        weight = next((k for k, name in enumerate(headings) if name in _WEIGHTS), extra)
        numbers_start = extra if header and header.ends else 2
        zeros = 0
        for place, (number, row) in enumerate(rows.items()):
            if len(row) == 1 and self.text and row[0] not in self.known:
                self._require_one_name(number)
            elif len(row) > 2:
                if any(map(is_word, row[numbers_start:])) or set(row[extra + 1 :]) - {""}:
                    raise LineError(
                        number,
                        "this is more than the two ends of an edge and a weight. Put a header "
                        "such as from,to,weight,kind above the edges, with a heading for each "
                        "column, and quotes around a name that holds the separator.",
                    )
                if weight < len(row) and to_number(row[weight]) == 0:  # the ends stay, unjoined
                    zeros += 1
                    walks.rows.append(number)
                    walks.names.append([walks.names[place].pop()])
        self.caveats += zero_weights(zeros)
        return walks

    def _require_one_name(self, number: int) -> None:
        if re.search(r"[-\s,;|]", line := self.lines[number].strip(" \t,;|")) and line[0] != '"':
            raise LineError(
                number,
                f"{quoted(line)} is not separated as the other lines are. If it is an isolated "
                "vertex, put quotes around it; if it is a note, start it with #.",
            )

    def _respelled(self, walks: Walks, header: Header | None) -> tuple[Walks, Counter[str]]:
        """The walks with each vertex under its proper name, and how often each is used."""
        uses = Counter(chain.from_iterable(walks.names))
        new = dict.fromkeys(["", *self.blanks], "")
        if header and header.headings[:3] == FIT_HEADINGS:
            new = {name: as_given(name) for name in uses} | new
            if not self.known:
                self.caveats.append("no isolated variables, which only fit's JSON and GraphML keep")
        # pandas writes the vertex 2 as 2.0 in a column with an empty cell. Beside 1.1 it is a name.
        floats = {name: to_number(name) or 0 for name in filter(_FLOAT.fullmatch, uses)}
        if not (fractions := [name for name, value in floats.items() if value % 1]):
            new = {name: f"{value:.0f}" for name, value in floats.items()} | new
        elif not (header and header.ends) and fractions[0] not in self.known:
            fault = f"{fractions[0]} is a fraction. If it is a vertex, {ADD_A_HEADER}."
            raise LineError(walks.row_of(fractions[0]), fault)
        new = {old: new[old] for old in new if old in uses and old not in self.known}
        if not new:
            return walks, uses
        names = [list(filter(None, map(new.get, walk, walk))) for walk in walks.names]
        return Walks(walks.rows, names), Counter(chain.from_iterable(names))

    def _check_first_row(self, walks: Walks, uses: Counter[str], is_dashed: bool) -> None:
        """It could be a title, a header that does not name the ends, or counts."""
        number, first, rest = walks.rows[0], walks.names[0], walks.names[1:]
        cells, line = list(map(spelled, self.rows[number])), self.lines.get(number, "")
        is_apart = all(uses[name] == 1 for name in first)
        is_sure = all(name in self.known for name in first) or (is_dashed and len(first) > 1)
        if is_sure or len(self.rows) == 1:
            is_doubtful = False
        elif not all(map(str.isdecimal, first)):
            is_doubtful = is_apart and not any(map(is_number, cells[2:]))
        else:  # pandas heads unnamed columns with 0, 1, 2
            weights = ("".join(map(spelled, row[2:])) for k, row in self.rows.items() if k > number)
            is_doubtful = (
                _could_be_counts(first, rest)
                or (cells == ["0", "1"] and is_apart and "2" not in uses)
                or (cells == ["0", "1", "2"] and all("." in each for each in weights))
            )
        # V1,V2 and 0,1 are as often an edge as a header. With spaces, 0 1 is networkx's edge.
        names_ends = len(cells) == 2 and headers.columns_of_ends([cell.lower() for cell in cells])
        counts_columns = cells in (["0", "1"], ["0", "1", "2"]) and " " not in line
        if (names_ends or counts_columns) and first not in rest:
            is_doubtful |= line.startswith('"')  # R puts quotes around its headings
            self.caveats.append(f"line {number} as an edge and not a header")
        if is_doubtful:
            raise LineError(
                number,
                f"{quoted(line or ', '.join(cells))} could be a heading, counts or part of the "
                f"graph. Start a heading or counts with #; otherwise give {option('header_row', 0)}"
                + ("." if is_dashed else f" or {ADD_A_HEADER}."),
            )
        if not self.known and named_graph(line.strip()):
            fault = "could be a graph's name or an edge. Give names as arguments, or"
            raise LineError(number, f"{quoted(line)} {fault} {option('header_row', 0)} for edges.")

    def _check_names(self, walks: Walks, uses: Counter[str], has_named_ends: bool) -> None:
        """Refuse marks for a missing end, the syntax of other formats, and two spellings."""
        spellings: dict[str, str] = {}
        for name in (name for name in uses if name not in self.known):
            word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            word = word.zfill(20) if word.isdigit() else word  # so that 01 is 1
            if _MISSING.fullmatch(name) and f'"{name}"' not in self.text:
                fault = "could be a missing end. Leave the cell empty, or put a name in quotes."
            elif name[0] in "#%" and f"\n{self.text}".count(f"\n{name}") == uses[name]:
                fault = "could begin a comment. Begin a comment with ##, or put a name in quotes."
            elif not has_named_ends and _SYNTAX.search(name):
                fault = f"is in no format that ggmcat reads. If it is a vertex, {ADD_A_HEADER}."
            elif len(word) > 2 and spellings.setdefault(word, name) != name:  # x and X may differ
                fault = f"and {quoted(spellings[word])} may be one vertex. Spell them alike."
            else:
                continue
            raise LineError(walks.row_of(name), f"{quoted(name)} {fault}")

    def _check_isolated(self, walks: Walks, uses: Counter[str], has_header: bool) -> None:
        """An isolated vertex may be a note or an edge written another way, so it is named."""
        lone = Counter(walk[0] for walk in walks.names if len(walk) == 1)
        isolated = [name for name in lone if lone[name] == uses[name] and name not in self.known]
        if not isolated:
            return
        require_no_stray_edge(walks.names, self.known)
        if lone == uses and (not has_header or any("-" in name for name in isolated)):
            raise GgmcatError(
                "No line is an edge. Write edges as a-b with no header and no quotes, or as a,b "
                "under the header from,to."
            )
        self.caveats.append(f"{named(isolated)} as isolated")


def _could_be_counts(first: Sequence[str], rest: list[list[str]]) -> bool:
    """Many programs begin with the number of vertices, and often that of the edges too."""
    if len(first) == 1:
        return True
    edges = [walk for walk in rest if len(walk) > 1]
    for vertex_count, edge_count in first, first[::-1]:
        # Each edge may be listed in both directions.
        if len(edges) > 1 and len(edges) in (int(edge_count), 2 * int(edge_count)):
            is_count = int(edge_count) in (len(edges), len(set(map(frozenset, edges))))
            if is_count and int(vertex_count) >= len(set(chain(*rest))):
                return True
    return False


def _require_undirected(walks: Walks, rows: Rows, column: int) -> None:
    """Gephi marks a directed edge in its column Type."""
    arcs = {
        tuple(walk): number
        for number, walk in zip(*walks, strict=True)
        if rows[number][column : column + 1] in (["Directed"], ["directed"])
    }
    for arc, number in arcs.items():
        if arc[::-1] not in arcs:
            raise LineError(number, "the edge is directed; set its Type to Undirected.")
