"""From a user's table or covariance matrix to the sample that `fit` and `posterior` work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from ggmcat.data.correlations.repair import repair
from ggmcat.data.correlations.result import Correlations
from ggmcat.data.reading import (
    Covariance,
    DataLike,
    TableOptions,
    checked_options,
    read_data,
    require_width,
)
from ggmcat.data.sample.dependence import dependent_columns
from ggmcat.data.sample.design import Design, with_design
from ggmcat.data.sample.faulty_rows import Extreme, count_repeats, extremes_in
from ggmcat.data.sample.missing_cells import usable_rows
from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.sample.remarks import on_estimate, on_extremes, on_repeats, on_twins
from ggmcat.data.sample.tails import tail_factor
from ggmcat.data.table.left_out import LeftOut
from ggmcat.data.table.profile import resolution
from ggmcat.data.table.variables import Table
from ggmcat.linalg.covariance import (
    SINGULAR,
    VARIANCES,
    checked_covariance,
    correlation,
    unit_products,
)
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import counted, listed, named, option, quoted

MAX_SAMPLES = 10**12
_LARGEST_ROUNDING = 0.2  # in a matrix of whole numbers, a lower eigenvalue is a mistake


@dataclass(frozen=True)
class Sample:
    names: tuple[str, ...]
    rows: int
    """Where columns are held fixed, this is the rows of an ordinary table that says as much."""
    effective_samples: int
    """The number of distinct rows, less 1 if centred. It bounds the rank of the moments."""
    moments: Floats
    """The covariance in the data's units: XᵀX / rows, an estimate of it, or the given matrix."""
    correlations: Floats
    recipe: Recipe
    values: Floats | None = None
    """The rows, with NaN for a missing cell; None if only a covariance matrix was given."""
    estimate: Correlations | None = None
    """Set if the correlations are polychoric or come from incomplete rows."""
    origins: Ints | None = None
    """In a resample, which row of the table each row is a copy of."""
    notes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    design: Design | None = None
    rows_spent: int = 0
    """On holding columns fixed, beside the one for the mean."""
    tail_factor: float = 1.0
    """Heavy tails multiply the variance of every correlation by this."""
    extremes: Sequence[Extreme] = ()
    table: Table | None = None
    request: dict[str, Any] | None = None
    """The data and the options with which another command would read the same table."""

    @property
    def is_plain(self) -> bool:
        """Whether the correlations are Pearson's, of complete rows, so that exact theory holds."""
        return self.estimate is None and self.recipe.correlation == "pearson"

    @property
    def table_rows(self) -> int:
        return self.rows + self.rows_spent

    @property
    def held_fixed(self) -> tuple[str, ...]:
        return self.design.held_fixed if self.design else ()

    @cached_property
    def scores(self) -> Floats | None:
        """The rows as they are correlated: perhaps as ranks, and less what is held fixed."""
        return None if self.values is None else self.recipe.scores(self.values, self.design)

    @property
    def analysed(self) -> Floats:
        """The matrix S that the lasso is given."""
        return self.correlations if self.recipe.standardize else self.moments

    @property
    def scatter(self) -> Floats:
        """XᵀX in the data's units. A given matrix is taken for the unbiased estimate."""
        divisor = self.rows - self.recipe.center if self.values is None else self.rows
        return divisor * self.moments

    @property
    def standardized_scatter(self) -> Floats:
        """XᵀX once each column has sample variance 1."""
        return (self.rows - self.recipe.center) * self.correlations

    def natural_order(self) -> Ints:
        """The columns in an order that their correlations give, and their names where those tie."""
        squares = self.correlations**2
        keys = [each.sum(axis=0).round(9) for each in (squares * self.correlations, squares)]
        return np.lexsort([np.array(self.names), *keys])

    def pair_rows(self, precision: Floats | None = None) -> Floats:
        """[i, j]: how many complete Gaussian rows would fix that partial correlation as well.

        `precision` is that of the model, as correlations; by default the variables are independent.
        """
        rows = np.full(self.moments.shape, float(self.rows))
        if self.estimate is not None and self.values is not None:
            precision = np.eye(len(self.names)) if precision is None else precision
            shares = self.estimate.rows_for_partials(precision) / len(self.values)
            rows = np.clip(rows * shares, 1, rows)
        return rows / self.tail_factor

    def typical_rows(self) -> float:
        """The median of `pair_rows` with no allowance for tails, as other tools count rows."""
        if self.estimate is None or len(self.names) < 2:
            return self.rows
        pairs = np.triu_indices(len(self.names), 1)
        return float(np.median(self.pair_rows()[pairs])) * self.tail_factor


