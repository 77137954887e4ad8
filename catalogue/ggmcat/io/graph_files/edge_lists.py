"""Edge lists in files. Apart from lone vertices, all rows of a list hold the same one of these:

- edges written `a-b`, with commas between them;
- the two ends of an edge, and perhaps its weight;
- any cells, under a header that names the columns of the two ends.

Anything else is refused, with the advice to add such a header.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

from ggmcat.graphs.forms.interpretation import Reading, read_walks, zero_weights
from ggmcat.graphs.forms.names import named_graph
from ggmcat.graphs.forms.parse import parse_walks, require_no_stray_edge
from ggmcat.io.export import as_given
from ggmcat.io.graph_files import headers
from ggmcat.io.graph_files.errors import ADD_A_HEADER, LineError
from ggmcat.io.graph_files.headers import FIT_HEADINGS, Header
from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.numbers import MISSING, is_word, spelled, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, quoted

# R and pandas call an unnamed third column V3 and 2.
_WEIGHTS = ("weight", "value", "freq", "partial_correlation", "v3", "2")
_FLOAT = re.compile(r"-?\d*([.,]\d+|\d(?=e))(e[-+]\d+)?", re.ASCII | re.IGNORECASE)
_NO_NAME = re.compile(r"None|[-.?*]|[#%].*")  # marks for a missing end, and comments
# The syntax of other formats. Brackets at the end of a name, as in "height (cm)", are not.
_SYNTAX = re.compile(r"""[{}<>=;"?~^`\\]|^[*@'(\[]|[:,]$""")


