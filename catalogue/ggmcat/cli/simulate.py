"""ggmcat simulate"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from ggmcat.cli.data_options import file_flags
from ggmcat.cli.options import Db, OutputFormat, Plot, Scheduler, WorkerCount, progress_bar
from ggmcat.io.files import check_output
from ggmcat.io.output import ROW_SUFFIXES, TABLE_ROWS, Format, note, print_rows, say, write_rows
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import PLOT_SUFFIXES
from ggmcat.runtime.errors import GgmcatError

_SUMMARY_PENALTIES = 7


def _setting(flag: str, metavar: str | None, help: str, default: str) -> Any:
    """An option that is None unless given, so that --from can refuse it."""
    return Option(flag, metavar=metavar, help=help, show_default=default)


@file_flags
def simulate(
    p: Annotated[str | None, _setting("--p", "LIST", "Variables: 5, 3-9 or 3,5,9.", "3-9")] = None,
    n: Annotated[str | None, _setting("--n", "LIST", "Samples.", "1 to p")] = None,
    alpha: Annotated[
        str | None,
        _setting("--alpha", "LIST", "Penalties: 0.1,0.5 or first:last:step.", "0.01:1.5:0.01"),
    ] = None,
    trials: Annotated[int | None, _setting("--trials", "N", "Draws in each cell.", "1000")] = None,
    scale: Annotated[
        Literal["mean", "scatter"] | None,
        _setting("--scale", None, "S = XXᵀ/n, or XXᵀ itself.", "mean"),
    ] = None,
    center: Annotated[
        bool | None, Option("--center", help="Estimate the mean, which costs a sample.")
    ] = None,
    covariance: Annotated[
        Path | None, _setting("--covariance", "FILE", "The true covariance matrix.", "identity")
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
        bool | None, Option("--classes", help="In the .duckdb, count each graph selected too.")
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
    """How often the graph that the graphical lasso selects has an MLT of at most n.

    Example: ggmcat simulate --p 5 --n 2-4 --alpha 0.1:0.5:0.1 --plot q.png
    """
    from ggmcat.analyses import simulate as analysis
    from ggmcat.store.identity import catalogue_path
    from ggmcat.store.runs import RUNS_SUFFIX

    settings: dict[str, Any] = {
        **{"p": p, "n": n, "alpha": alpha, "trials": trials, "scale": scale, "center": center},
        **{"covariance": covariance, "solver": solver, "seed": seed, "classes": classes},
    }
    settings = {name: value for name, value in settings.items() if value is not None}
    if source and settings:
        raise GgmcatError(f"A run from --from keeps its settings; leave out --{min(settings)}.")
    if run is not None and not source:
        raise GgmcatError("--run picks a stored run; name its file with --from.")
    inputs = covariance, source, catalogue_path(db)
    check_output(plot, *inputs, suffixes=PLOT_SUFFIXES)
    check_output(out, *inputs, suffixes=ROW_SUFFIXES if source else (*ROW_SUFFIXES, RUNS_SUFFIX))
    store = out if out and out.suffix.lower() == RUNS_SUFFIX else None

    if source:
        result = analysis.stored_simulation(source, run)
    else:
        if covariance:
            from ggmcat.io.tables.square import read_matrix

            settings["covariance"] = read_matrix(covariance, **file_options).values
        with progress_bar() as progress:
            settings |= {"workers": workers, "scheduler": scheduler, "progress": progress}
            result = analysis.simulate(**settings, out=store, catalogue=db)

    for remark in result.notes:
        note(remark)
    if result.run_id:
        note(f"This is run {result.run_id} of {source or store}.")
    if out and not store:
        write_rows(result.cells, out)
    if plot:
        result.plot(plot)
    if format == Format.table and len(result.cells) > TABLE_ROWS:
        _print_summary(result.cells, result.grid.alpha)
    else:
        print_rows(result.cells, format)


def _print_summary(cells: Rows, alphas: list[float]) -> None:
    """q alone, in a row for each p and n, at a few penalties that crowd towards the smallest."""
    spread = (len(alphas) ** (k / (_SUMMARY_PENALTIES - 1)) for k in range(_SUMMARY_PENALTIES))
    places = sorted({max(k, round(place) - 1) for k, place in enumerate(spread)})[: len(alphas)]
    q = [None if value is None else f"{value:.3f}" for value in cells.column("q")]
    records = [
        (*cells[first][:2], *(q[first + place] for place in places))
        for first in range(0, len(cells), len(alphas))
    ]
    print_rows(Rows(["p", "n", *(f"α={alphas[k]:g}" for k in places)], records), Format.table)
    say(f"This is q, in short. --format csv or json gives all {len(cells):,} cells in full.")
