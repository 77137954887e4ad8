"""The edges of an edge list, each with the line that it is on."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from ggmcat.io.graph_files.lines import Line


@dataclass(frozen=True)
class Walks:
    """A walk is an edge, a path such as a-b-c, or a lone vertex."""

    lines: list[Line]
    """The line of each walk. A line may hold several."""
    names: list[list[str]]
    """The vertices of each walk."""

    @cached_property
    def uses(self) -> Counter[str]:
        """How often each vertex is named, in order of appearance."""
        return Counter(chain.from_iterable(self.names))

    def line_of(self, name: str) -> Line:
        """The first line that names a vertex."""
        return self._first_lines[name]

    @cached_property
    def _first_lines(self) -> dict[str, Line]:
        backwards = zip(self.lines[::-1], self.names[::-1], strict=True)
        return {name: line for line, walk in backwards for name in walk}
