"""Which format a file of graphs is in, and the reading of those that are rows of cells."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.io.files import PathLike, decode, opened
from ggmcat.io.graph_files import graph6_lists
from ggmcat.io.graph_files.edge_lists import EdgeList, named_header, without_row_names
from ggmcat.io.graph_files.formats import read_json, read_other_format
from ggmcat.io.tables.cells import Rows, numbered, split_rows, typed_rows
from ggmcat.io.tables.file_options import checked
from ggmcat.io.tables.numbers import is_word, spelled, to_number
from ggmcat.runtime.errors import GgmcatError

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


class GraphReader:
    """How to read the graphs in one file. `names` are the variables, if they are known."""

    def __init__(self, tolerance: float, names: Collection[str], options: Any) -> None:
        self.tolerance, self.names, self.options = tolerance, frozenset(names), checked(options)

    def of_file(self, path: PathLike) -> Iterator[Reading]:
        if (rows := typed_rows(Path(path), self.options)) is not None:
            yield from self._of_rows(rows)
            return
        suffix = Path(str(path).lower().removesuffix(".gz")).suffix
        encoding = self.options.get("encoding")
        with opened(path) as stream:
            blocks = iter(lambda: stream.read(_BLOCK_BYTES) + stream.readline(), b"")
            head = next(blocks, b"")
            # Text with zero bytes is UTF-16, which cannot be cut into blocks at a newline's byte.
            if b"\0" not in head and self._is_graph6(head.decode("utf-8-sig", "replace"), suffix):
                texts = (decode(block, encoding) for block in chain([head], blocks))
                yield from graph6_lists.read_graph6_list(texts)
            else:
                yield from self.of_text(decode(head + stream.read(), encoding), suffix)

    def of_text(self, text: str, suffix: str = "") -> Iterator[Reading]:
        text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
        if self._is_graph6(text, suffix):
            return graph6_lists.read_graph6_list([text])
        text = _DECORATION.sub("", text)
        if reading := read_other_format(text, suffix, self.tolerance):
            return iter([reading])
        if text.lstrip().startswith(("[", "{")):
            found = read_json(text, self.options)
            if isinstance(found, Reading):
                return iter([found])
            return self._of_rows(numbered(found, self.options))
        if "sep" not in self.options and graph6_lists.has_one_word_on_each_line(text):
            return graph6_lists.read_graph6_list([text])
        if "#" in text or "%" in text:
            text = _COMMENT.sub(lambda found: found[0] if self._is_cell(found[0]) else "", text)
        if "{" in text:  # a decimal point keeps a weight from being taken for a vertex
            text = _ATTRIBUTES.sub(lambda found: re.sub(r"^\d+$", r"\g<0>.0", found[1] or ""), text)
        return self._of_rows(split_rows(text, self.options), text)

    def _is_graph6(self, text: str, suffix: str) -> bool:
        is_named = suffix in graph6_lists.SUFFIXES
        return is_named or ("sep" not in self.options and graph6_lists.is_mostly_graph6(text))

    def _is_cell(self, comment: str) -> bool:
        """Whether a line that begins with # or % may be a row all the same."""
        marked = tuple(name for name in self.names if name[1:] and name[0] in "#%")
        return comment.startswith(marked) or bool(_MARKED_NAME.match(comment))

    def _of_rows(self, rows: Rows, text: str = "") -> Iterator[Reading]:
        """A table with a column named graph6, a matrix, or an edge list."""
        if header_row := self.options.get("header_row"):
            rows = {number: row for number, row in rows.items() if number >= header_row}
        # Markdown, and a table that starts at cell B2, have empty columns on the left.
        while rows and all(row[0] == "" for row in rows.values()):
            rows = {number: row[1:] for number, row in rows.items()}
        if not (top := dict(islice(rows.items(), _SAMPLED_ROWS))):
            return
        if "graph6" in (first := rows[min(top)]):
            column = first.index("graph6")
            graphs = ["".join(map(spelled, row[column : column + 1])) for row in rows.values()]
            yield from graph6_lists.read_graph6_lines(graphs, rows)
        elif named_header(top) or not _is_matrix(top, text):
            yield EdgeList(rows, text, self.names).read(self.options)
        else:
            from ggmcat.graphs.forms.matrices import read_matrices
            from ggmcat.io.tables import sources, square  # pandas is slow to import

            options = self.options | {"encoding": "utf-8"}
            raw = text.encode(errors="replace")
            sheet = (
                sources.delimited_sheet(raw, options) if text else sources.rows_sheet(rows, options)
            )
            matrix = square.matrix_of(sheet, options)
            names = matrix.names if matrix.is_named else None
            yield from read_matrices([matrix.values], self.tolerance, names)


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
    values = [tuple(map(to_number, row)) for row in square[-_WEIGHTED_EDGE:]]
    if list(map(len, values)) != [_WEIGHTED_EDGE] * _WEIGHTED_EDGE:
        return False
    is_symmetric = values == list(zip(*values, strict=True))
    could_be_one = is_symmetric or not any(row[k] for k, row in enumerate(values))
    if could_be_one and len(top) == _WEIGHTED_EDGE:
        raise GgmcatError(
            "It could be a matrix or three weighted edges. Put the vertices' names above a matrix, "
            "or from,to,weight above edges."
        )
    return could_be_one
