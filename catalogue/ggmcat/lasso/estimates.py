"""The graphical lasso as users call it: minimise tr(SK) − log det K + Σ α|K_ij|, over i ≠ j."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.lasso.path import path_segments
from ggmcat.lasso.segments import PathSegment
from ggmcat.linalg.covariance import checked_covariance, unit_products
from ggmcat.linalg.sparse import SparseMatrix
from ggmcat.runtime.arguments import positive_number
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError

MAX_VARIABLES = 5000

_NO_PENALTY = 1e-14  # stands in for zero, on the scale of correlations


@dataclass(frozen=True)
class _Input:
    """A checked S, with its variables sorted by their entries.

    Rounding decides an edge that is just entering. In an order that depends on the entries alone,
    it decides the same way however the variables came.
    """

    sample: Floats
    order: Ints  # each sorted variable's place in the caller's matrix
    labels: tuple[Hashable, ...] | None


@dataclass(frozen=True, eq=False)
class LassoFit:
    """The estimate at one penalty. It keeps K sparse, and forms each matrix when first asked.

    Attributes
    ----------
    alpha : The penalty, or the matrix of penalties.
    residual : The error in the optimality conditions, relative to the scale of S.
    converged : Whether K is positive definite and the residual at most 1e-9.
    """

    alpha: float | Floats
    residual: float
    converged: bool
    _K: SparseMatrix = field(repr=False)
    _input: _Input = field(repr=False)

    @cached_property
    def precision(self) -> Floats:
        """K, which is exactly zero off the graph."""
        return self._K.dense()

    @cached_property
    def sparse_precision(self) -> Any:
        """K as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        return csr_array((self._K.values, np.divmod(self._K.positions, self._K.size)))

    @cached_property
    def covariance(self) -> Floats:
        """W, the inverse of K to within the residual. It is feasible: |W_ij − S_ij| ≤ α."""
        back = np.argsort(self._input.order)
        S, K = _reordered(self._input.sample, back), self._K.dense()
        if self.residual * (K.diagonal() * S.diagonal()).max() <= 10 * TOLERANCE:
            W = np.linalg.inv(K * unit_products(S)) * unit_products(S)
        else:  # Inverting so large a K would magnify its error, so the solver's own W is needed.
            W = _reordered(_solved(self._input, self.alpha).last_covariance(), back)
        shift = np.clip((W + W.T) / 2 - S, -self.alpha, self.alpha)
        shift = np.where(K != 0, np.copysign(self.alpha, K), shift)
        np.fill_diagonal(shift, 0.0)
        return np.asarray(S + shift)

    @cached_property
    def graph(self) -> Graph:
        """The pairs on which K is not zero."""
        return Graph.from_adjacency(self._K.support(), self._input.labels)


def graphical_lasso(S: ArrayLike, alpha: float | ArrayLike) -> LassoFit:
    """The sparse precision matrix K that minimises tr(SK) − log det K + Σ α|K_ij|, over i ≠ j.

    Parameters
    ----------
    S : A covariance or correlation matrix, of any rank. A DataFrame's columns name the vertices.
    alpha : The penalty α, above 0; or a symmetric matrix with one for each pair. There 0 leaves a
        pair unpenalised and infinity forbids its edge. The diagonal is not read.

    Returns
    -------
    LassoFit : K, its inverse, its graph, and whether the solver converged.

    >>> S = [[2, 1, 0], [1, 2, 0.1], [0, 0.1, 2]]
    >>> graphical_lasso(S, alpha=0.5).graph.edges
    [(0, 1)]
    >>> graphical_lasso(S, alpha=[[0, 2, 2], [2, 0, 0], [2, 0, 0]]).graph.edges
    [(1, 2)]
    """
    given = _checked_input(S)
    if isinstance(alpha, str) or not np.iterable(alpha):
        penalty: float | Floats = positive_number(alpha, "alpha")
    else:
        penalty = _checked_penalties(alpha, given)
    return next(_fits(given, [penalty], _solved(given, penalty)))


