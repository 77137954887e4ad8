"""Edge lists in files. Apart from lone vertices, all rows of a list hold the same one of these:

- edges written `a-b`, with commas between them;
- the two ends of an edge, and perhaps its weight;
- any cells, under a header that names the columns of the two ends.

Anything else is refused, with the advice to add such a header.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain

from ggmcat.graphs.forms.interpretation import Reading, read_walks, zero_weights
from ggmcat.graphs.forms.names import named_graph
from ggmcat.graphs.forms.parse import parse_walks, require_no_stray_edge
from ggmcat.io.export import as_given
from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.numbers import MISSING, Cell, is_number, is_word, spelled, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

_ADD_A_HEADER = "put a heading for each column above the edges, such as from,to or from,to,weight"
_FIT_HEADINGS = ["a", "b", "partial_correlation"]
_ENDS = (["from", "to"], ["source", "target"], ["row", "col"], _FIT_HEADINGS)
_AFFIX = re.compile(r"^#|[ _.]?(node|id|name)")  # as in source_id or FromNodeId
# R and pandas call unnamed columns V1, V2, V3 and 0, 1, 2.
_NUMBERED_ENDS = re.compile(r"((?:v|x|var|variable|node|vertex)[ _.]?)1,\1[2]|0,1")
_WEIGHTS = ("weight", "value", "freq", "partial_correlation", "v3", "2")
_FLOAT = re.compile(r"-?\d*([.,]\d+|\d(?=e))(e[-+]\d+)?", re.ASCII | re.IGNORECASE)
_NO_NAME = re.compile(r"None|[-.?*]|[#%].*")  # marks for a missing end, and comments
# The syntax of other formats. Brackets at the end of a name, as in "height (cm)", are not.
_SYNTAX = re.compile(r"""[{}<>=;"?~^`\\]|^[*@'(\[]|[:,]$""")


def without_row_names(rows: Rows, text: str) -> Rows | None:
    """The rows less their names, if the first row is a header that has no cell for those."""
    top, *body = rows.values()
    # R's write.table leaves the cell out. Its quotes tell that from `from,to` above weighted edges.
    is_short = all(len(row) == len(top) + 1 and spelled(row[0]).isdigit() for row in body)
    if body and (top[0] == "" or (is_short and text.lstrip().startswith('"'))):
        return {k: row if row is top and top[0] != "" else row[1:] for k, row in rows.items()}
    return None


def named_header(rows: Rows) -> tuple[int, list[str], list[int]] | None:
    """The number, headings and two ends' columns of a row such as `from,to`, below any titles."""
    for number, row in rows.items():
        headings = [spelled(cell).lower() for cell in row]
        if len(headings) == 1:  # a header that was typed in may have its own separator
            headings = re.split(r"[\s,;|]+", headings[0])
        if headings[:3] == ["a", "b", "probability"]:
            raise GgmcatError("It is a posterior, and no one graph. List its edges under from,to.")
        words = [_AFFIX.sub("", heading) for heading in headings]
        for ends in (ends for ends in _ENDS if set(ends) <= set(words)):
            return number, headings, sorted(map(words.index, ends[:2]))
        if len(row) - row.count("") > 1:  # a title has one cell
            break
    return None


