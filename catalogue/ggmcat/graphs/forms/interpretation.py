"""What a user's input turned out to be."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ggmcat.graphs.codes import code_of_edges
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted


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
    """Each graph as it was written, if it was one piece of text."""

    @property
    def has_caveat(self) -> bool:
        """Whether `form` tells of a choice that the user should hear of in any format."""
        return ", with " in self.form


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


def read_walks(walks: Sequence[Sequence[Hashable]], form: str) -> Reading:
    """The graph whose edges are the steps of some walks, with vertices in order of appearance."""
    place = {name: k for k, name in enumerate(dict.fromkeys(chain.from_iterable(walks)))}

    def edges() -> Iterator[tuple[int, int]]:
        for a, b in chain.from_iterable(map(pairwise, walks)):
            if a == b:
                raise loop_error(a)
            yield place[a], place[b]

    return Reading(len(place), [code_of_edges(len(place), edges())], form, tuple(place))


def loop_error(vertex: Hashable) -> GgmcatError:
    return GgmcatError(f"There is a loop at {quoted(str(vertex))}; a graphical model has none.")
