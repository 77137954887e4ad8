"""`ggmcat lookup`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from contextvars import copy_context
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ggmcat.cli.data_options import file_flags
from ggmcat.cli.options import Db, OutputFormat, Plot, check_plot
from ggmcat.degrees.product import QUICKLY_COUNTED_VERTICES
from ggmcat.graphs.convert import graphs_of, inputs_of
from ggmcat.graphs.forms.interpretation import Reading, in_batches
from ggmcat.graphs.forms.objects import TOLERANCE
from ggmcat.graphs.forms.parse import doubt_about
from ggmcat.graphs.graph import Graph
from ggmcat.io.export import print_exported
from ggmcat.io.graph_files.source import read_file, read_unless_file
from ggmcat.io.output import TABLE_ROWS, Format, note, print_rows, say, say_cut
from ggmcat.io.rows import Rows
from ggmcat.report.lookup import MOST_IN_FULL, Explanation, explained_rows, print_answers
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress, watching
from ggmcat.store.catalogue import Catalogue
from ggmcat.store.entries import Entries

MAX_PLOTTED = 12
MAX_PLOTTED_VERTICES = 1000
MAX_PLOTTED_EDGES = 10_000

_GRAPHS_AT_A_TIME = 2**16
_MOST_VERTICES_TO_COUNT = 100  # in a larger graph, even finding the prime components is slow


@file_flags
def lookup(
    graphs: Annotated[
        list[str] | None,
        Argument(
            metavar="GRAPH...",
            help="A name (C5, K3,3, petersen), graph6, edges (a-b,b-c,d), or a file.",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None,
        Option("--file", metavar="FILE", help="graph6, edges, a matrix, GraphML, GML and more."),
    ] = None,
    columns: Annotated[
        str | None, Option("--columns", metavar="A,B", help="Give and compute only these columns.")
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="T", help="Smaller partial correlations in a matrix are no edges.")
    ] = TOLERANCE,
    explain: Annotated[bool, Option("--explain", help="Give the reason for each bound.")] = False,
    plot: Plot = None,
    db: Db = None,
    format: OutputFormat = Format.table,
    **reading: Any,
) -> None:
    """How many samples does a graph need? Look it up, in any labelling and at any size.

    Example: ggmcat lookup K3,3 a-b,b-c,c-d,d-a --explain
    """
    check_plot(plot, db, file, *filter(os.path.exists, graphs or []))
    readings: Iterable[Reading] = _read(graphs or [], file, tolerance, reading)
    if plot:
        readings = _drawable(readings)
    is_cut = format == Format.table and not explain
    batches = in_batches(readings, TABLE_ROWS if is_cut else _GRAPHS_AT_A_TIME)
    first = next(batches)  # so that a mistake in it does not wait for a catalogue to be built
    catalogue = Catalogue(db)
    if format == Format.table:
        left_out = sum(map(_count, batches))
        _print_table(catalogue, first, columns, explain)
        if left_out:
            say_cut(_count(first), _count(first) + left_out)
    else:

        def parts() -> Iterator[Rows]:
            done = 0
            for batch in chain([first], batches):
                with _counting_from(done):
                    rows = _rows(catalogue, batch, columns, explain, format)
                done += _count(batch)
                progress(f"Looked up {done:,} graphs")
                yield rows

        print_exported(parts(), format)
    if plot:
        from ggmcat.report.plots.lookup import plot_explanations

        titles, drawn = [text for run in first for text in inputs_of(run)], _graphs(first)
        plot_explanations(plot, titles, drawn, list(map(catalogue.explain, drawn)))
        note(f"Wrote {plot}.")


def _count(readings: list[Reading]) -> int:
    return sum(len(run.codes) for run in readings)


def _counting_from(first: int) -> AbstractContextManager[None]:
    """Inside this block, the progress of one batch is shown as that of the whole list so far."""
    outside = copy_context()

    def tell(stage: str, done: int, total: int) -> None:
        outside.run(progress, stage, first + done, total and first + total)

    return watching(tell)


def _print_table(
    catalogue: Catalogue, readings: list[Reading], columns: str | None, explain: bool
) -> None:
    if columns is not None:
        rows = _rows(catalogue, readings, columns, explain, Format.table)
        return print_rows(rows, Format.table, limit=None)
    for remark in filter(None, map(doubt_about, readings)):
        say(remark)
    reasons = _explanations(catalogue, readings) if explain else []
    entries = _entries(catalogue, readings, None)
    print_answers(readings, entries, reasons, catalogue.column_groups())


def _rows(
    catalogue: Catalogue,
    readings: list[Reading],
    columns: str | None,
    explain: bool,
    format: Format,
) -> Rows:
    """The rows of some graphs. They do not say how each was read, so a note does if need be."""
    caveats = [f"Read as {reading.form}." for reading in readings if reading.has_caveat]
    for remark in dict.fromkeys([*filter(None, map(doubt_about, readings)), *caveats]):
        note(remark)
    entries = _entries(catalogue, readings, columns)
    if not explain:
        return entries
    return explained_rows(entries, _explanations(catalogue, readings), format != Format.table)


def _entries(catalogue: Catalogue, readings: list[Reading], columns: str | None) -> Entries:
    """A few graphs are worth the seconds that it can take to count their ML degrees."""
    are_few = _count(readings) <= MOST_IN_FULL
    are_small = all(reading.order <= _MOST_VERTICES_TO_COUNT for reading in readings)
    count_up_to = QUICKLY_COUNTED_VERTICES if are_few and are_small else 0
    return catalogue.entries(readings, columns, count_up_to)


def _explanations(catalogue: Catalogue, readings: list[Reading]) -> list[Explanation]:
    found, graphs = list[Explanation](), _graphs(readings)
    for graph in graphs:
        progress("Finding the reasons", len(found), len(graphs))
        bounds = catalogue.explain(graph)
        found.append(Explanation(bounds, catalogue.explain_weak(graph, bounds.upper)))
    return found


def _graphs(readings: list[Reading]) -> list[Graph]:
    return [graph for reading in readings for graph in graphs_of(reading)]


def _drawable(readings: Iterable[Reading]) -> list[Reading]:
    first = next(in_batches(readings, MAX_PLOTTED + 1))
    graphs = _graphs(first)
    if len(graphs) > MAX_PLOTTED or any(
        graph.order > MAX_PLOTTED_VERTICES or graph.size > MAX_PLOTTED_EDGES for graph in graphs
    ):
        raise GgmcatError(
            f"--plot draws at most {MAX_PLOTTED} graphs, each of up to {MAX_PLOTTED_VERTICES:,} "
            f"vertices and {MAX_PLOTTED_EDGES:,} edges; leave it out."
        )
    return first


def _read(
    arguments: list[str], file: Path | None, tolerance: float, options: dict[str, Any]
) -> Iterator[Reading]:
    if not arguments and file is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise GgmcatError("Give a graph, such as: ggmcat lookup C5")
        arguments = ["-"]
    for source in [*arguments, *filter(None, [file])]:
        reading = read_unless_file(source, tolerance)
        yield from [reading] if reading else read_file(source, tolerance, **options)
