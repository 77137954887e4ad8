"""The settings of a simulation, checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.lasso.stretches import MAX_ORDER
from ggmcat.likelihood.covariance import checked_covariance
from ggmcat.runtime.arguments import positive_number, require_choice, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.ranges import MAX_VALUES, parse_decimals, parse_integers

Scale = Literal["mean", "scatter"]
Solver = Literal["native", "sklearn"]
Integers = int | str | Iterable[int]
Decimals = float | str | Iterable[float]

PAPER_P = "3-9"
PAPER_ALPHA = "0.01:1.5:0.01"
PAPER_TRIALS = 1000

MAX_SAMPLES = MAX_TRIALS = 10**9
MAX_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    """All that a trial's outcome depends on. Lists are sorted and hold no value twice."""

    p: list[int]
    n: list[int] | None  # None stands for 1 to p
    alpha: list[float]
    scale: Scale
    center: bool
    covariance: list[list[float]] | None
    solver: Solver
    seed: int

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """The pairs (p, n). One sample, centred, is no sample."""
        return [(p, n) for p in self.p for n in self.n or range(1, p + 1) if n > self.center]

    @property
    def cell_count(self) -> int:
        return len(self.sizes) * len(self.alpha)


def checked_grid(
    p: Integers | None,
    n: Integers | None,
    alpha: Decimals,
    scale: Scale,
    center: bool,
    covariance: ArrayLike | None,
    solver: Solver,
    seed: int,
) -> Grid:
    require_choice("scale", scale, ("mean", "scatter"))
    require_choice("solver", solver, ("native", "sklearn"))
    matrix = None if covariance is None else checked_covariance(covariance, definite=True)
    if p is None:
        p = PAPER_P if matrix is None else len(matrix)
    orders = _whole_numbers(p, "p", 2, MAX_ORDER)
    if matrix is not None and orders != [len(matrix)]:
        raise GgmcatError(f"The covariance matrix makes p = {len(matrix)}; leave p out.")

    grid = Grid(
        p=orders,
        n=None if n is None else _whole_numbers(n, "n", 1, MAX_SAMPLES),
        alpha=sorted(
            {positive_number(a, "alpha") for a in _listed(alpha, "alpha", parse_decimals)}
        ),
        scale=scale,
        center=bool(center),
        covariance=None if matrix is None else matrix.tolist(),
        solver=solver,
        seed=whole_number(seed, "The seed"),
    )
    cells = grid.cell_count
    if not cells:
        raise GgmcatError("Centring leaves nothing of one sample; use n of 2 or more.")
    if cells > MAX_CELLS:
        raise GgmcatError(f"The grid has {cells:,} cells; the limit is {MAX_CELLS:,}. Split it.")
    return grid


def _whole_numbers(values: Integers, what: str, least: int, most: int) -> list[int]:
    listed = _listed(values, what, parse_integers)
    return sorted({whole_number(value, what, least, most) for value in listed})


def _listed(values: Any, what: str, parse: Callable[[str, str], list[Any]]) -> list[Any]:
    if isinstance(values, str):
        return parse(values, what)
    listed = list(islice(values, MAX_VALUES + 1)) if np.iterable(values) else [values]
    if not 1 <= len(listed) <= MAX_VALUES:
        raise GgmcatError(f"{what} must have from 1 to {MAX_VALUES:,} values.")
    return listed
