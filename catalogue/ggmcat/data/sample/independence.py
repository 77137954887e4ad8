"""Signs that the rows are no plain sample: groups, copies, a trend, skew or a stray row.

Each makes false edges, and only the user can say what to hold fixed, so a default search stops.
"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from ggmcat.data.correlations.result import standardized
from ggmcat.data.sample.design import Design, times_in
from ggmcat.data.sample.faulty_rows import copied_rows, stray_row
from ggmcat.data.sample.preparation import Sample
from ggmcat.data.sample.tails import is_too_skewed
from ggmcat.data.table.kinds import UNIT_NAME
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, another_command, counted, named, quoted, rerun

_CHANCE = 1e-3  # of groups that differ so much, where they do not differ at all
_MOVE = 2.0  # standard errors by which the groups must move a correlation, beyond chance
_LEAST_MOVE = 0.03  # however many rows there are
_INFLATION = 0.3  # or the share by which they must raise the variance of a typical correlation
_AUTOCORRELATION = 0.35  # tables that are merely sorted by kind reach about 0.26
_DRIFT = 0.8  # an autocorrelation so high suffices in a few components
_FEWEST_DRIFTING = 3  # rows that are sorted into three kinds put two components in order
_SERIAL_ERRORS = 4.0  # standard errors by which an autocorrelation must pass chance
_ROWS_EXAMINED = 5000  # for their order
_FEW_GROUPS = 10  # so many are worth comparing, or adjusting for

FEWEST_COMPARED = 10
"""The rows that each group needs for its network to be compared."""


def on_dependent_rows(sample: Sample, stops: bool) -> list[str]:
    """A note if the rows are not independent, or else an error if the caller `stops` at that."""
    table, scores = sample.table, sample.scores
    if table is None or scores is None or table.as_it_is is None or len(sample.names) < 2:
        return []
    is_serial = not table.is_series and _follow_each_other(scores, sample.design)
    distinct = len(scores) - (sample.rows - sample.recipe.center - sample.effective_samples)
    if moves := dict(_groups_that_matter(sample, scores)):
        order = sorted(moves, key=moves.__getitem__, reverse=True)
        lines = _readings_of_groups(sample, order, is_serial)
    elif len(copies := copied_rows(table.values, distinct, sample.correlations)):
        lines = [
            f"{len(copies):,} rows repeat an earlier one in every cell, from "
            f"{table.place_of(copies[0])} on. Copies overstate the evidence, and make false edges.",
            "If they are copies, remove them from the table.",
            f"If each is an observation of its own: {rerun(**table.as_it_is)}",
        ]
    elif is_serial:
        lines = [
            "Each row is like the one before it, which makes false edges.",
            f"If the rows are a time series: {rerun(time=True)}",
            f"If they are sorted into groups, name the column: {rerun(within=['COLUMN'])}",
            f"If they are independent, and only sorted: {rerun(**table.as_it_is)}",
        ]
    elif dates := next(_dates_that_matter(sample, scores), None):
        lines = [
            f"The variables drift with {quoted(dates)}, by enough to make or hide edges.",
            f"To hold that trend fixed: {rerun(adjust=[dates])}",
            f"To leave it in: {rerun(exclude=[dates])}",
        ]
    elif stops and sample.recipe.correlation == "pearson" and is_too_skewed(scores):
        lines = [
            "Most columns are so skewed that a few large cells would make and hide edges.",
            f"If they are measurements, use their ranks: {rerun(correlation='nonparanormal')}",
            f"If they are ratings, or yes and no: {rerun(correlation='polychoric')}",
            f"To keep them as they are: {rerun(**table.as_it_is)}",
        ]
    elif stops and (row := stray_row(scores, sample.extremes, sample.tail_factor)) is not None:
        place, skipping = table.place_of(row), rerun(skip_rows=[int(table.row_numbers[row])])
        lines = [
            f"{place.capitalize()} lies so far from the others that it would decide the answer.",
            f"To leave it out: {'remove it from the file' if table.is_transposed else skipping}",
            f"To use ranks, which one row cannot sway: {rerun(correlation='nonparanormal')}",
            f"To keep it as it is: {rerun(**table.as_it_is)}",
        ]
    else:
        return []
    if stops:
        raise GgmcatError("\n  ".join(lines))
    return [advised(lines[0], f" {lines[1]}")]


def _readings_of_groups(sample: Sample, columns: list[str], is_serial: bool) -> list[str]:
    """What is wrong, and then each way forward. The first of the columns matters most."""
    assert sample.table and sample.table.as_it_is is not None and sample.values is not None
    as_it_is, sizes = sample.table.as_it_is, {}
    for name in columns:
        sizes[name] = pd.Series(sample.table.beside[name]).value_counts()
    # The groups of one column are held fixed, and those of the others are adjusted for.
    name = max(columns, key=lambda name: len(sizes[name]) * (len(sizes[name]) > _FEW_GROUPS))
    others = [other for other in columns if other != name and other not in sample.names]
    groups = pd.factorize(sample.table.beside[name], use_na_sentinel=False)[0]
    is_flat = _within(groups).leaves_nothing(sample.values)
    flat = [other for other in np.array(sample.names)[is_flat].tolist() if other != name]
    adjusted = [other for other in others if len(sizes[other]) <= _FEW_GROUPS]
    pooling = as_it_is if is_serial or set(columns) & set(sample.table.adjust) else {}
    pooling = pooling | {"exclude": [*dict.fromkeys([*columns, *pooling.get("exclude", ())])]}

    found = f"The rows fall into {counted(len(sizes[name]), 'group')} by {quoted(name)}"
    also = f" So do those by {named(others)}." if others else ""
    holding = rerun(within=[name], adjust=adjusted, exclude=flat)
    lines = [
        f"{found}, which differ enough to make or hide edges.{also}",
        f"To hold them fixed, as for sites or a person's visits: {holding}",
    ]
    if sample.request and len(sizes[name]) <= _FEW_GROUPS and sizes[name].min() >= FEWEST_COMPARED:
        adjusted = [other for other in (*sample.table.adjust, *adjusted) if other != name]
        options = sample.request | {"by": name, "adjust": [*dict.fromkeys(adjusted)]}
        lines.append(f"To compare their networks: {another_command('compare', **options)}")
    lines.append(f"To pool them all the same: {rerun(**pooling)}")
    if name in sample.names:
        lines.append(f"If it is a variable like the others: {rerun(**as_it_is)}")
    return lines


def _groups_that_matter(sample: Sample, scores: Floats) -> Iterator[tuple[str, float]]:
    """Each column of groups that moves a correlation if it is held fixed, with the largest move."""
    assert sample.table is not None
    for name in sample.table.possible_groups:
        groups, labels = pd.factorize(sample.table.beside[name])
        # A variable with two values takes care of its own groups. Dates and names repeat by chance.
        fewest = 3 if name in sample.names else 2
        most = len(groups) if UNIT_NAME.fullmatch(name) else (groups >= 0).sum() / 2
        if not fewest <= len(labels) <= most or (groups < 0).mean() > 0.5:
            continue
        move = _move(sample, scores, name, groups >= 0, _within(groups[groups >= 0]))
        if move is not None:
            yield name, move


def _dates_that_matter(sample: Sample, scores: Floats) -> Iterator[str]:
    """Each unused column of dates or days whose trend moves a correlation if it is held fixed."""
    assert sample.table is not None
    for name in sample.table.possible_groups:
        cells = sample.table.beside[name]
        if (times := cells if name in sample.table.counters else times_in(cells)) is not None:
            is_known = ~np.isnan(times)
            trend = Design(np.zeros(is_known.sum(), int), times[is_known, None])
            if _move(sample, scores, name, is_known, trend) is not None:
                yield name


def _move(sample: Sample, scores: Floats, name: str, rows: Bools, design: Design) -> float | None:
    """How far beyond chance holding a column fixed moves a correlation, if that matters."""
    values = scores[rows][:, [other != name for other in sample.names]]
    values = values[:, np.fmin.reduce(values) < np.fmax.reduce(values)]
    samples = sample.rows - 1 - (len(scores) - len(values))
    left = samples - (design.rank - 1)  # once the column is held fixed
    if left < max(3, samples / 10) or values.shape[1] < 2:
        return None
    pooled = standardized(values)[0]
    within = np.nan_to_num(design.residuals(values / np.nanstd(values, axis=0)))
    shares = (within**2).sum(axis=0) / (pooled**2).sum(axis=0)
    ratios = (1 / np.maximum(shares, 1e-12) - 1) * left / (samples - left)
    if fdtrc(samples - left, left, ratios.max()) * len(ratios) > _CHANCE:
        return None
    varies = shares > 1e-9
    before, after = (_coefficients(table[:, varies], left) for table in (pooled, within))
    # Holding an irrelevant column fixed moves each correlation a little, by using fewer samples.
    chance = math.sqrt(1 / left - 1 / samples) * -ndtri(0.1 / max(1, len(before)))
    move = np.abs(before - after).max(initial=0) if varies.sum() > 1 else math.inf
    # Many small groups may move none by much, and yet make every correlation less sure.
    between = np.quantile(1 - shares * samples / left, 0.5, method="lower")
    inflation = (samples / (design.groups.max() + 1) - 1) * between**2
    is_inflated = design.groups.any() and between > _LEAST_MOVE and inflation > _INFLATION
    if move > max(_MOVE / math.sqrt(samples) + chance, _LEAST_MOVE) or is_inflated:
        return float(move - chance)
    return None


def _within(groups: Ints) -> Design:
    return Design(groups, np.empty((len(groups), 0)))


def _coefficients(scores: Floats, samples: int) -> Floats:
    """Fisher's z of each correlation, and of each partial correlation if the samples allow."""
    R, pairs = correlation(scores.T @ scores), np.triu_indices(scores.shape[1], 1)
    found = [R[pairs]]
    if samples > 3 * len(R):
        found.append(correlation(np.linalg.inv(R + 1e-6 * np.eye(len(R))).astype(float))[pairs])
    return np.arctanh(np.clip(np.concatenate(found), -0.999, 0.999))