class EdgeList:
    """The rows of an edge list, and its `text` if it is from a text file.

    `known` names are vertices beyond doubt.
    """

    def __init__(self, rows: Rows, text: str, known: Collection[str]) -> None:
        self.rows, self.text, self.known = rows, text, known
        self.lines = dict(enumerate(text.split("\n"), 1))
        self.caveats: list[str] = []

    def read(self, options: Options) -> Reading:
        for number, row in self.rows.items() if '"' in self.text else ():
            if "\n" in "".join(row):
                raise GgmcatError(f"line {number}: a cell runs past its end; check its quotes.")
        first, headings, ends = self._header(options.get("header_row"))
        if headings:  # files that were joined repeat it
            header = self.rows[first]
            self.rows = {k: row for k, row in self.rows.items() if k > first and row != header}
        is_dashed = not headings and self._is_dashed()
        walks = list(self._with_dashes() if is_dashed else self._in_columns(headings, ends))
        if not headings and "header_row" not in options and walks and walks[0][0] not in self.known:
            is_title = len(walks[0]) == len(self.rows[first]) == 1 < len(self.rows)
            if is_title or named_graph(self.lines.get(first, "").strip()):
                raise _doubt_about(first)
        if headings[:3] == _FIT_HEADINGS and not self.known:
            self.caveats.append("no isolated variables, which only fit's JSON and GraphML keep")

        cells, blanks = dict.fromkeys(chain.from_iterable(walks)), ["", *options.get("na", ())]
        names = {cell: self._name(cell, headings) for cell in cells if cell not in blanks}
        if any(names.get(cell) != cell for cell in cells):
            walks = [[names[cell] for cell in walk if cell in names] for walk in walks]
        self._check_vertices(walks, [name for name in names.values() if name not in self.known])
        reading = read_walks(walks if any(walks) else [[name] for name in self.known])
        return reading._replace(caveats=tuple(self.caveats))

    def _header(self, header_row: int | None) -> tuple[int, list[str], list[int]]:
        """As `named_header`, but without headings if there is none, or ends if it names none."""
        first = min(self.rows)
        if header_row == 0:
            return first, [], []
        self.rows = (unnamed := without_row_names(self.rows, self.text)) or self.rows
        if header := named_header(self.rows):
            return header
        if not (unnamed or header_row):
            if self._is_dashed() or not _begins_with_header(self.rows, self.known):
                if self.lines.get(first, "").strip() in ("0,1", "0,1,2"):  # pandas' own headings
                    self.caveats.append(f"line {first} as an edge and not a header")
                return first, [], []
            self.caveats.append(f"line {first} as its header")
        return first, [spelled(cell).lower() for cell in self.rows[first]], []

    def _is_dashed(self) -> bool:
        """Whether edges are written a-b. Two columns may hold names with dashes, like IL-6."""
        widths = set()
        for number, row in self.rows.items() if "-" in self.text else ():
            cells = [cell for k, cell in enumerate(row) if cell != "" and (k < 2 or is_word(cell))]
            is_unquoted = "-" in "".join(self.lines[number].split('"')[::2])
            if is_unquoted and any("-" in c and is_word(c) and c not in self.known for c in cells):
                widths.add(len(cells))
            elif len(cells) > 1:
                return False
        if len(self.rows) > 1 and widths == {2}:
            raise GgmcatError(
                "Its lines could be edges written a-b, or pairs of names with dashes. Give each "
                f"edge its own line, or {_ADD_A_HEADER}."
            )
        return bool(widths)

    def _with_dashes(self) -> Iterator[list[str]]:
        for number in self.rows:
            try:
                walks = parse_walks(self.lines[number].strip(" \t;|"), self.known)
            except GgmcatError as fault:
                raise GgmcatError(f"line {number}: {fault}") from None
            if list(map(len, walks)) == [1]:
                self._require_one_name(number, walks[0][0])
            yield from walks

    def _in_columns(self, headings: list[str], named_ends: list[int]) -> Iterator[list[str]]:
        headings, (a, b), zeros = headings or ["from", "to", "weight"], named_ends or (0, 1), 0
        weight = next((k for k, name in enumerate(headings) if name in _WEIGHTS), len(headings))
        for number, row in self.rows.items():
            ends = row[a : b + 1 : b - a]
            if not self.text:  # only the ends become text, since they are names
                ends = [" ".join(spelled(cell).split()) for cell in ends]
            elif len(row) == 1:
                self._require_one_name(number, row[0])
            if len(row) > 2:
                if {*row[len(headings) :]} - {""} or (
                    not named_ends and any(map(is_word, row[2:]))
                ):
                    fault = "this is more than the ends of an edge"
                    raise GgmcatError(f"line {number}: {fault}; {_ADD_A_HEADER}.")
                if "type" in headings and "Directed" in row:  # as Gephi marks it
                    raise GgmcatError(f"line {number}: it is directed; set its Type to Undirected.")
                if weight < len(row) and to_number(row[weight]) == 0:
                    zeros += 1
                    yield from ([end] for end in ends)  # the ends stay, unjoined
                    continue
            yield ends
        self.caveats += zero_weights(zeros)

    def _require_one_name(self, number: int, name: str) -> None:
        if re.search(r"[-\s,;|]", name) and not self._is_sure(name):
            raise GgmcatError(
                f"line {number}: {quoted(name)} is not separated as the other lines are. If it is "
                "an isolated vertex, put quotes around it; if it is a note, start it with #."
            )

    def _is_sure(self, name: str) -> bool:
        return name in self.known or f'"{name}"' in self.text

    def _name(self, cell: str, headings: list[str]) -> str:
        """The vertex that a cell stands for. pandas and numpy may write the vertex 2 as 2.0."""
        if headings[:3] == _FIT_HEADINGS and cell not in self.known:
            cell = as_given(cell)
        value = to_number(cell) if _FLOAT.fullmatch(cell) and cell not in self.known else None
        if value is not None and value.is_integer():
            return f"{value:.0f}"
        if (cell in MISSING or _NO_NAME.fullmatch(cell)) and not self._is_sure(cell):
            fault = "could be a missing end or a comment. Remove it, or put a name in quotes."
        elif (value or _SYNTAX.search(cell)) and not (headings or cell in self.known):
            fault = f"does not look like a name. If it is a vertex, {_ADD_A_HEADER}."
        else:
            return cell
        raise GgmcatError(f"{quoted(cell)} {fault}")

    def _check_vertices(self, walks: list[list[str]], names: list[str]) -> None:
        """Refuse two spellings of a name, and name each isolated vertex, as it may be a note."""
        spellings: dict[str, str] = {}
        for name in names:
            word = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            word = word.zfill(20) if word.isdigit() else word  # so that 01 is 1
            if len(word) > 2 and (other := spellings.setdefault(word, name)) != name:  # X is not x
                raise GgmcatError(f"{named([name, other])} may be one vertex. Spell them alike.")
        joined = {name for walk in walks if len(walk) > 1 for name in walk}
        if isolated := [name for name in names if name not in joined]:
            require_no_stray_edge(walks, self.known)
            if not joined:
                raise GgmcatError("No line is an edge. Write a,b in two columns under from,to.")
            self.caveats.append(f"{named(isolated)} as isolated")


