"""Full-information maximum likelihood: the Gaussian that makes the seen cells most likely.

Dempster, Laird and Rubin (1977), "Maximum likelihood from incomplete data via the EM algorithm".
Varadhan and Roland (2008), "Simple and globally convergent methods for accelerating the convergence
of any EM algorithm". The ridge prior is in Schafer (1997), "Analysis of incomplete multivariate
data".
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ggmcat.data.correlations.expectation import IncompleteTable
from ggmcat.data.correlations.result import Correlations, shared_rows, standardized
from ggmcat.linalg.covariance import correlation
from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.progress import progress

_MOST_LEAPS = 500
_TOLERANCE = 1e-7  # of a correlation
_LOG_DET_TOLERANCE = 1e-5
_SINGULAR = 1e-8
"""A covariance is singular if the other columns leave less than this share of one's variance."""
_CREEPING = 0.01
"""A climb that ends unfinished with a smaller eigenvalue is creeping towards a singular one."""

# A step on a wide table is slow, so a climb with no peak is given up sooner. The estimate that is
# then made with a prior is only rough, and needs fewer digits.
_WIDE = 200  # columns
_PATIENT_WORK = _MOST_LEAPS * _WIDE**3  # leaps × columns³, before a climb is watched for creeping
_ROUGH_TOLERANCE = 1e-4


@dataclass(frozen=True)
class FullInformation(Correlations):
    """Its `effective_rows` are the rows that each pair shares.

    A partial correlation is about that precise. A correlation is more so, as other columns help.
    """

    mean: Floats
    covariance: Floats
    singular: bool
    """The likelihood rose towards a singular covariance: the rows are too few, or some columns are
    dependent. If cells are missing, the estimate then includes one row's worth of a prior that the
    columns are independent, as otherwise the missing cells are fitted to make a dependence."""


def full_information(values: Floats, center: bool = True) -> FullInformation:
    """The mean (zero unless `center`) and the covariance, by the EM algorithm."""
    values = values[~np.isnan(values).all(axis=1)]
    scores, origins, units = standardized(values, center)
    missing = np.isnan(values)
    table = IncompleteTable(scores, missing)
    has_rows_enough = len(values) - center >= len(units)
    peak = _climb(table, center, prior_rows=0) if has_rows_enough else None
    singular = peak is None
    if singular and missing.any():
        peak = _climb(table, center, prior_rows=1)
    if peak is None:
        covariance, mean = scores.T @ scores / len(scores), np.zeros(len(units))
    else:
        covariance, mean = peak.parameters[:-1], peak.parameters[-1]
    return FullInformation(
        matrix=correlation(covariance),
        effective_rows=shared_rows(values),
        noise=np.zeros(len(units)),
        converged=peak is None or peak.converged,
        mean=origins + units * mean,
        covariance=covariance * np.outer(units, units),
        singular=singular,
    )


def given_covariates(values: Floats, covariates: Floats, center: bool = True) -> FullInformation:
    """`full_information` with complete covariates held fixed, which help to fill the gaps."""
    if not covariates.size:
        return full_information(values, center)
    found, size = full_information(np.hstack([values, covariates]), center), values.shape[1]
    own, across = found.covariance[:size, :size], found.covariance[size:, :size]
    left = own - across.T @ np.linalg.solve(found.covariance[size:, size:], across)
    return replace(
        found,
        matrix=correlation(left := (left + left.T) / 2),
        covariance=left,
        effective_rows=found.effective_rows[:size, :size],
        noise=found.noise[:size],
        mean=found.mean[:size],
    )


class _Step(NamedTuple):
    """One step of EM, from `parameters` to `updated`. Each is a covariance above a row of means."""

    parameters: Floats
    updated: Floats
    log_posterior: float  # at `parameters`, up to a constant
    converged: bool


def _climb(table: IncompleteTable, center: bool, prior_rows: float) -> _Step | None:
    """The last step of a climb from independence, or None if it leads to a singular covariance.

    After every two steps it leaps ahead along their curve, and keeps the leap if that gains.
    """
    step = partial(_step, table, center, prior_rows)
    here, longest = step(np.eye(table.columns + 1, table.columns)), 4.0
    smallest = 0.0  # eigenvalue
    for leaps in range(1, _MOST_LEAPS + 1):
        if here is None or here.converged:
            break
        if table.columns > _WIDE:
            progress("Filling in the missing cells", leaps)
        if not prior_rows and (leaps * table.columns**3 > _PATIENT_WORK or leaps == _MOST_LEAPS):
            before, smallest = smallest, np.linalg.eigvalsh(here.parameters[:-1])[0]
            is_falling = smallest < 0.9 * before or leaps == _MOST_LEAPS
            if is_falling and smallest < _CREEPING:
                return None
        second = step(here.updated)
        if second is None or second.converged:
            return second
        move = here.updated - here.parameters
        bend = second.updated - second.parameters - move
        length = min(float(np.linalg.norm(move) / (np.linalg.norm(bend) + 1e-300)), longest)
        leap = step(here.parameters + 2 * length * move + length**2 * bend)
        landing = leap and step(leap.updated)
        if landing and landing.log_posterior >= second.log_posterior:
            here, longest = landing, max(longest, 4 * length)
        else:
            here, longest = step(second.updated), max(2, length / 4)
    return here


def _step(
    table: IncompleteTable, center: bool, prior_rows: float, parameters: Floats
) -> _Step | None:
    """One E step and one M step, or None if the covariance is singular or indefinite."""
    covariance, mean, rows = parameters[:-1], parameters[-1], table.rows
    try:
        factor = lower_factors(covariance)
    except np.linalg.LinAlgError:
        return None
    root = lapack.dtrtri(factor, lower=True)[0]
    precision, log_det = root.T @ root, float(log_dets(factor))
    if not precision.diagonal().max() < 1 / _SINGULAR:
        return None

    new_mean, products, deviance = table.expect(mean, precision)
    new_mean *= center
    products -= rows * np.outer(new_mean, new_mean)
    products.flat[:: len(mean) + 1] += prior_rows
    products /= rows + prior_rows
    updated = np.vstack([products, new_mean])
    log_posterior = -(deviance + rows * log_det + prior_rows * (log_det + precision.trace())) / 2

    change = updated - parameters
    if prior_rows and len(mean) > _WIDE:
        # With fewer rows than columns, each step covers less of the way that is left.
        converged = abs(change).max() < _ROUGH_TOLERANCE / (10 if rows < len(mean) else 1)
    else:  # On the way to a singular covariance the entries settle, but the determinant falls on.
        log_det_change = abs(np.vdot(precision, change[:-1]))
        converged = abs(change).max() < _TOLERANCE and log_det_change < _LOG_DET_TOLERANCE
    return _Step(parameters, updated, log_posterior, bool(converged))
