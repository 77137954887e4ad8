"""Graphs from text: a name, graph6, sparse6 or an edge list."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import groupby

from ggmcat.graphs import graph6
from ggmcat.graphs.codes import checked_order, code_of_edges
from ggmcat.graphs.forms.interpretation import Reading, read_walks
from ggmcat.graphs.forms.names import WELL_KNOWN, named_graph
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

EDGE_LIST = "an edge list"
FILE_NAME = re.compile(
    r"(?i)[^,]*\.(csv|tsv|txt|dat|[gs]6|(graph|sparse)6|edges|(edge|adj)list|xlsx?|ods|parquet|"
    r"json|gml|graphml|gexf|net|mtx|dot|gv|gz)"
)

# The other formats of nauty, by how their lines begin.
_UNREAD = {
    ">>digraph6<<": "digraph6, a directed graph",
    "&": "digraph6, a directed graph",
    ";": "incremental sparse6, which `copyg -s` turns into sparse6",
}


def parse_graph(text: str, names: Collection[str] = ()) -> Reading:
    """Read a name, graph6 or sparse6. Other text with a `-` is an edge list.

    `names` are the variables that an edge list should join, if they are known.
    """
    text = text.strip()
    try:  # no name is also graph6, so the commonest form can go first
        return _graph6_run([text])
    except GgmcatError:
        pass
    if "-" in text and names and (walks := _walks_among(text, names)):
        return read_walks(walks, EDGE_LIST)._replace(texts=[text])
    if found := named_graph(text):
        return Reading(found[0], [found[1]], "a name", texts=[text])
    if FILE_NAME.fullmatch(text):
        raise GgmcatError(f"{quoted(text)} looks like a file, and not like a graph.")
    if "-" in text:
        walks = parse_walks(text, names)
        joined = {name for walk in walks if len(walk) > 1 for name in walk}
        require_no_stray_edge([walk[0] for walk in walks if len(walk) == 1], joined)
        return read_walks(walks, EDGE_LIST)._replace(texts=[text])
    try:
        return parse_graph6(text)
    except GgmcatError as fault:
        if text.startswith(tuple(_UNREAD)):
            raise
        from difflib import get_close_matches

        close = get_close_matches(text[:40].lower(), WELL_KNOWN, 1, cutoff=0.75)
        remedy = "Give a name such as C5, graph6, or edges such as a-b,b-c."
        raise GgmcatError(
            f"{fault} Nor is it a name. " + (f"Did you mean {close[0]}?" if close else remedy)
        ) from None


def parse_graph6(text: str) -> Reading:
    """Read one graph in graph6 or sparse6."""
    text = without_header(text)
    form = "sparse6" if text.startswith(":") else "graph6"
    for start, other_format in _UNREAD.items():
        if text.startswith(start):
            raise GgmcatError(f"{quoted(text)} is {other_format}.")
    try:
        if form == "graph6":
            return _graph6_run([text])
        order, length, body = graph6.split(text[1:])
        code = code_of_edges(order, graph6.sparse_edges(order, length, body))
        return Reading(order, [code], form, texts=[text])
    except GgmcatError as fault:
        cause = str(fault)[0].lower() + str(fault)[1:].rstrip(".")
        raise GgmcatError(f"{quoted(text)} is not usable {form}: {cause}.") from None


def parse_many(texts: Iterable[str], parse_one: Callable[[str], Reading]) -> list[Reading]:
    """Decode each run of graph6 strings in one call, and give any other text to `parse_one`."""
    readings = []
    for _, same_length in groupby(texts, len):
        run = list(same_length)
        try:
            readings.append(_graph6_run(run))
        except GgmcatError:
            readings += map(parse_one, run)
    return readings


def without_header(text: str) -> str:
    return text.removeprefix(">>graph6<<").removeprefix(">>sparse6<<")


def _graph6_run(texts: list[str]) -> Reading:
    order, codes = graph6.decode(texts)
    return Reading(checked_order(order), codes, "graph6", texts=texts)


def parse_walks(text: str, names: Collection[str] = ()) -> list[list[str]]:
    """The vertices of each item, such as `a`, `a-b` or `a-b-c`, in a list with commas.

    A dash or a comma can be part of a name only if that is among the known `names`.

    >>> parse_walks("pre-post, IL-6-pre", ["pre", "post", "e-p", "IL-6"])
    [['pre', 'post'], ['IL-6', 'pre']]
    """
    if names and (walks := _walks_among(text, names)):
        return walks
    return [_parse_walk(item) for item in text.split(",") if item.strip()]


def _parse_walk(text: str) -> list[str]:
    if "->" in text or "<-" in text:
        raise GgmcatError(f"{quoted(text.strip())} is a directed edge; write it as a-b.")
    walk = [name.strip() for name in re.split("--?", text)]
    if not all(walk):
        raise GgmcatError(f"{quoted(text.strip())} lacks a vertex beside a dash; write it as a-b.")
    if any(re.search(r"[\s;]", name) for name in walk[1:-1]):
        raise GgmcatError(f"{quoted(text.strip())} seems to hold several edges; use commas.")
    return walk


def _walks_among(text: str, names: Collection[str]) -> list[list[str]]:
    """The one way to cut the text, at dashes and commas, into known names; empty if none."""
    pieces = re.split(r"([-,])", text.strip(", "))
    known = set(names)
    reach = 2 * max(name.count("-") + name.count(",") for name in known) + 2
    # For each place at which a name can begin: the place at which the one before it began.
    starts: dict[int, list[int]] = {0: []}
    for start in range(0, len(pieces), 2):
        for stop in range(start + 2, min(start + reach, len(pieces) + 1) + 1, 2):
            if start in starts and "".join(pieces[start : stop - 1]).strip() in known:
                starts.setdefault(stop, []).append(start)
    walks: list[list[str]] = [[]]
    stop = len(pieces) + 1
    if stop not in starts:
        return []
    while stop:
        start, *others = starts[stop]
        name = "".join(pieces[start : stop - 1]).strip()
        if others:
            raise GgmcatError(
                f"In the edge list, {quoted(name)} could be one variable or several. Give the "
                "graph as a file, with the header from,to above its edges."
            )
        walks[-1].append(name)
        if start and pieces[start - 1] == ",":
            walks.append([])
        stop = start
    return [walk[::-1] for walk in reversed(walks)]


def require_no_stray_edge(lone: Iterable[str], joined: set[str]) -> None:
    """Refuse an isolated vertex such as `c a` or `c–a`, which is an edge written another way."""
    for name in lone:
        parts = re.split(r"[\s,;|–—−]+", name)
        if name not in joined and len(parts) == 2 and joined.intersection(parts):
            raise GgmcatError(
                f"{quoted(name)} would be an isolated vertex, but looks like an edge. Write it "
                "as the other edges are, or rename it."
            )
