"""How often is the MLT of the graph that the graphical lasso selects at most the sample size?"""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields
from importlib.metadata import version
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.analyses.presentation import Plottable
from ggmcat.analyses.simulate.cells import cells, count, count_classes
from ggmcat.analyses.simulate.grid import (
    MAX_TRIALS,
    PAPER_ALPHA,
    PAPER_TRIALS,
    Decimals,
    Grid,
    Integers,
    Scale,
    Solver,
    checked_grid,
)
from ggmcat.analyses.simulate.trials import Selected, pieces, run_piece
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.rows import Rows
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Progress, Workers, no_progress
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.store.runs import RUNS_SUFFIX, ClassCounts, Counts, open_runs

if TYPE_CHECKING:
    import pandas as pd

_SECONDS_BETWEEN_SAVES = 1.0
_DECIDING_PACKAGES = ("ggmcat", "numpy", "pynauty", "scikit-learn")


@dataclass(frozen=True, repr=False)
class Simulation(Plottable):
    """The outcome of a simulation."""

    cells: Rows
    """A row for each p, n and alpha."""
    grid: Grid
    trials: int
    run_id: int | None = None
    """The run's number in its file, if it is stored."""

    def to_frame(self) -> "pd.DataFrame":
        return self.cells.to_frame()

    @property
    def notes(self) -> list[str]:
        """What a reader of the cells should know."""
        grid, notes = self.grid, []
        if grid.center and (grid.n is None or 1 in grid.n):
            notes.append("Centring leaves nothing of one sample, so n = 1 is skipped.")
        done, asked = sum(self.cells.column("trials")), grid.cell_count * self.trials
        if done < asked:
            notes.append(f"The run is unfinished: it has {done:,} of its {asked:,} trials.")
        if failures := sum(self.cells.column("failures")):
            notes.append(f"{failures:,} of {done:,} fits failed or did not converge; q omits them.")
        if undecided := sum(self.cells.column("undecided")):
            notes.append(f"{undecided:,} of {done:,} trials are undecided; q omits them.")
        return notes

    def __repr__(self) -> str:
        return f"<Simulation of {len(self.cells):,} cells, {self.trials:,} trials each>"


def simulate(
    p: Integers | None = None,
    n: Integers | None = None,
    alpha: Decimals = PAPER_ALPHA,
    trials: int = PAPER_TRIALS,
    *,
    scale: Scale = "mean",
    center: bool = False,
    covariance: ArrayLike | None = None,
    solver: Solver = "native",
    seed: int = 0,
    out: PathLike | None = None,
    classes: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    catalogue: Catalogue | PathLike | None = None,
    progress: Progress = no_progress,
) -> Simulation:
    """Estimate q(p, n, α), the chance that the selected graph's MLT is at most n.

    Parameters
    ----------
    p, n, alpha : the variables, samples and penalties: each a number, several, or text such as
        "3-9" or "0.1:1:0.1". By default p is 3 to 9 and n is 1 to p, as in the paper.
    trials : the draws in each cell of that grid.
    scale, center : "mean" for S = XXᵀ/n or "scatter" for XXᵀ; and whether to estimate the mean.
    covariance, solver : the true covariance, by default I; and "native" or the paper's "sklearn".
    out, classes : a .duckdb file that stores and resumes the run; and whether it also keeps how
        often each graph was selected.
    scheduler : the address of a Dask cluster to run on.
    seed, workers, catalogue, progress : as in `fit`.

    >>> simulate(p=4, n=4, alpha=0.5, trials=100).cells.column("q")
    [1.0]
    """
    grid = checked_grid(p, n, alpha, scale, center, covariance, solver, seed)
    trials = whole_number(trials, "The number of trials", 1, MAX_TRIALS)
    pool = Workers(workers, scheduler)
    check_output(out, suffixes=[RUNS_SUFFIX])
    if classes and out is None:
        raise GgmcatError(f"Counts by class go in a stored run; name one in {option('out')}.")
    table = open_catalogue(catalogue)
    check_output(out, table.path)
    if classes and grid.p[-1] > table.max_vertices:
        raise GgmcatError(
            f"Counts by class need p of at most {table.max_vertices}, the size of the catalogue."
        )

    with ExitStack() as stack:
        stack.enter_context(pool)
        file = run = None
        totals: dict[tuple[int, int], Ints] = {}
        if out is not None:
            file = stack.enter_context(open_runs(out, write=True))
            versions = {package: version(package) for package in _DECIDING_PACKAGES}
            run = file.start({**asdict(grid), "classes": classes, "versions": versions}, trials)
            totals = file.totals(run)
        done = {size: int(Counts(*rows).trials[0]) for size, rows in totals.items()}
        left = {size: range(done.get(size, 0), trials) for size in grid.sizes}
        for batch in _batches(grid, left, classes, table, pool, progress):
            if file and run:
                file.save(run, *batch)
            totals[batch.p, batch.n] = totals.get((batch.p, batch.n), 0) + batch.rows
    return Simulation(cells(totals, grid.alpha), grid, trials, run.run_id if run else None)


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
    return Simulation(cells(totals, grid.alpha), grid, run.trials, run.run_id)


class _Batch(NamedTuple):
    """The counts of consecutive trials at one p and n, over all the penalties."""

    p: int
    n: int
    first: int
    rows: Ints
    classes: list[ClassCounts]


def _batches(
    grid: Grid,
    left: dict[tuple[int, int], range],
    classes: bool,
    table: Catalogue,
    pool: Workers,
    progress: Progress,
) -> Iterator[_Batch]:
    """Run the trials that are left, and hand over their counts about once a second."""
    largest = table.max_vertices
    work = (pieces(grid, p, n, trials, p <= largest) for (p, n), trials in left.items())
    results = pool.map(run_piece, chain.from_iterable(work))
    penalties = len(grid.alpha)
    done, total = 0, penalties * sum(map(len, left.values()))

    for (p, n), group in groupby(results, lambda selected: (selected.piece.p, selected.piece.n)):
        batch = None
        for selected in group:
            piece = selected.piece
            if batch is None:
                empty = np.zeros((len(Counts._fields), penalties), np.int64)
                batch, began = _Batch(p, n, piece.trials.start, empty, []), time.monotonic()
            batch.rows[:] += count(selected, _bounds(selected, table), penalties)
            if classes:
                batch.classes.append(count_classes(selected))
            done += len(piece.trials) * len(piece.grid.alpha)
            progress("Fits", done, total)
            whole_paths = piece.grid.alpha[-1] == grid.alpha[-1]
            if whole_paths and time.monotonic() - began > _SECONDS_BETWEEN_SAVES:
                yield batch
                batch = None
        if batch is not None:
            yield batch


def _bounds(selected: Selected, table: Catalogue) -> Ints:
    """The lower and the upper bound on the MLT of each graph, which the catalogue makes equal."""
    if selected.bounds is not None:
        return selected.bounds
    assert selected.codes is not None
    known = table.thresholds(selected.piece.p)
    mlt = known.mlt[known.places(selected.codes)]
    return np.array([np.maximum(mlt, 1), np.where(mlt, mlt, known.order)], int)  # 0 is undecided
