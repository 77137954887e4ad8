"""ggmcat wishart"""

from typing import Annotated, Any, Literal

from typer import Argument, Option

from ggmcat.cli.data_options import file_flags
from ggmcat.cli.options import OutputFormat, Seed
from ggmcat.io.output import Format, note, print_json, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.lookup import graph_size


@file_flags
def wishart(
    graph: Annotated[
        str,
        Argument(
            metavar="GRAPH", help="A name, graph6, edges (a-b,b-c) or a file.", show_default=False
        ),
    ],
    delta: Annotated[float, Option("--delta", help="The shape δ, any positive number.")] = 3,
    scale: Annotated[
        str | None,
        Option(
            "--scale",
            metavar="FILE",
            help="The scale matrix D, with or without names; - reads stdin.",
            show_default="the identity",
        ),
    ] = None,
    method: Annotated[
        Literal["auto", "roverato", "corrected", "monte-carlo"],
        Option("--method", help="How to treat the components with no closed form."),
    ] = "auto",
    error: Annotated[
        float | None,
        Option(
            "--error",
            metavar="E",
            help="Work until the error is at most E, for up to some minutes.",
            show_default="what a few seconds reach",
        ),
    ] = None,
    seed: Seed = 0,
    format: OutputFormat = Format.table,
    **file_options: Any,
) -> None:
    """The logarithm of a graph's G-Wishart normalising constant, with its error.

    Example: ggmcat wishart C5 --delta 3.5
    """
    from ggmcat.graphs.convert import graphs_of
    from ggmcat.io.graph_files.matching import match_vertices
    from ggmcat.io.graph_files.source import read_source
    from ggmcat.report.wishart import constant_fields, constant_lines, constant_notes
    from ggmcat.wishart.constant import log_constant
    from ggmcat.wishart.inputs import names_of

    # The options describe the scale's file if there is one, and otherwise the graph's.
    reading = read_source(graph, **({} if scale else file_options))
    (parsed,) = graphs_of(reading)
    matrix = None
    if scale is not None:
        from ggmcat.io.tables.square import load_matrix

        matrix = load_matrix(scale, **file_options)
    result = log_constant(parsed, delta, matrix, method, seed, error=error)
    if reading.has_caveat and format != Format.table:
        note(f"The graph was read as {reading.form}.")
    notes: list[str] = []
    if matrix is not None:
        match_vertices(parsed, names_of(matrix), notes)
    for text in [*notes, *constant_notes(result, error)]:
        note(text)

    if format == Format.json:
        print_json(constant_fields(result))
    elif format == Format.csv:
        print_rows(Rows.from_dicts([constant_fields(result)]), format)
    else:
        say(f"graph         read as {reading.form}: {graph_size(parsed.order, parsed.size)}")
        for line in constant_lines(result):
            say(line)
