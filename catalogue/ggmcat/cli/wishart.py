"""ggmcat wishart"""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from ggmcat.cli.options import OutputFormat, Seed
from ggmcat.io.output import Format, note, print_json, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.lookup import graph_size

_ROUGH = 1.0


class Method(StrEnum):
    auto = "auto"
    roverato = "roverato"
    corrected = "corrected"
    monte_carlo = "monte-carlo"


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
        Method, Option("--method", help="How to treat the components with no closed form.")
    ] = Method.auto,
    seed: Seed = 0,
    format: OutputFormat = Format.table,
) -> None:
    """The logarithm of a graph's G-Wishart normalising constant, with its error.

    Example: ggmcat wishart C5 --delta 3.5
    """
    from ggmcat.graphs.convert import graphs_of
    from ggmcat.io.graph_files.source import read_source
    from ggmcat.wishart.constant import log_constant
    from ggmcat.wishart.inputs import rows_by_label

    reading = read_source(graph)
    (parsed,) = graphs_of(reading)
    matrix = None
    if scale is not None:
        import pandas as pd

        from ggmcat.io.tables.square import read_matrix

        read = read_matrix(scale)
        matrix = pd.DataFrame(read.values, columns=read.names)
    result = log_constant(parsed, delta, matrix, method.value, seed)
    if matrix is not None and parsed.labels and rows_by_label(parsed, matrix.columns) is None:
        note(f"The scale matrix has no names; its rows are {', '.join(map(str, parsed.labels))}.")
    if (result.error or 0) > _ROUGH:
        note(f"This is only a rough value: its error is {result.error:.2g} in the logarithm.")

    if format == Format.json:
        print_json(asdict(result))
    elif format == Format.csv:
        print_rows(Rows.from_dicts([asdict(result)]), format)
    else:
        say(f"graph         read as {reading.form}: {graph_size(parsed.order, parsed.size)}")
        say(f"log_constant  {result.log_constant:.{_decimals(result.error)}f}")
        say(f"error         {'not known' if result.error is None else f'{result.error:.1e}'}")
        say(f"method        {result.method}")


def _decimals(error: float | None) -> int:
    """As far as the first doubtful digit."""
    return 6 if error is None else next((d for d in range(1, 12) if error >= 10.0**-d), 12)
