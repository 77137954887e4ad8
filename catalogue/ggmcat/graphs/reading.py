"""What a user's input turned out to be."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ggmcat.graphs import graph6
from ggmcat.graphs.graph import Graph


class Reading(NamedTuple):
    """One graph, or a run of graphs on the same vertices that came in the same form.

    A long list of graphs is held as a few runs, which is far cheaper than an object for each.
    """

    order: int
    codes: Sequence[int]
    form: str
    """In words, what the input was taken for."""
    labels: tuple[Hashable, ...] | None = None
    texts: Sequence[str] | None = None

    @classmethod
    def of(cls, graph: Graph, form: str, text: str | None = None) -> "Reading":
        return cls(graph.order, [graph.code], form, graph.labels, None if text is None else [text])

    def graphs(self) -> list[Graph]:
        return [Graph(self.order, code, self.labels) for code in self.codes]

    def inputs(self) -> Sequence[str]:
        """Each graph as it was written or, if it was not text, under the user's labels."""
        if self.texts is not None:
            return self.texts
        if self.labels is None:
            return graph6.encode(self.order, self.codes)
        return [graph.edge_list for graph in self.graphs()]


def first_graphs(readings: Sequence[Reading], count: int) -> list[Reading]:
    kept = []
    for reading in readings:
        if count > 0:
            texts = reading.texts and reading.texts[:count]
            kept.append(reading._replace(codes=reading.codes[:count], texts=texts))
        count -= len(reading.codes)
    return kept
