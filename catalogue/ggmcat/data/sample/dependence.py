"""Columns of which one is a linear function of the others, as a sum score is of its items."""

import numpy as np

from ggmcat.data.table.profile import resolution, spaced_rows
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints

_SPARE_ROWS = 3
# The largest share of a dependent column's variance that the others may leave unexplained:
_EXACT = 1e-10  # with no rounding to blame
_ANY_WEIGHTS = 1e-4  # if rounding accounts for it
_EQUAL_WEIGHTS = 5e-3  # the same for a plain sum or mean; smooth trends come close to this
_WEIGHT_SPREAD = 0.15  # weights count as equal if they vary by less than this share
_RIDGE = 1e-12
_MOST_GROUPS = 10


def dependent_columns(
    moments: Floats, effective_samples: int, values: Floats | None = None
) -> list[list[int]]:
    """Groups of columns that are linearly dependent, exactly or but for their rounding.

    With too few samples any columns are dependent, so then there is no group.

    Parameters
    ----------
    moments : the covariance matrix, in the units of `values`.
    effective_samples : the number of distinct rows, less 1 if they were centred.
    values : the rows, which show how each column was rounded. Without them, only exact
        dependence is found.

    Returns
    -------
    Up to ten lists of positions. Each begins with the column that is best left out, which is the
    total if there is one.

    >>> items = np.random.default_rng(0).normal(size=(20, 3))
    >>> table = np.column_stack([items, items[:, 0] + items[:, 2]]).round(2)
    >>> dependent_columns(np.cov(table.T), 19, table)
    [[3, 0, 2]]
    """
    spare = effective_samples - len(moments)
    if spare < _SPARE_ROWS:
        return []
    S, kept, groups = correlation(moments), np.arange(len(moments)), list[list[int]]()
    while len(groups) < _MOST_GROUPS:
        K = np.linalg.inv(S[np.ix_(kept, kept)] + _RIDGE * np.eye(len(kept)))
        unexplained = np.abs(1 / K.diagonal()) * effective_samples / spare
        if unexplained.min() > _EQUAL_WEIGHTS:
            break
        weights = K / K.diagonal()[:, None]  # row j: the regression of column j on the others
        rounding = weights**2 @ _rounding(moments, values)[kept]
        # Of columns that are explained equally well, such as twins, the last is left out.
        for j in np.argsort(unexplained * (1 - 1e-2 * kept / len(S)))[:_MOST_GROUPS]:
            is_item = np.abs(weights[j]) > max(1e-3, np.sqrt(unexplained[j]))
            is_item[j] = False
            sizes = (np.abs(weights[j]) / np.sqrt(moments.diagonal()[kept]))[is_item]
            is_score = len(sizes) > 1 and sizes.std() < _WEIGHT_SPREAD * sizes.mean()
            most = _EQUAL_WEIGHTS if is_score else _ANY_WEIGHTS
            if unexplained[j] < min(_EXACT * len(S) + 2 * rounding[j], most):
                break
        else:
            break
        groups.append([int(kept[j]), *_needed(S, kept[j], kept[is_item], unexplained[j])])
        kept = np.delete(kept, j)
    return groups


def _needed(S: Floats, score: int, items: Ints, unexplained: float) -> list[int]:
    """The items, less any that had weight only beside columns that are much like it."""
    while len(items) > 1:
        inverse = np.linalg.inv(S[np.ix_(items, items)] + _RIDGE * np.eye(len(items)))
        explained = (inverse @ S[items, score]) ** 2 / inverse.diagonal()  # by that item alone
        if explained.min() > unexplained / 2:
            break
        items = np.delete(items, explained.argmin())
    return [int(item) for item in items]


def _rounding(moments: Floats, values: Floats | None) -> Floats:
    """The share of each column's variance that its rounding makes."""
    if values is None:
        return np.zeros(len(moments))
    # Six significant digits are as common as a fixed number of decimals.
    sizes = np.fmax.reduce(np.abs(spaced_rows(values, 1000)), axis=0, initial=0)
    digits = np.minimum(1e-5 * sizes, 1e-3 * np.sqrt(moments.diagonal()))
    return np.maximum(resolution(values), digits) ** 2 / 12 / moments.diagonal()
