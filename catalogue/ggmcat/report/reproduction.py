"""The two papers' figures and tables, as files in a folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ggmcat.analyses.reproduce import approximations, wishart
from ggmcat.analyses.reproduce.mlt import mlt_gains
from ggmcat.analyses.simulate import simulate
from ggmcat.data import iris
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.output import write_rows
from ggmcat.io.rows import Rows
from ggmcat.report.plots import wishart as plots
from ggmcat.report.plots.simulation import plot_curves


def reproduce_mlt(out: PathLike, **settings: Any) -> list[Path]:
    """Write the figures of the paper on thresholds. `settings` are those of `simulate`."""
    paths = _checked_paths(out, ["figure1", "mlt_gain"])
    cells = simulate(**settings, existence=True).cells
    gains = mlt_gains(cells), partial(plot_curves, names=["gain"])
    return _write(paths, (cells, plot_curves), gains)


def reproduce_wishart(out: PathLike, *, seed: int = 0) -> list[Path]:
    """Write the figures and the table of the paper on G-Wishart constants."""
    names = ["figure1", "figure2", "table1", "correction", "posterior", "edge_odds"]
    paths = _checked_paths(out, [f"wishart_{name}" for name in names])
    delta, scale = iris.posterior_parameters()
    table = wishart.exact_and_conjectured(delta, scale)
    return _write(
        paths,
        (wishart.cycle_ratios(), plots.plot_ratios),
        (wishart.monte_carlo_runs(delta, scale, seed), partial(plots.plot_iris, table)),
        (table, plots.plot_table),
        (wishart.errors_by_delta(scale), plots.plot_errors),
        (approximations.posterior_shifts(), plots.plot_posterior_shifts),
        (approximations.edge_odds(seed), plots.plot_edge_odds),
    )


def _checked_paths(out: PathLike, names: list[str]) -> list[Path]:
    """A CSV and a PNG file for each name. They are checked before any work is done."""
    Path(out).mkdir(parents=True, exist_ok=True)
    paths = [Path(out, name + suffix) for name in names for suffix in (".csv", ".png")]
    for path in paths:
        check_output(path)
    return paths


def _write(paths: list[Path], *figures: tuple[Rows, Callable[[Rows, Path], None]]) -> list[Path]:
    """Each figure is its numbers, and the function that draws them."""
    for (rows, plot), numbers, picture in zip(figures, paths[::2], paths[1::2], strict=True):
        write_rows(rows, numbers)
        plot(rows, picture)
    return paths
