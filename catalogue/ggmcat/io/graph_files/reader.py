"""Which format a file of graphs is in, and the reading of those that are rows of cells."""

import ast
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.io.files import PathLike, decode, opened, read_errors, source_name
from ggmcat.io.graph_files import graph6_lists
from ggmcat.io.graph_files.edge_lists import EdgeList
from ggmcat.io.graph_files.errors import in_file
from ggmcat.io.graph_files.formats import read_json_object, read_other_format
from ggmcat.io.graph_files.headers import named_header, without_row_names
from ggmcat.io.tables.cells import Rows, is_typed_file, numbered, split_rows, typed_rows
from ggmcat.io.tables.file_options import checked
from ggmcat.io.tables.numbers import is_word, spelled, to_number
from ggmcat.runtime.errors import GgmcatError

_THE_FILE = "the file"  # for the table reader's messages, before which `in_file` puts the name
_BLOCK_BYTES = 2**19
_SAMPLED_ROWS = 30  # this many at the top tell a matrix from an edge list
_WEIGHTED_EDGE = 3  # numbers on its row: two ends and a weight
# Markdown's fences and table rules, and Excel's line that names the separator.
_DECORATION = re.compile(r"(?m)^ *(```\w*|~~~\w*|sep=.|[|: ]*---[-|:+ ]*) *$")
_COMMENT = re.compile(r'(?m)^[ \t]*[#%].*|(?<=[^\s,;|]) +# [^"\n]*$')
_MARKED_NAME = re.compile(r"(#\w|% ?\w|# of )[^,;|\t]*[,;|\t]")  # a first cell such as #4 or % fat
# What networkx writes after an edge's ends.
_ATTRIBUTES = re.compile(
    r"(?m)(?<=[ \t,;|])\{(?=['}])(?:.*'weight': (?:np\.\w+\()?([-+.\de]+))?.*\} *$"
)


class GraphFile:
    """The graphs in a file, which iterating reads. `names` are the variables, if they are known."""

    def __init__(
        self, path: PathLike, tolerance: float, names: Collection[str], options: Any
    ) -> None:
        self.path, self.tolerance, self.names = path, tolerance, frozenset(names)
        self.source, self.options = source_name(path), checked(options)
        self.suffix = Path(str(path).lower().removesuffix(".gz")).suffix

    def __iter__(self) -> Iterator[Reading]:
        with read_errors(self.source), in_file(self.source):
            readings = self._readings()
            if (first := next(readings, None)) is None:
                raise GgmcatError("There is no graph in it.")
            yield first
            yield from readings

    def pasted(self, text: str) -> list[Reading]:
        """The graphs in `text`, as if the file held it. No file is opened."""
        with in_file(self.source):
            return list(self._of_text(text))

    def _readings(self) -> Iterator[Reading]:
        if is_typed_file(self.path):
            rows = _without_margin(typed_rows(self.path, self.options, _THE_FILE))
            if rows and all(len(row) == 1 and isinstance(row[0], str) for row in rows.values()):
                lines = (rows.get(number, [""])[0] for number in range(1, max(rows) + 1))
                yield from self._of_text("\n".join(lines))  # one column of text, such as a-b
            else:
                yield from self._of_rows(rows)
            return
        with opened(self.path) as stream:
            head = _next_block(stream)
            # Text with zero bytes is UTF-16, which cannot be cut into blocks at a newline's byte.
            if b"\0" not in head and self._is_graph6(head.decode("utf-8-sig", "replace")):
                blocks = chain([head], iter(partial(_next_block, stream), b""))
                yield from graph6_lists.read_graph6_list(map(self._decoded, blocks))
            else:
                yield from self._of_text(self._decoded(head + stream.read()))

    def _decoded(self, raw: bytes) -> str:
        return decode(raw, self.options.get("encoding"), _THE_FILE)

    def _is_graph6(self, text: str) -> bool:
        return self.suffix in graph6_lists.SUFFIXES or (
            "sep" not in self.options and graph6_lists.is_mostly_graph6(text)
        )

    def _of_text(self, text: str) -> Iterator[Reading]:
        text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
        if self._is_graph6(text):
            return graph6_lists.read_graph6_list([text])
        text = _DECORATION.sub("", text)
        if reading := read_other_format(text, self.suffix, self.tolerance):
            return iter([reading])
        if text.lstrip().startswith(("[", "{")):
            if isinstance(value := _literal(text), dict):
                return iter([read_json_object(value)])
            if value and all(isinstance(item, dict) for item in value):
                self.options["header_row"] = 1  # the keys of its records
                value = [list(value[0]), *(list(map(item.get, value[0])) for item in value)]
            return self._of_rows(numbered(map(_cells, value), self.options))
        if "sep" not in self.options and graph6_lists.has_one_word_on_each_line(text):
            return graph6_lists.read_graph6_list([text])
        if "#" in text or "%" in text:
            text = _COMMENT.sub(lambda found: found[0] if self._is_cell(found[0]) else "", text)
        if "{" in text:
            text = _ATTRIBUTES.sub(lambda found: _weight(found[1] or ""), text)
        return self._of_rows(split_rows(text, self.options, _THE_FILE), text)

    def _is_cell(self, comment: str) -> bool:
        """Whether a line that begins with # or % may be a row all the same."""
        marked = tuple(name for name in self.names if name[1:] and name[0] in "#%")
        return comment.startswith(marked) or bool(_MARKED_NAME.match(comment))

    def _of_rows(self, rows: Rows, text: str = "") -> Iterator[Reading]:
        """A table with a column named graph6, a matrix, or an edge list."""
        if header_row := self.options.get("header_row"):
            rows = {number: row for number, row in rows.items() if number >= header_row}
        rows = _without_margin(rows)
        top = dict(islice(rows.items(), _SAMPLED_ROWS))
        if not rows:
            return
        if "graph6" in (first := rows[min(top)]):
            column = first.index("graph6")
            graphs = ["".join(map(spelled, row[column : column + 1])) for row in rows.values()]
            yield from graph6_lists.read_graph6_lines(graphs, rows)
        elif not named_header(top) and _is_matrix(top, text):
            yield self._matrix(text or rows)
        else:
            yield EdgeList(rows, text, self.names).read(self.options)

    def _matrix(self, cells: Rows | str) -> Reading:
        from ggmcat.graphs.forms.matrices import read_matrices
        from ggmcat.io.tables.square import matrix_in  # pandas is slow to import

        matrix = matrix_in(cells, _THE_FILE, self.options)
        return next(read_matrices([matrix.values], self.tolerance, matrix.names))