def _follow_each_other(scores: Floats, design: Design | None) -> bool:
    """Whether most of the table's principal components follow their last value, or several do."""
    order = np.arange(len(scores)) if design is None else design.groups.argsort(kind="stable")
    rows = scores[order[:_ROWS_EXAMINED]]
    rows = rows[:, np.fmin.reduce(rows) < np.fmax.reduce(rows)]
    keys, rows = np.column_stack([rows, rows.sum(axis=1)]), standardized(rows)[0]
    steps = np.diff(keys, axis=0).round(9)
    # The column or the total that the rows were sorted by is taken out of the others.
    for k in np.flatnonzero((steps >= 0).all(axis=0) ^ (steps <= 0).all(axis=0))[:1]:
        key = standardized(keys[:, [k]])[0]
        rows = rows - key @ (key.T @ rows) / len(rows)
    components, sizes, _ = np.linalg.svd(rows, full_matrices=False)
    components = components[:, sizes > 1e-6][:, : len(rows) // 4]
    if not (count := components.shape[1]):
        return False
    likeness, chance = np.sort((components[1:] * components[:-1]).sum(axis=0)), len(rows) ** -0.5
    if likeness[(count - 1) // 2] > max(_AUTOCORRELATION, _SERIAL_ERRORS * chance / count**0.5):
        return True
    return bool((likeness > max(_DRIFT, _SERIAL_ERRORS * chance)).sum() >= _FEWEST_DRIFTING)
