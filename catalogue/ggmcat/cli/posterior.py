"""ggmcat posterior"""

from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import Data, Standardize, table_flags
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Report,
    Scheduler,
    Seed,
    WorkerCount,
    analysed,
    check_plot,
)
from ggmcat.io.output import Format


@table_flags
def posterior(
    context: Context,
    data: Data,
    method: Annotated[
        Literal["auto", "exact", "mcmc"],
        Option(help="Sum over every graph, as auto does up to 7 variables, or run Markov chains."),
    ] = "auto",
    error: Annotated[
        float, Option(metavar="E", help="Run the chains until every edge is known to within this.")
    ] = 0.02,
    max_work: Annotated[
        float, Option(metavar="W", help="Or until this much work is done: about W core-seconds.")
    ] = 60,
    delta: Annotated[float, Option(help="The shape δ of the G-Wishart prior.")] = 3,
    edge_prior: Annotated[
        float | None,
        Option(
            help="The prior probability of each edge.",
            show_default="3/(variables − 1), at most 0.5",
        ),
    ] = None,
    beta_binomial: Annotated[
        str | None,
        Option(
            metavar="A,B", help="Learn that probability from the data, from a Beta(A, B) prior."
        ),
    ] = None,
    standardize: Standardize = True,
    degrees: Annotated[
        float | None, Option(metavar="N", help="What the data add to δ.", show_default="rows − 1")
    ] = None,
    missing: Annotated[
        str,
        Option(
            metavar="[auto|error|drop|em]",
            help="Impute missing cells inside the chains (auto or em), stop, or drop their rows.",
        ),
    ] = "auto",
    correlation: Annotated[
        str,
        Option(
            metavar="KIND",
            help="pearson; nonparanormal for skewed columns; polychoric for ratings.",
        ),
    ] = "pearson",
    top: Annotated[int, Option(metavar="N", help="How many graphs to list.")] = 10,
    plot: Plot = None,
    report: Report = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Each edge's posterior probability, over all graphs on 2 to 300 variables.

    Example: ggmcat posterior data.csv --plot edges.png
    """
    from ggmcat.analyses.posterior.pipeline import posterior
    from ggmcat.report.posterior import print_posterior

    check_plot(plot, db, data)
    print_posterior(analysed(posterior, context), format)