def graphical_lasso_path(S: ArrayLike, alphas: Iterable[float]) -> Iterator[LassoFit]:
    """`graphical_lasso` at each of several penalties, with each fit starting from the last.

    Parameters
    ----------
    S : A covariance or correlation matrix, of any rank. A DataFrame's columns name the vertices.
    alphas : Penalties above 0. They are solved from the largest down, so in that order a caller
        who stops early does not pay for the rest.

    Returns
    -------
    An iterator with a `LassoFit` for each penalty, in the order given.

    >>> S = [[2, 1, 0], [1, 2, 0.1], [0, 0.1, 2]]
    >>> [fit.graph.size for fit in graphical_lasso_path(S, [1, 0.5, 0.01])]
    [0, 1, 3]
    """
    if isinstance(alphas, str) or not np.iterable(alphas):
        raise GgmcatError(
            f"alphas must be a list of penalties, such as [0.5, 0.2], not {alphas!r}."
        )
    wanted = [positive_number(alpha, "Each of alphas") for alpha in alphas]
    return _path(_checked_input(S), wanted)


def _path(given: _Input, alphas: list[float]) -> Iterator[LassoFit]:
    ranking = sorted(range(len(alphas)), key=alphas.__getitem__, reverse=True)
    descending, waiting = [alphas[k] for k in ranking], dict[int, LassoFit]()
    segments = path_segments(given.sample, descending)
    for place in range(len(alphas)):
        while place not in waiting:
            segment = next(segments)
            fits = _fits(given, descending[segment.places], segment)
            waiting.update(zip(ranking[segment.places], fits, strict=True))
        yield waiting.pop(place)


def _solved(given: _Input, alpha: float | Floats) -> PathSegment:
    if isinstance(alpha, float):
        return next(path_segments(given.sample, [alpha]))
    factors = np.maximum(_reordered(alpha, given.order), _NO_PENALTY * unit_products(given.sample))
    return next(path_segments(given.sample, [1.0], factors))


def _fits(given: _Input, alphas: list[Any], segment: PathSegment) -> Iterator[LassoFit]:
    verdicts = zip(alphas, segment.residuals.tolist(), segment.converged.tolist(), strict=True)
    for verdict, K in zip(verdicts, segment.sparse_precisions(), strict=True):
        rows = K.positions // K.size
        unsorted = given.order[rows] * K.size + given.order[K.positions - rows * K.size]
        yield LassoFit(*verdict, SparseMatrix(K.size, unsorted, K.values), given)


def _checked_input(S: ArrayLike) -> _Input:
    if max(getattr(S, "shape", None) or [len(S) if isinstance(S, list) else 0]) > MAX_VARIABLES:
        raise GgmcatError(f"The graphical lasso takes at most {MAX_VARIABLES:,} variables.")
    sample, labels = checked_covariance(S, definite=False), getattr(S, "columns", None)
    # Sort by variance, and then by a checksum of each row: the sum of its entries read as integers.
    # That sum does not depend on their order, and the shift makes it blind to their signs.
    order = np.lexsort((sample.view(np.uint64).sum(axis=1) << 1, sample.diagonal()))
    sample.take(order, axis=0).take(order, axis=1, out=sample, mode="clip")
    return _Input(sample, order, None if labels is None else tuple(labels))


def _checked_penalties(alpha: Any, given: _Input) -> Floats:
    size = len(given.sample)
    try:
        penalties = np.asarray(alpha).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise GgmcatError("alpha must be a number, or a matrix of real numbers.") from None
    if penalties.shape != (size, size):
        raise GgmcatError(
            f"alpha must be a number or a {size} × {size} matrix; its shape is {penalties.shape}. "
            "For a list of penalties, use graphical_lasso_path."
        )
    if given.labels is not None and tuple(getattr(alpha, "columns", given.labels)) != given.labels:
        raise GgmcatError("alpha must have the same columns as S, in the same order.")
    np.fill_diagonal(penalties, 0.0)
    for i, j in np.argwhere(~(penalties >= 0))[:1]:
        raise GgmcatError(
            f"alpha has {penalties[i, j]:g} in row {i + 1}, column {j + 1}; a penalty must be 0 "
            "or more."
        )
    for i, j in np.argwhere(~np.isclose(penalties, penalties.T, rtol=1e-6, atol=0))[:1]:
        raise GgmcatError(
            f"alpha is not symmetric: it has {penalties[i, j]:g} in row {i + 1}, column {j + 1} "
            f"but {penalties[j, i]:g} in row {j + 1}, column {i + 1}."
        )
    return np.asarray(penalties / 2 + penalties.T / 2)


def _reordered(matrix: Floats, order: Ints) -> Floats:
    return matrix.take(order, axis=0).take(order, axis=1)