def _without_margin(rows: Rows) -> Rows:
    """Without the empty columns on the left, as in Markdown or a table that starts at cell B2."""
    while rows and all(row[0] == "" for row in rows.values()):
        rows = {number: row[1:] for number, row in rows.items()}
    return rows


def _next_block(stream: IO[bytes]) -> bytes:
    return stream.read(_BLOCK_BYTES) + stream.readline()


def _literal(text: str) -> Any:
    """A mapping or a list in JSON, or as Python prints it."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return json.loads(json.dumps(ast.literal_eval(text.strip())))
        raise GgmcatError(f"It is not valid JSON: {fault}.") from None


def _cells(item: Any) -> list[Any]:
    if not isinstance(item, list) or any(isinstance(cell, list | dict) for cell in item):
        raise GgmcatError("Each item of its list must be an edge, as [1, 2], or a row of a matrix.")
    return ["" if cell is None else cell for cell in item]


def _weight(attribute: str) -> str:
    """With a decimal point, so that it is not taken for a vertex."""
    return f"{attribute}.0" if attribute.isdigit() else attribute


def _is_matrix(top: Rows, text: str) -> bool:
    """Whether these first rows are those of a matrix, and not of an edge list."""
    (corner, *names), *body = rows = list(top.values())
    if corner == "" and len(names) > 2 and [row[0] for row in body] == names[: len(body) or 1]:
        return True
    if unnamed := without_row_names(top, text):
        rows = list(unnamed.values())[1:]
    numbers = [[spelled(cell) for cell in row if not (cell == "" or is_word(cell))] for row in rows]
    square = list(filter(None, numbers))
    if (width := max(map(len, square), default=0)) > _WEIGHTED_EDGE:
        return True
    # Rows as short as edges must make a square, perhaps under a header of numbers.
    if width < 2 or len(square) - width not in (0, len(numbers[0]) == width == len(rows[0])):
        return False
    pairs = {frozenset(row[:2]) for row in square if all(map(str.isdigit, row[:2]))}
    if len(pairs) < len(square) or min(map(len, pairs)) < 2 or any(map(is_word, rows[-1][:1])):
        return True
    values = [list(map(to_number, row)) for row in square[-_WEIGHTED_EDGE:]]
    if list(map(len, values)) != [_WEIGHTED_EDGE] * _WEIGHTED_EDGE:
        return False
    is_symmetric = values == list(map(list, zip(*values, strict=True)))
    could_be_one = is_symmetric or not any(row[k] for k, row in enumerate(values))
    if could_be_one and len(top) == _WEIGHTED_EDGE:
        raise GgmcatError(
            "It could be a matrix or three weighted edges. Put the vertices' names above a matrix, "
            "or from,to,weight above edges."
        )
    return could_be_one