def prepare_sample(
    data: DataLike,
    *,
    missing: str = "auto",
    center: bool = True,
    standardize: bool = True,
    correlation: str = "pearson",
    **reading: Unpack[TableOptions],
) -> Sample:
    """The sample in a path, a data frame or an array."""
    recipe = Recipe(bool(center), bool(standardize), correlation, missing)
    progress("Reading")
    found = read_data(data, correlation != "pearson", **reading)
    if isinstance(found, Covariance):
        return _from_matrix(found, recipe)
    request = {"data": data, **checked_options(reading)}
    request |= {"correlation": correlation} if correlation != "pearson" else {}
    request |= {"missing": missing} if missing != "auto" else {}
    return replace(sample_of(found, recipe, bool(reading.get("gaussian"))), request=request)


def sample_of(table: Table, recipe: Recipe, gaussian: bool = False) -> Sample:
    """The sample in which every column of the table is a variable."""
    require_width(len(table.names))
    return sample_of_usable(*usable_rows(table, recipe), gaussian)


def sample_of_usable(table: Table, recipe: Recipe, gaussian: bool) -> Sample:
    """`sample_of`, once it is settled which rows are used and how their gaps are treated."""
    progress("Estimating the correlations")
    table_rows, (table, design) = len(table.values), with_design(table)
    values, names = table.values, table.names
    if design and not recipe.center:
        raise GgmcatError(f"Holding columns fixed estimates means; drop {option('center', False)}.")
    spent = design.rank if design and len(values) else recipe.center
    if design and len(values) <= spent:
        raise GgmcatError(
            f"Nothing is left of the {counted(table_rows, 'row')} with {listed(design.held_fixed)} "
            "held fixed: each group takes a row, and so does each covariate and the start of each "
            f"series. Hold less fixed; groups of one row need no {option('within')}."
        )
    if len(values) <= spent:
        raise GgmcatError(
            f"The table has {counted(table_rows, 'row')} of data; give at least {spent + 1}."
        )
    _require_variance(values, names, recipe, design)
    with np.errstate(all="ignore"):
        moments = recipe.estimate(values, design=design)
    _require_moderate(moments.matrix.diagonal(), names)
    if moments.estimate and (unknown := moments.estimate.unknown_pairs):
        pairs = listed([f"{quoted(names[i])} and {quoted(names[j])}" for i, j in unknown], 5)
        sparser = [
            names[min(pair, key=lambda k: (~np.isnan(values[:, k])).sum())] for pair in unknown
        ]
        raise GgmcatError(
            f"Nothing is known of the correlation of {pairs}: too few rows have both. Leave one "
            f"of each pair out, as with {option('exclude', list(dict.fromkeys(sparser)))}."
        )
    whole_rows = np.column_stack([values, design.groups, design.covariates]) if design else values
    repeats, correlations = count_repeats(whole_rows), correlation(moments.matrix)
    rows, effective = len(values) - spent + recipe.center, max(len(values) - repeats - spent, 1)
    factor = 1.0
    # Ratings have no tails, and their effective rows allow for rare answers.
    if not gaussian and recipe.correlation != "polychoric":
        scores = recipe.scores(values, design, evenly=True)
        factor = tail_factor(scores, correlations, len(values) - spent, recipe.center)
    sample = Sample(
        *(names, rows, effective, moments.matrix, correlations, recipe),
        values=values,
        estimate=moments.estimate,
        left_out=table.left_out,
        design=design,
        rows_spent=table_rows - rows,
        tail_factor=factor,
        table=table,
    )
    notes = [*table.notes, *on_twins(correlations, names, effective)]
    notes += [*on_repeats(values, repeats, effective), *on_estimate(moments)]
    extremes = []
    if recipe.correlation == "pearson" and sample.scores is not None:
        extremes = extremes_in(sample.scores, moments.matrix.diagonal())
    return replace(sample, notes=(*notes, *on_extremes(table, extremes)), extremes=extremes)