def _begins_with_header(rows: Rows, known: Collection[str]) -> bool:
    """Whether the first row is a header, although not one like `from,to`. A doubt is an error."""
    top, *body = rows.values()
    first = list(map(spelled, top))
    if not body or len(first) < 2:
        return False
    below = {spelled(cell) for cell in {cell for row in body for cell in row[:2]}}
    is_apart = below.isdisjoint(first[:2]) and not any(name in known for name in first)
    is_doubtful = is_apart and not any(map(is_number, first[2:]))
    if numbered := _NUMBERED_ENDS.fullmatch(",".join(first[:2]).lower()):
        # V1,V2 may be an edge if other vertices are numbered in the same way.
        is_sibling = re.compile(rf"(?i){numbered[1] or ''}\d+").fullmatch
        if any(map(is_word, first[2:])) or not any(map(is_sibling, (*below, *known))):
            return True
    if all(map(str.isdecimal, first[:2])):
        is_doubtful = _could_be_counts(first, body, len(below)) or _could_be_numbered([top, *body])
        is_doubtful |= first == ["0", "1"] and is_apart and "2" not in below
        is_doubtful |= first == ["0", "1", "2"] and all("." in str(row[2:]) for row in body)
    elif numbered:
        is_doubtful = not first[2:]
    elif is_doubtful and not below.isdisjoint(known):
        return True
    if is_doubtful:
        raise _doubt_about(min(rows))
    return False


def _could_be_counts(first: list[str], body: list[list[Cell]], vertices: int) -> bool:
    """Many programs begin with the numbers of vertices and edges, and may list each edge twice."""
    orders = (first, first[::-1]) if len(first) == 2 and len(body) > 1 else ()
    counts = [float(edges) for order, edges in orders if float(order) >= vertices]
    is_half = len(body) / 2 in counts and len(set(map(frozenset, body))) in counts
    return is_half or len(body) in counts


def _could_be_numbered(rows: list[list[Cell]]) -> bool:
    """Whether three whole numbers may be a row's number and two ends. Weights of 1 are not ends."""
    if len({row[0] for row in rows}) < len(rows):
        return False
    thirds = {"".join(map(spelled, row[2:])) for row in rows}
    return thirds != {"1"} and all(map(str.isdigit, thirds))


def _doubt_about(line: int) -> GgmcatError:
    return GgmcatError(
        f"line {line}: this could be a heading, counts, a graph's name, or part of the graph. "
        f"Start a title or counts with #, or {_ADD_A_HEADER} (id,from,to if the rows are numbered)."
        f" Or give {option('header_row', line)} for a header, or {option('header_row', 0)}."
    )
