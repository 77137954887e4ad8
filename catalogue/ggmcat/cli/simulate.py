"""`ggmcat simulate`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import file_flags
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Scheduler,
    WorkerCount,
    keywords,
)
from ggmcat.io.output import Format, note
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option


def _setting(flag: str, metavar: str | None, help: str, default: str | bool = False) -> Any:
    """An option that is None unless given, so that --from can refuse it."""
    return Option(flag, metavar=metavar, help=help, show_default=default)


Truth = Annotated[
    str | None, _setting("--truth", "GRAPH", "The true graph, such as C5, a-b,b-c or a file.")
]
Strength = Annotated[
    float | None, _setting("--strength", "R", "The partial correlation on each true edge.")
]


@file_flags
def simulate(
    context: Context,
    p: Annotated[str | None, _setting("--p", "LIST", "Variables: 5, 3-9 or 3,5,9.", "3-9")] = None,
    n: Annotated[str | None, _setting("--n", "LIST", "Samples.", "1 to p")] = None,
    alpha: Annotated[
        str | None,
        _setting("--alpha", "LIST", "Penalties: 0.1,0.5 or first:last:step.", "0.01:1.5:0.01"),
    ] = None,
    select: Annotated[
        Literal["stepwise", "ebic", "bic", "cv"] | None,
        _setting("--select", None, "Choose the graph as fit does, in place of --alpha."),
    ] = None,
    graph: Annotated[
        str | None, _setting("--graph", "GRAPH", "Fit this graph, in place of --alpha.")
    ] = None,
    existence: Annotated[
        bool | None, _setting("--existence", None, "Add the chance that the MLE exists.")
    ] = None,
    trials: Annotated[int | None, _setting("--trials", "N", "Draws in each cell.", "1000")] = None,
    truth: Truth = None,
    strength: Strength = None,
    covariance: Annotated[
        Path | None, _setting("--covariance", "FILE", "The true covariance matrix.", "identity")
    ] = None,
    center: Annotated[
        bool | None, _setting("--center", None, "Estimate the mean, which costs a sample.")
    ] = None,
    standardize: Annotated[
        bool | None, _setting("--standardize", None, "Scale each variable to variance 1.")
    ] = None,
    scale: Annotated[
        Literal["mean", "scatter"] | None,
        _setting("--scale", None, "S = XXᵀ/n, or XXᵀ itself.", "mean"),
    ] = None,
    solver: Annotated[
        Literal["native", "sklearn"] | None,
        _setting("--solver", None, "sklearn is the paper's.", "native"),
    ] = None,
    seed: Annotated[int | None, _setting("--seed", "N", "The random seed.", "0")] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .csv, .json or .parquet; or a resumable .duckdb."),
    ] = None,
    classes: Annotated[
        bool | None, _setting("--classes", None, "In the .duckdb, count each graph selected too.")
    ] = None,
    source: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Show or plot a stored run instead.")
    ] = None,
    run: Annotated[int | None, _setting("--run", "N", "Which run of --from.", "the newest")] = None,
    plot: Plot = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **file_options: Any,
) -> None:
    """How often the graph that is selected from random data can be fitted, and is right.

    Example: ggmcat simulate --p 5 --n 2-4 --alpha 0.1:0.5:0.1 --existence --plot q.png
    """
    from ggmcat.analyses import simulate as analysis
    from ggmcat.analyses.presentation import PLOT_SUFFIXES
    from ggmcat.io.files import check_output
    from ggmcat.io.output import ROW_SUFFIXES, write_rows
    from ggmcat.report.simulation import print_simulation
    from ggmcat.store.identity import catalogue_path
    from ggmcat.store.runs.file import RUNS_SUFFIX

    settings = keywords(context, "out", "source", "run", *file_options)
    if source and (fixed := settings.keys() - {"workers", "scheduler", "catalogue"}):
        raise GgmcatError(f"A run from --from keeps its settings; leave out {option(min(fixed))}.")
    if run is not None and not source:
        raise GgmcatError("--run picks a stored run; name its file with --from.")
    inputs = covariance, graph, truth, source, catalogue_path(db)
    check_output(plot, *inputs, suffixes=PLOT_SUFFIXES)
    check_output(out, *inputs, suffixes=ROW_SUFFIXES if source else (*ROW_SUFFIXES, RUNS_SUFFIX))
    store = out if out and out.suffix.lower() == RUNS_SUFFIX else None

    if source:
        result = analysis.stored_simulation(source, run)
    else:
        settings |= _read_files(covariance, graph, truth, file_options)
        result = analysis.simulate(**settings, out=store)
    if out and not store:
        write_rows(result.cells, out)
    if plot:
        result.plot(plot)
    print_simulation(result, format, source or store)


def _read_files(
    covariance: Path | None, graph: str | None, truth: str | None, options: dict[str, Any]
) -> dict[str, Any]:
    """The reading options describe the first that is given of --covariance, --truth and --graph."""
    from ggmcat.analyses.simulate.grid import sized_graph

    if covariance:
        from ggmcat.io.tables.square import load_matrix

        return {"covariance": load_matrix(covariance, **options)}
    name, source = ("graph", graph) if truth is None else ("truth", truth)
    if source is None:
        return {}
    remarks: list[str] = []
    read = sized_graph(source, remarks, **options)
    for remark in remarks:
        note(remark)
    return {name: read}