def _require_variance(
    values: Floats, names: Sequence[str], recipe: Recipe, design: Design | None
) -> None:
    is_flat = recipe.constant(values)
    why = f"every value is {'the same' if recipe.center else 'zero'}"
    if design and not is_flat.any():
        is_flat = design.leaves_nothing(values)
        why = f"nothing is left with {listed(design.held_fixed)} held fixed"
    if flat := np.array(names)[is_flat].tolist():
        raise GgmcatError(f"No variance in {named(flat)}: {why}. Add {option('exclude', flat)}.")


def on_dependence(sample: Sample, stops: bool = False) -> list[str]:
    """A note on columns such as sum scores. A search that they would decide `stops` at them."""
    moments, values = sample.moments, sample.values
    if values is not None and (sample.estimate or sample.recipe.correlation != "pearson"):
        values = values[~np.isnan(values).any(axis=1)]
        if len(values) < 2 or sample.recipe.constant(values).any():
            return []
        moments = sample.recipe.products(values)
    samples = sample.effective_samples if values is None else len(values) - 1
    groups = dependent_columns(moments, min(samples, sample.effective_samples), values)
    if not groups:
        return []
    names = [[sample.names[k] for k in group] for group in groups]
    relations = listed([f"{quoted(first)} follows from {named(rest)}" for first, *rest in names], 3)
    totals = [first for first, *_ in names]
    text = f"Some columns are linearly dependent, as a sum score is on its items: {relations}."
    if stops:
        raise GgmcatError(f"{text} Add {option('exclude', totals)}.")
    return [f"{text} Edges among them reflect that alone; {option('exclude', totals)} avoids it."]


def _from_matrix(given: Covariance, recipe: Recipe) -> Sample:
    rows = whole_number(given.rows, option("samples"), 1 + recipe.center, MAX_SAMPLES)
    if recipe.correlation != "pearson":
        kind = option("correlation", recipe.correlation)
        raise GgmcatError(f"{kind} needs the rows themselves, and not their matrix.")
    matrix, repairs = _without_rounding_errors(given.matrix)
    moments, effective = checked_covariance(matrix, definite=False), rows - recipe.center
    correlations = correlation(moments)
    notes = (*given.notes, *repairs, *on_twins(correlations, given.names, effective))
    if (rank := np.sum(np.linalg.eigvalsh(correlations) > SINGULAR)) > effective:
        notes += (
            f"The matrix has rank {rank}, which {rows} rows cannot give. If it was rounded, "
            "the result describes the rounded matrix and not the data.",
        )
    return Sample(
        *(given.names, rows, effective, moments, correlations, recipe),
        notes=notes,
        left_out=given.left_out,
    )


def _without_rounding_errors(matrix: Floats) -> tuple[Floats, list[str]]:
    """The matrix, repaired if it is indefinite by no more than rounding to its digits explains."""
    variances = matrix.diagonal()
    if (matrix != matrix.T).any() or not (VARIANCES[0] < variances).all():
        return matrix, []
    units = unit_products(matrix)
    errors = resolution(matrix[:50, :50].reshape(1, -1)).min() / 2 / units
    eigenvalues, vectors = np.linalg.eigh(np.clip(matrix / units, -2, 2))
    # Errors of half a digit can lower an eigenvalue by this much, if all have the worst sign.
    reach = np.abs(vectors[:, 0]) @ errors @ np.abs(vectors[:, 0])
    if not -min(reach, _LARGEST_ROUNDING) <= eigenvalues[0] < -100 * SINGULAR:
        return matrix, []
    repaired = repair(correlation(matrix))
    return repaired.matrix * units, [
        f"Rounding has left the matrix with a negative eigenvalue, {eigenvalues[0]:.2g}. Repairing "
        f"that changed no correlation by more than {repaired.largest_change:.2g}, but the partial "
        "correlations of so nearly singular a matrix are rough."
    ]


def _require_moderate(variances: Floats, names: Sequence[str]) -> None:
    least, most = VARIANCES
    if (extreme := ~((least <= variances) & (variances <= most))).any():
        raise GgmcatError(
            f"The spread of {named(np.array(names)[extreme].tolist())} is beyond 1e±100; "
            "change the unit."
        )
