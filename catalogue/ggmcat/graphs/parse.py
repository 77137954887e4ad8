"""Graphs from text: a name, graph6, sparse6 or an edge list."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby, pairwise

from ggmcat.graphs import graph6
from ggmcat.graphs.graph import Graph, checked_order
from ggmcat.graphs.names import WELL_KNOWN, named_graph
from ggmcat.graphs.reading import Reading
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

_FILE_NAME = re.compile(r"(?i)[^,]*\.(csv|tsv|txt|dat|g6|s6|edges|edgelist|xlsx?|parquet|json)")


def parse_graph(text: str) -> Reading:
    """Try a name, then graph6 or sparse6; text with a `-` is an edge list."""
    text = text.strip()
    if _FILE_NAME.fullmatch(text):
        raise GgmcatError(
            f"{quoted(text)} looks like a file, not a graph; `lookup --file` reads one."
        )
    if "-" in text:
        return Reading.of(graph_of_walks(parse_walks(text)), "an edge list", text)
    if graph := named_graph(text):
        return Reading.of(graph, "a name", text)
    try:
        return parse_graph6(text)
    except GgmcatError as fault:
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
    try:
        if text.startswith("&"):
            raise GgmcatError("it is digraph6, a directed graph")
        if form == "graph6":
            return _graph6_run([text])
        order, body = graph6.split(text[1:])
        return Reading.of(Graph.from_edges(order, graph6.sparse_edges(order, body)), form, text)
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


def parse_walks(text: str) -> list[list[str]]:
    """The vertices of each item, such as `a`, `a-b` or `a-b-c`, in a list with commas."""
    return [without_loops(_parse_walk(item)) for item in text.split(",") if item.strip()]


def without_loops(walk: list[str]) -> list[str]:
    for a, b in pairwise(walk):
        if a == b:
            raise loop_error(a)
    return walk


def _parse_walk(text: str) -> list[str]:
    if "->" in text or "<-" in text:
        raise GgmcatError(f"{quoted(text.strip())} is a directed edge; write it as a-b.")
    walk = [name.strip() for name in text.split("-")]
    if not all(walk):
        raise GgmcatError(f"{quoted(text.strip())} lacks a vertex beside a dash; write it as a-b.")
    if any(re.search(r"[\s;]", name) for name in walk[1:-1]):
        raise GgmcatError(f"{quoted(text.strip())} seems to hold several edges; use commas.")
    return walk


def graph_of_walks(walks: Iterable[Sequence[str]]) -> Graph:
    """The graph whose edges are the steps of some walks, with vertices in order of appearance."""
    place: dict[str, int] = {}
    edges: list[tuple[int, int]] = []
    for walk in walks:
        edges += pairwise([place.setdefault(name, len(place)) for name in walk])
    graph = Graph.from_edges(len(place), edges, place)
    for name, neighbours in zip(place, graph.rows, strict=True):
        parts = re.split(r"[\s,;|–—−]+", name)
        if not neighbours and len(parts) == 2 and any(part in place for part in parts):
            raise GgmcatError(
                f"{quoted(name)} would be an isolated vertex, but looks like an edge. Write it "
                "as the other edges are, or rename it."
            )
    return graph


def loop_error(vertex: Hashable) -> GgmcatError:
    return GgmcatError(f"There is a loop at {quoted(str(vertex))}; a graphical model has none.")
