"""Lists of graph6 and sparse6, with a graph on each line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse, islice

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.forms.parse import parse_graph6, parse_many, without_header
from ggmcat.runtime.errors import GgmcatError

SUFFIXES = (".g6", ".s6", ".d6", ".graph6", ".sparse6")

_SAMPLED_LINES = 50
# Comments, empty rows, the heading of a column, a Markdown fence, and what geng says as it runs.
_NO_GRAPH = re.compile(r"[#%].*|[,;\s]*|graph6|```\w*|>[AZ] .*")
_FIELD_BREAK = re.compile(r'[-\s,"|]|.;')


def is_mostly_graph6(text: str) -> bool:
    """Whether half of the first lines are graph6, so that any others are damaged graph6."""
    first_lines, valid = list(islice(_content(text), _SAMPLED_LINES)), 0
    for line in first_lines:
        with suppress(GgmcatError):
            valid += bool(parse_graph6(line))
    return 2 * valid >= max(1, len(first_lines))


def has_one_word_on_each_line(text: str) -> bool:
    """Whether no line could be an edge, so that graph6 is the likeliest thing to be meant."""
    return not any(map(_FIELD_BREAK.search, _content(text)))


def _content(text: str) -> Iterator[str]:
    return filterfalse(_NO_GRAPH.fullmatch, map(str.strip, text.splitlines()))


def read_graph6_list(blocks: Iterable[str]) -> Iterator[Reading]:
    """The graphs in blocks of whole lines, of which only one is in memory at a time."""
    lines_before = 0
    for block in blocks:
        lines = list(map(str.strip, block.splitlines()))
        yield from read_graph6_lines(lines, range(lines_before + 1, lines_before + len(lines) + 1))
        lines_before += len(lines)


def read_graph6_lines(lines: list[str], numbers: Iterable[int]) -> list[Reading]:
    def parse_one(text: str) -> Reading:
        try:
            return parse_graph6(text)
        except GgmcatError as fault:
            found = zip(numbers, map(without_header, lines), strict=True)
            number = next(k for k, line in found if line == text)
            raise GgmcatError(f"line {number}: {fault}") from None

    # For speed, a line that begins with a capital, as graph6 on 2 to 27 vertices does, skips the
    # search for comments.
    texts = (line if "A" <= line < "[" else _graph_in(line) for line in lines)
    return parse_many(filter(None, texts), parse_one)


def _graph_in(line: str) -> str:
    return "" if _NO_GRAPH.fullmatch(line) else without_header(line)
