"""How often can the graph that is selected from n Gaussian samples be fitted, and is it right?

The experiment is that of Bernstein and Outlaw (2023), "Maximum likelihood thresholds of Gaussian
graphical models and graphical lasso".
"""

from dataclasses import asdict, fields
from functools import partial
from importlib.metadata import version
from pathlib import Path

from numpy.typing import ArrayLike

from ggmcat.analyses.simulate import grid as settings
from ggmcat.analyses.simulate.cells import cells
from ggmcat.analyses.simulate.grid import PAPER_TRIALS, Decimals, Grid, Integers, Scale, Solver
from ggmcat.analyses.simulate.result import Simulation
from ggmcat.analyses.simulate.running import run_trials
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.runtime.arguments import at_most_one, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.interrupts import remembered_interrupts
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Workers
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.store.identity import catalogue_path
from ggmcat.store.runs.file import RUNS_SUFFIX, RunFile, StoredRun, open_runs

_RECORDED_PACKAGES = ("ggmcat", "numpy", "pynauty", "scikit-learn")


def simulate(
    p: Integers | None = None,
    n: Integers | None = None,
    alpha: Decimals | None = None,
    trials: int = PAPER_TRIALS,
    *,
    existence: bool = False,
    select: str | None = None,
    graph: "GraphSource | None" = None,
    truth: "GraphSource | None" = None,
    strength: float | None = None,
    covariance: ArrayLike | PathLike | None = None,
    center: bool = False,
    standardize: bool = False,
    scale: Scale = "mean",
    solver: Solver = "native",
    seed: int = 0,
    out: PathLike | None = None,
    classes: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    catalogue: Catalogue | PathLike | None = None,
) -> Simulation:
    """Estimate q(p, n, α), the chance that the selected graph's MLT is at most n.

    Parameters
    ----------
    p, n, alpha : the variables, samples and penalties: each a number, several, or text such as
        "3-9" or "0.1:1:0.1". By default they are the paper's: 3 to 9, 1 to p, and 0.01 to 1.5.
    trials : the draws in each cell of that grid.
    existence : also estimate `q_exists`, the chance that the MLE exists.
    select, graph : instead of `alpha`, one of the selectors of `fit`, or a graph to fit every time.
    truth, strength : the true graph, and the partial correlation on each of its edges. The cells
        then have `recall`, `false_discovery_rate` and `exact`.
    covariance : instead of `truth`, the true covariance or its file. By default, the identity.
    center, standardize : whether to estimate the mean, and to take correlations, as `fit` does.
    scale, solver : "mean" for S = XXᵀ/n or "scatter" for XXᵀ; "native" or the paper's "sklearn".
    out, classes : a .duckdb file that stores and resumes the run; and whether it also keeps how
        often each graph was selected.
    scheduler : the address of a Dask cluster to run on.
    seed, workers, catalogue : as in `fit`. Only `classes` needs the catalogue.

    Returns
    -------
    Simulation : its `cells` have a row for each p, n and alpha.

    >>> simulate(p=4, n=4, alpha=0.5, trials=100).cells.column("q")
    [1.0]
    """
    at_most_one(alpha=alpha, select=select, graph=graph)
    notes: list[str] = []
    grid = Grid(
        n=None if n is None else settings.whole_numbers(n, "n", 1, settings.MAX_SAMPLES),
        alpha=settings.penalties(alpha) if select is None and graph is None else [],
        scale=scale,
        center=bool(center),
        solver=solver,
        seed=whole_number(seed, "The seed"),
        standardize=bool(standardize),
        existence=bool(existence) or graph is not None,
        select=select,
        **settings.model_fields(p, covariance, truth, strength, graph, notes),
    )
    settings.check_grid(grid)
    trials = whole_number(trials, "The number of trials", 1, settings.MAX_TRIALS)
    pool = Workers(workers, scheduler)
    table_path = catalogue.path if isinstance(catalogue, Catalogue) else catalogue_path(catalogue)
    check_output(out, table_path, suffixes=[RUNS_SUFFIX])
    if classes and out is None:
        raise GgmcatError(f"Counts by class go in a stored run; name one in {option('out')}.")
    if classes and graph is not None:
        raise GgmcatError(f"With {option('graph')} no graph is selected, so there are no classes.")
    if classes and grid.p[-1] > (most := open_catalogue(catalogue).max_vertices):
        raise GgmcatError(f"Counts by class need p of at most {most}, the catalogue's size.")

    with remembered_interrupts(), pool:
        if out is None:
            totals, run_id = run_trials(grid, trials, pool, {}), None
        else:
            with open_runs(out, write=True) as file:
                run = _start(file, grid, bool(classes), trials, notes)
                totals, run_id, save = file.totals(run), run.run_id, partial(file.save, run)
                run_trials(grid, trials, pool, totals, save=save, classes=classes)
    return Simulation(cells(totals, grid), grid, trials, run_id, tuple(notes))


def stored_simulation(path: PathLike, run_id: int | None = None) -> Simulation:
    """Run number `run_id`, by default the newest, of the file at `path`. Nothing is computed."""
    with open_runs(path, write=False) as file:
        runs = {run.run_id: run for run in file.runs()}
        run = runs.get(max(runs, default=0) if run_id is None else run_id)
        if run is None:
            held = ", ".join(map(str, runs)) or "none"
            raise GgmcatError(f"{Path(path)} has no such run. Its runs: {held}.")
        totals = file.totals(run)
    if not totals:
        raise GgmcatError(f"Run {run.run_id} has no trials yet; repeat its command to resume it.")
    grid = Grid(**{field.name: run.settings[field.name] for field in fields(Grid)})
    return Simulation(cells(totals, grid), grid, run.trials, run.run_id)


def _start(file: RunFile, grid: Grid, classes: bool, trials: int, notes: list[str]) -> StoredRun:
    """The stored run to add to. The lasso's exact graph does not depend on any version."""
    versions = {package: version(package) for package in _RECORDED_PACKAGES}
    deciding = ["ggmcat"] * (grid.select is not None) + ["scikit-learn"] * (grid.solver != "native")
    run = file.start({**asdict(grid), "classes": classes}, trials, versions, deciding)
    if run.versions.get("numpy") != versions["numpy"]:
        notes.append(
            f"The run began under numpy {run.versions.get('numpy')}, which may have drawn other "
            "random numbers. Its estimates hold, but a fresh run may not repeat them exactly."
        )
    return run
