"""The options and the steps that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from ggmcat.analyses.presentation import PLOT_SUFFIXES
from ggmcat.io.files import check_output
from ggmcat.io.output import Format
from ggmcat.runtime.progress import progress

Db = Annotated[
    Path | None,
    Option(
        "--db",
        metavar="FILE",
        help="The catalogue. By default GGMCAT_DB, db/catalogue.duckdb or your data folder.",
        show_default=False,
    ),
]
OutputFormat = Annotated[
    Format, Option("--format", case_sensitive=False, help="How to print the results.")
]
Seed = Annotated[int, Option("--seed", min=0, max=2**63 - 1, metavar="N", help="The random seed.")]
WorkerCount = Annotated[
    int | None,
    Option("--workers", metavar="N", help="Threads to use.", show_default="all cores"),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="URL", help="Run on the Dask cluster at tcp://host:port."),
]
Plot = Annotated[
    Path | None, Option("--plot", metavar="FILE", help="Draw a .png, .svg or .pdf file.")
]
Report = Annotated[
    Path | None, Option("--report", metavar="FILE", help="Write a report to one .html file.")
]


def check_plot(plot: Path | None, db: Path | None, *inputs: object) -> None:
    """Refuse a --plot that could not be written, or that would overwrite an input."""
    from ggmcat.store.identity import catalogue_path

    check_output(plot, *inputs, catalogue_path(db), suffixes=PLOT_SUFFIXES)


def analysed(analysis: Callable[..., Any], context: Context, **plot_options: Any) -> Any:
    """The result of `analysis` under the command's options, drawn to --plot if that is given."""
    result = analysis(**keywords(context, *plot_options))
    if plot := context.params["plot"]:
        progress("Drawing")
        result.plot(plot, **plot_options)
    return result


def keywords(context: Context, *kept: str) -> dict[str, Any]:
    """A command's options as keywords of its Python function, without those that are `kept`."""
    given = {name: value for name, value in context.params.items() if value is not None}
    if "db" in given:
        given["catalogue"] = given.pop("db")
    return {name: value for name, value in given.items() if name not in ("format", "plot", *kept)}
