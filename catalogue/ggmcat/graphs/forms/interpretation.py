"""What a user's input turned out to be."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ggmcat.graphs.codes import code_of_edges
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, quoted


class Reading(NamedTuple):
    """One graph, or a run of graphs on the same vertices that came in the same form.

    A long list of graphs is held as a few runs, which is far cheaper than an object for each.
    """

    order: int
    codes: Sequence[int]
    kind: str
    """What the input was taken for, such as "an edge list". It is only ever shown."""
    labels: tuple[Hashable, ...] | None = None
    texts: Sequence[str] | None = None
    """Each graph as it was written, if it was one piece of text."""
    caveats: tuple[str, ...] = ()
    """Choices made in reading that the user should hear of, each worded to follow "with"."""

    @property
    def form(self) -> str:
        """The kind and the caveats, as words to follow "read as"."""
        return ", with ".join([self.kind, *self.caveats])

    @property
    def has_caveat(self) -> bool:
        return bool(self.caveats)


def in_batches(readings: Iterable[Reading], size: int) -> Iterator[list[Reading]]:
    """The same graphs in lists of `size` graphs, and then the rest."""
    batch, room = [], size
    for run in readings:
        start = 0
        while start < len(run.codes):
            stop = min(start + room, len(run.codes))
            texts = run.texts and run.texts[start:stop]
            batch.append(run._replace(codes=run.codes[start:stop], texts=texts))
            start, room = stop, room - (stop - start)
            if not room:
                yield batch
                batch, room = [], size
    if batch:
        yield batch


def read_walks(walks: Sequence[Sequence[Hashable]]) -> Reading:
    """The graph of an edge list, with its vertices in order of appearance.

    A walk is a lone vertex, the two ends of an edge, or the vertices along a path such as a-b-c.
    """
    place = {name: k for k, name in enumerate(dict.fromkeys(chain.from_iterable(walks)))}

    def edges() -> Iterator[tuple[int, int]]:
        for a, b in chain.from_iterable(map(pairwise, walks)):
            if a == b:
                raise loop_error(a)
            yield place[a], place[b]

    return Reading(len(place), [code_of_edges(len(place), edges())], "an edge list", tuple(place))


def zero_weights(count: int) -> tuple[str, ...]:
    """The caveat for listed pairs of weight 0. As in a matrix, they are no edges in any format."""
    return (f"{counted(count, 'pair')} of weight 0 as no edge",) if count else ()


def loop_error(vertex: Hashable) -> GgmcatError:
    return GgmcatError(f"There is a loop at {quoted(str(vertex))}; a graphical model has none.")
