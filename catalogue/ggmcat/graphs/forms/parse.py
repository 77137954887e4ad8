"""Graphs from text: a name, graph6, sparse6 or an edge list."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from ggmcat.graphs import graph6
from ggmcat.graphs.codes import checked_order, code_of_edges
from ggmcat.graphs.forms.interpretation import Reading, read_walks
from ggmcat.graphs.forms.names import WELL_KNOWN, named_graph, resembles_a_name
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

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
# A name in an edge list, in quotes or bare, and then the dashes or the comma that end it.
_NAME = re.compile(r"""\s*(?:"([^"]+)"\s*|'([^']+)'\s*|“([^”]+)”\s*|([^-,]*))(--?|,|\Z)""")


def parse_graph(text: str, names: Collection[str] = ()) -> Reading:
    """Read a name, graph6 or sparse6. Other text with a `-` is an edge list.

    `names` are the variables that an edge list should join, if they are known.
    """
    text = text.strip()
    with suppress(GgmcatError):  # no name is also graph6, so the commonest form can go first
        return _graph6_run([text])
    if "-" in text and names and (walks := _walks_among(text, names)):
        return read_walks(walks)._replace(texts=[text])
    if found := named_graph(text):
        return Reading(found[0], [found[1]], "a name", texts=[text])
    if FILE_NAME.fullmatch(text):
        raise GgmcatError(f"{quoted(text)} looks like a file, and not like a graph.")
    if "-" in text:
        walks = parse_walks(text, names)
        if resembles_a_name(text) and not any(name in names for name in walks[0]):
            raise GgmcatError(
                f"{quoted(text)} looks like a graph's name, but ggmcat does not know it. Give the "
                "graph's edges, or its graph6. If these are edges, write them with two dashes: "
                f"{quoted(text.replace('-', '--'))}."
            )
        require_no_stray_edge(walks, names)
        return read_walks(walks)._replace(texts=[text])
    try:
        return parse_graph6(text)
    except GgmcatError as fault:
        if text.startswith(tuple(_UNREAD)):
            raise
        from difflib import get_close_matches

        close = get_close_matches(text[:40].lower(), WELL_KNOWN, 1, cutoff=0.75)
        raise GgmcatError(
            "Write a graph as a name such as C5, as edges such as a-b,b-c, or in nauty's format "
            f"graph6. {fault} Nor is it a name." + (f" Did you mean {close[0]}?" if close else "")
        ) from None


def doubt_about(reading: Reading) -> str | None:
    """A remark on text such as `triple-banana`, which is one edge but may be meant as a name."""
    if not (reading.texts and reading.labels and reading.order == 2):
        return None
    text, (a, b) = reading.texts[0], map(str, reading.labels)
    if text.replace(" ", "") != f"{a}-{b}".replace(" ", "") or not re.search(r"[^\W\d]{2}", text):
        return None
    return (
        f"{quoted(text)} is read as one edge, between {quoted(a)} and {quoted(b)}, since no graph "
        "has that name."
    )


def beyond_doubt(reading: Reading) -> Reading:
    """The reading, for a place such as SQL that has no way to show a remark on it."""
    if doubt := doubt_about(reading):
        raise GgmcatError(f"{doubt} If you mean that edge, write it with two dashes, as a--b.")
    return reading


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

    A name may hold a dash or a comma if it is in quotes, or is among the known `names`.

    >>> parse_walks("pre-post, IL-6-pre", ["pre", "post", "e-p", "IL-6"])
    [['pre', 'post'], ['IL-6', 'pre']]
    >>> parse_walks('"IL-6"-TNF')
    [['IL-6', 'TNF']]
    """
    if names and (walks := _walks_among(text, names)):
        return walks
    walks, walk = [], list[str]()
    for double, single, curly, bare, ending in _NAME.findall(text):
        name, goes_on = double or single or curly or bare.strip(), "-" in ending
        if bare.startswith(">") or (goes_on and bare.endswith("<")):
            raise GgmcatError(f"{quoted(text)} has a directed edge; write it as a-b.")
        if bare.startswith(('"', "“")):
            raise GgmcatError(f'In {quoted(text)}, put quotes around whole names: "IL-6"-TNF.')
        if not name and (walk or goes_on):
            raise GgmcatError(f"{quoted(text)} lacks a vertex beside a dash; write it as a-b.")
        if walk and goes_on and re.search(r"[\s;]", bare.strip()):
            raise GgmcatError(f"{quoted(text)} seems to hold several edges in a row; use commas.")
        walk += [name] if name else []
        if walk and not goes_on:
            walks.append(walk)
            walk = []
    return walks


def _walks_among(text: str, names: Collection[str]) -> list[list[str]]:
    """The one way to cut the text, at dashes and commas, into known names; empty if none."""
    pieces = re.split(r"([-,])", text.strip(", "))
    known = set(names)
    reach = 2 * max(name.count("-") + name.count(",") for name in known) + 2
    # Even pieces are text, and odd ones the marks between. `starts` maps each piece that can
    # follow a run of known names to the pieces at which the last of those names can begin.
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


def require_no_stray_edge(walks: Sequence[Sequence[str]], known: Collection[str]) -> None:
    """Refuse an isolated vertex such as `c a` or `c–a`, which is an edge written another way."""
    lone = [walk[0] for walk in walks if len(walk) == 1 and walk[0] not in known]
    joined = {name for walk in walks if len(walk) > 1 for name in walk} if lone else set()
    for name in lone:
        parts = re.split(r"[-\s,;|–—−]+", name)
        if name not in joined and len(parts) == 2 and joined.intersection(parts):
            raise GgmcatError(
                f"{quoted(name)} would be an isolated vertex, but looks like an edge. Write it "
                "as the other edges are, or rename it."
            )
