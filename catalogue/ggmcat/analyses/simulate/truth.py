"""The sparse Gaussian model that a graph and one partial correlation define."""

import math
from numbers import Real

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

_MARGIN = 1e-6  # the smallest eigenvalue that the precision matrix may have
_ROUNDING = 1e-14  # in an eigenvalue of the graph


def true_covariance(truth: Graph, strength: float) -> Floats:
    """The inverse of K = I − strength·A, where A is the adjacency matrix.

    >>> true_covariance(Graph("K2"), 0.5).round(3).tolist()
    [[1.333, 0.667], [0.667, 1.333]]
    """
    return np.linalg.inv(np.eye(truth.order) - strength * truth.adjacency()).astype(float)


def checked_strength(truth: Graph | None, strength: float | None) -> float | None:
    """The partial correlation on each true edge, if the graph can have it on all of them."""
    if truth is None:
        if strength is not None:
            raise GgmcatError(f"{option('strength')} needs a true graph in {option('truth')}.")
        return None
    if strength is None:
        if not truth.size:
            return 0.0
        raise GgmcatError(
            f"{option('truth')} needs {option('strength')}, the partial correlation on each of its "
            f"edges. This graph allows up to {_strongest(truth, 1):g}."
        )
    if not (isinstance(strength, Real) and math.isfinite(strength)) or (
        truth.size and not strength
    ):
        raise GgmcatError(f"{option('strength')} must be a number other than 0, not {strength!r}.")
    if truth.size and abs(strength) > _limit(truth, strength):
        if abs(strength) < _limit(truth, strength) / (1 - _MARGIN) * (1 - _ROUNDING):
            cause = "The model with {} is too near to singular to simulate."
        else:
            cause = "No Gaussian model has {}: the precision would not be positive definite."
        raise GgmcatError(
            cause.format(f"a partial correlation of {strength} on every edge of this graph")
            + f" To four places, the {'largest' if strength > 0 else 'most negative'} is "
            f"{option('strength', _strongest(truth, strength))}."
        )
    return float(strength)


def _limit(truth: Graph, sign: float) -> float:
    """The largest size that a strength of this sign may have."""
    return float((1 - _MARGIN) / np.linalg.eigvalsh(np.sign(sign) * truth.adjacency())[-1])


def _strongest(truth: Graph, sign: float) -> float:
    """That limit, rounded towards zero so that it still works."""
    return math.copysign(math.floor(1e4 * _limit(truth, sign)) / 1e4, sign)
