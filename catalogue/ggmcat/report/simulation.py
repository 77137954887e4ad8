"""The result of `ggmcat simulate`, in plain words."""

from ggmcat.analyses.simulate import Simulation
from ggmcat.io.files import PathLike
from ggmcat.io.output import TABLE_ROWS, Format, note, print_rows, say
from ggmcat.io.rows import Rows

_SUMMARY_PENALTIES = 7
_OF_RECOVERY = ("recall", "false_discovery_rate", "exact")


def print_simulation(result: Simulation, format: Format, file: PathLike | None = None) -> None:
    """The table view shows the columns that answer the question asked; the others give all."""
    for remark in result.notes:
        note(remark)
    if file:
        note(f"This is run {result.run_id} of {file}.")
    cells, grid = result.cells, result.grid
    if format != Format.table:
        print_rows(cells, format)
    elif len(cells) > TABLE_ROWS and len(grid.alpha) > 1:
        for name in headline_columns(result):
            say(f"{name} is {meaning(name, grid.center)}:")
            print_rows(at_some_penalties(result, name), format)
            say()
        say(f"That is in short. --format csv or json gives all {len(cells):,} cells in full.")
    elif grid.existence or grid.truth or grid.select:
        print_rows(readable_cells(result), format)
        say()
        for name in headline_columns(result):
            say(f"{name} is {meaning(name, grid.center)}.")
        say("--format csv or json gives the counts and the intervals too.")
    else:
        print_rows(cells, format)


def meaning(column: str, centred: bool = False) -> str:
    """The one phrase for each of a simulation's answers."""
    return {
        "q": f"the chance that the MLT is at most {'n − 1' if centred else 'n'}",
        "q_exists": "the chance that the MLE exists",
        "recall": "the mean share of the true edges that are found",
        "false_discovery_rate": "the mean share of the selected edges that are false",
        "exact": "the chance that exactly the true graph is selected",
    }[column]


def headline_columns(result: Simulation) -> list[str]:
    names = ["q", "q_exists", *(_OF_RECOVERY if result.grid.graph is None else ())]
    return [name for name in names if name in result.cells.columns]


def readable_cells(result: Simulation) -> Rows:
    """Each cell's answers, with few digits."""
    names = ["p", "n", *["alpha"] * bool(result.grid.alpha), "trials"]
    shown = {name: result.cells.column(name) for name in names}
    for name in ["mean_edges"] * (result.grid.graph is None) + headline_columns(result):
        shown[name] = _rounded(result.cells.column(name))
    return Rows(list(shown), list(zip(*shown.values(), strict=True)))


def at_some_penalties(result: Simulation, column: str) -> Rows:
    """One column, in a row for each p and n, at a few penalties that crowd towards the smallest."""
    cells, alphas = result.cells, result.grid.alpha
    spread = (len(alphas) ** (k / (_SUMMARY_PENALTIES - 1)) for k in range(_SUMMARY_PENALTIES))
    places = sorted({max(k, round(place) - 1) for k, place in enumerate(spread)})[: len(alphas)]
    values = _rounded(cells.column(column))
    records = [
        (*cells[first][:2], *(values[first + place] for place in places))
        for first in range(0, len(cells), len(alphas))
    ]
    return Rows(["p", "n", *(f"α={alphas[k]:g}" for k in places)], records)


def _rounded(values: list[float | None]) -> list[str | None]:
    return [None if value is None else f"{value:.3f}" for value in values]
