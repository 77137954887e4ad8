"""What `simulate` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ggmcat.analyses.presentation import Plottable
from ggmcat.analyses.simulate.grid import Grid
from ggmcat.io.rows import Rows
from ggmcat.runtime.wording import counted, option

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Simulation(Plottable):
    """The outcome of a simulation."""

    cells: Rows
    """A row for each p, n and alpha."""
    grid: Grid
    trials: int
    run_id: int | None = None
    """The run's number in its file, if it is stored."""
    input_notes: tuple[str, ...] = ()
    """Those of the `notes` that are about the arguments and the file, and not about the cells."""

    def to_frame(self) -> "pd.DataFrame":
        """The cells as a data frame."""
        return self.cells.to_frame()

    @property
    def notes(self) -> list[str]:
        """What a reader of the cells should know."""
        grid, notes, done = self.grid, list(self.input_notes), self._total("trials")
        if grid.center and (grid.n is None or 1 in grid.n):
            notes.append("Centring leaves nothing of one sample, so n = 1 is skipped.")
        if done < (asked := grid.cell_count * self.trials):
            notes.append(f"The run is unfinished: it has {done:,} of its {asked:,} trials.")
        if failures := self._total("failures"):
            notes.append(f"{failures:,} of {done:,} fits failed or did not converge; q omits them.")
        if undecided := self._total("undecided"):
            notes.append(f"{undecided:,} of {done:,} trials are undecided; q omits them.")
        if unknown := done - failures - self._total("mlt_known"):
            notes.append(
                f"In {unknown:,} of {done:,} trials the MLT is known only within bounds; "
                "mean_mlt omits them."
            )
        if grid.existence and (unsettled := self._total("mle_undecided")):
            notes.append(
                f"In {unsettled:,} of {done:,} trials, whether the MLE exists is too close to "
                "call; q_exists omits them."
            )
        if grid.select and not (grid.center and grid.standardize):
            notes.append(
                "The default fit centres and standardises. To match it, give "
                f"{option('center', True)} and {option('standardize', True)}."
            )
        return notes

    def _total(self, column: str) -> int:
        return sum(self.cells.column(column))

    def __repr__(self) -> str:
        cells = counted(len(self.cells), "cell")
        return f"<Simulation of {cells}, {counted(self.trials, 'trial')} each>"