class EdgeList:
    """The rows of an edge list, and its `text` if it is from a text file.

    `known` names are vertices beyond doubt.
    """

    def __init__(self, rows: Rows, text: str, known: Collection[str]) -> None:
        self.rows, self.text, self.known = rows, text, known
        self.lines = dict(enumerate(text.split("\n"), 1))
        self.caveats: list[str] = []

    def read(self, options: Mapping[str, Any]) -> Reading:
        for number, row in self.rows.items() if '"' in self.text else ():
            if "\n" in "".join(row):
                raise LineError(number, "a cell runs past the end of the line; check its quotes.")
        header = self._header(header_row := options.get("header_row"))
        is_dashed = not header and self._is_dashed()
        walks = list(self._with_dashes() if is_dashed else self._in_columns(header))
        first, is_unsaid = min(self.rows), header_row is None and not header
        if is_unsaid and walks and walks[0][0] not in self.known:
            is_title = len(walks[0]) == len(self.rows[first]) == 1 < len(self.rows)
            if is_title or named_graph(self.lines.get(first, "").strip()):
                raise headers.doubt_about_line(first)
        is_fit = header is not None and header.headings[:3] == FIT_HEADINGS
        if is_fit and not self.known:
            self.caveats.append("no isolated variables, which only fit's JSON and GraphML keep")
        blanks = ["", *options.get("na", ())]

        def given(cell: str) -> str:
            return as_given(cell) if is_fit and cell not in self.known else cell

        names = {
            cell: "" if cell in blanks else self._name(given(cell), header)
            for cell in dict.fromkeys(chain.from_iterable(walks))
        }
        if any(not name or name != cell for cell, name in names.items()):
            walks = [[names[cell] for cell in walk if names[cell]] for walk in walks]
        self._check_vertices(walks, list(filter(None, names.values())))
        reading = read_walks(walks if any(walks) else [[name] for name in self.known])
        return reading._replace(caveats=tuple(self.caveats))

    def _header(self, header_row: int | None) -> Header | None:
        if header_row == 0:
            return None
        first, unnamed = min(self.rows), headers.without_row_names(self.rows, self.text)
        self.rows = unnamed or self.rows
        if header := headers.named_header(self.rows):
            return header
        if not (unnamed or header_row):
            if self._is_dashed() or not headers.begins_with_header(self.rows, self.known):
                if self.lines.get(first, "").strip() in ("0,1", "0,1,2"):  # pandas' own headings
                    self.caveats.append(f"line {first} as an edge and not a header")
                return None
            self.caveats.append(f"line {first} as its header")
        return Header(first, [spelled(cell).lower() for cell in self.rows[first]])

    def _is_dashed(self) -> bool:
        """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
        widths = {}
        for number, row in self.rows.items() if "-" in self.text else ():
            cells = [cell for k, cell in enumerate(row) if cell != "" and (k < 2 or is_word(cell))]
            is_unquoted = "-" in "".join(self.lines[number].split('"')[::2])
            if is_unquoted and any("-" in c and is_word(c) and c not in self.known for c in cells):
                widths[number] = len(cells)
            elif len(cells) > 1:
                return False
        if len(self.rows) > 1 and set(widths.values()) == {2}:
            fault = "these could be edges written a-b, or pairs of names with dashes."
            raise LineError(min(widths), f"{fault} Give each edge its own line, or {ADD_A_HEADER}.")
        return bool(widths)

    def _with_dashes(self) -> Iterator[list[str]]:
        for number in self.rows:
            try:
                walks = parse_walks(self.lines[number].strip(" \t;|"), self.known)
            except GgmcatError as fault:
                raise LineError(number, fault) from None
            if list(map(len, walks)) == [1]:
                self._require_one_name(number, walks[0][0])
            yield from walks

    def _in_columns(self, header: Header | None) -> Iterator[list[str]]:
        rows, headings = self.rows, header.headings if header else ["from", "to", "weight"]
        if header:  # files that were joined repeat it
            rows = {k: row for k, row in rows.items() if k > header.row and row != rows[header.row]}
        a, b = header.ends if header and header.ends else (0, 1)
        weight = next((k for k, name in enumerate(headings) if name in _WEIGHTS), None)
        zeros = 0
        for number, row in rows.items():
            ends = row[a : b + 1 : b - a]
            if not self.text:  # only the ends become text, since they are names
                ends = [" ".join(spelled(cell).split()) for cell in ends]
            elif len(row) == 1:
                self._require_one_name(number, row[0])
            if len(row) > 2:
                has_words = not (header and header.ends) and any(map(is_word, row[2:]))
                if has_words or set(row[len(headings) :]) - {""}:
                    raise LineError(
                        number,
                        "this is more than the ends of an edge. Put a header such as "
                        "from,to,weight,kind above the edges, with a heading for each column.",
                    )
                if "type" in headings and "Directed" in row:  # as Gephi marks it
                    raise LineError(number, "the edge is directed; set its Type to Undirected.")
                if weight is not None and weight < len(row) and to_number(row[weight]) == 0:
                    zeros += 1
                    yield from ([end] for end in ends)  # the ends stay, unjoined
                    continue
            yield ends
        self.caveats += zero_weights(zeros)

    def _require_one_name(self, number: int, name: str) -> None:
        if re.search(r"[-\s,;|]", name) and not self._is_sure(name):
            raise LineError(
                number,
                f"{quoted(name)} is not separated as the other lines are. If it is an isolated "
                "vertex, put quotes around it; if it is a note, start it with #.",
            )

    def _is_sure(self, name: str) -> bool:
        return name in self.known or f'"{name}"' in self.text

    def _name(self, cell: str, header: Header | None) -> str:
        """The vertex that a cell stands for. pandas and numpy may write the vertex 2 as 2.0."""
        value = to_number(cell) if _FLOAT.fullmatch(cell) and cell not in self.known else None
        if value is not None and value.is_integer():
            return f"{value:.0f}"
        if (cell in MISSING or _NO_NAME.fullmatch(cell)) and not self._is_sure(cell):
            fault = "could be a missing end or a comment. Remove it, or put a name in quotes."
        elif (value or _SYNTAX.search(cell)) and not (header or cell in self.known):
            fault = f"does not look like a name. If it is a vertex, {ADD_A_HEADER}."
        else:
            return cell
        raise GgmcatError(f"{quoted(cell)} {fault}")

    def _check_vertices(self, walks: list[list[str]], names: list[str]) -> None:
        """Refuse two spellings of a name, and name each isolated vertex, as it may be a note."""
        spellings: dict[str, str] = {}
        for name in (name for name in names if name not in self.known):
            word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            word = word.zfill(20) if word.isdigit() else word  # so that 01 is 1
            if len(word) > 2 and (other := spellings.setdefault(word, name)) != name:  # X is not x
                raise GgmcatError(f"{named([name, other])} may be one vertex. Spell them alike.")
        joined = set(chain.from_iterable(walk for walk in walks if len(walk) > 1))
        if isolated := [name for name in names if name not in joined and name not in self.known]:
            require_no_stray_edge(walks, self.known)
            if not joined:
                raise GgmcatError(
                    "No line is an edge. Write edges as a-b with no header and no quotes, or as "
                    "a,b under the header from,to."
                )
            self.caveats.append(f"{named(isolated)} as isolated")
