"""`ggmcat lookup`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ggmcat.cli.options import Db, OutputFormat, Plot
from ggmcat.graphs.convert import TOLERANCE
from ggmcat.graphs.parse import parse_graph
from ggmcat.graphs.reading import Reading, first_graphs
from ggmcat.io.files import check_output
from ggmcat.io.output import TABLE_ROWS, Format, note, print_rows, say_cut
from ggmcat.report.lookup import explained_rows, print_answers
from ggmcat.report.plots.canvas import PLOT_SUFFIXES
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.catalogue import Catalogue
from ggmcat.store.identity import catalogue_path

MAX_PLOTTED = 12
MAX_PLOTTED_VERTICES = 1000
MAX_PLOTTED_EDGES = 10_000


def lookup(
    graphs: Annotated[
        list[str] | None,
        Argument(
            metavar="GRAPH...",
            help="A name (C5, K3,3, petersen), graph6, sparse6, or edges (a-b,b-c,d).",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None,
        Option("--file", metavar="FILE", help="Lines of graph6, an edge list or a matrix."),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="T", help="Smaller partial correlations in a matrix are no edges.")
    ] = TOLERANCE,
    explain: Annotated[bool, Option("--explain", help="Show why the MLT is what it is.")] = False,
    plot: Plot = None,
    db: Db = None,
    format: OutputFormat = Format.table,
) -> None:
    """How many samples does a graph need? Look it up, in any labelling and at any size.

    Example: ggmcat lookup K3,3 a-b,b-c,c-d,d-a --explain
    """
    check_output(plot, file, catalogue_path(db), suffixes=PLOT_SUFFIXES)
    readings = _read(graphs or [], file, tolerance)
    count = sum(len(reading.codes) for reading in readings)
    if plot:
        _check_drawable(readings, count)
    if format == Format.table and not explain:
        readings = first_graphs(readings, TABLE_ROWS)
    catalogue = Catalogue(db)
    entries = catalogue.entries(readings)
    drawn = [graph for reading in readings for graph in reading.graphs()] if explain or plot else []
    reasons = list(map(catalogue.explain, drawn))
    if format == Format.table:
        print_answers(readings, entries, reasons if explain else [], catalogue.column_groups())
        if len(entries) < count:
            say_cut(len(entries), count)
    else:
        for form in {reading.form for reading in readings if "as zero" in reading.form}:
            note(f"Read as {form}.")
        print_rows(explained_rows(entries, reasons) if explain else entries, format)
    if plot:
        from ggmcat.report.plots.lookup import plot_explanations

        plot_explanations(plot, entries.column("input"), drawn, reasons)
        note(f"Wrote {plot}.")


def _check_drawable(readings: list[Reading], count: int) -> None:
    if count > MAX_PLOTTED or any(
        graph.order > MAX_PLOTTED_VERTICES or graph.size > MAX_PLOTTED_EDGES
        for reading in readings
        for graph in reading.graphs()
    ):
        raise GgmcatError(
            f"--plot draws at most {MAX_PLOTTED} graphs, each of up to {MAX_PLOTTED_VERTICES:,} "
            f"vertices and {MAX_PLOTTED_EDGES:,} edges; leave it out."
        )


def _read(arguments: list[str], file: Path | None, tolerance: float) -> list[Reading]:
    def from_file(path: Path | str) -> list[Reading]:
        from ggmcat.io.graph_files import read_graph_file

        return read_graph_file(path, tolerance)

    if not arguments and file is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise GgmcatError("Give a graph, such as: ggmcat lookup C5")
        arguments = ["-"]
    readings = []
    for argument in arguments:
        if "-" in argument and os.path.isfile(argument):  # Path raises on a long one
            raise GgmcatError(f"{argument} is a file; read it with --file.")
        readings += from_file("-") if argument == "-" else [parse_graph(argument)]
    return readings + (from_file(file) if file else [])
