"""Graphs from adjacency and precision matrices."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ggmcat.graphs.codes import checked_order
from ggmcat.graphs.forms.interpretation import Reading, loop_error
from ggmcat.graphs.packed import codes_of_adjacency
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

# A solver leaves a precision matrix symmetric to within this, on the scale of correlations.
_SOLVER_NOISE = 1e-3

Names = Sequence[Hashable]


def read_matrices(stack: Any, tolerance: float, labels: Names | None = None) -> Iterator[Reading]:
    """The off-diagonal support of each matrix in a stack of them.

    A matrix with a positive diagonal is a precision matrix, and one with a zero diagonal an
    adjacency matrix, which may be weighted. Either may have only one triangle filled.
    """
    if not 0 <= tolerance < 1:
        raise GgmcatError(f"The tolerance must be at least 0 and below 1, not {tolerance}.")
    matrices = _square_numbers(stack)
    order = checked_order(matrices.shape[1])
    names = range(order) if labels is None else tuple(labels)
    if len(set(names)) < order:
        raise GgmcatError("Two vertices have the same name; give each its own.")
    is_precision = _have_positive_diagonals(matrices, names)
    support = matrices != 0
    rounded = np.zeros(len(matrices), bool)
    if (matrices != support).any():  # zeros and ones have no scale and no rounding
        _refuse(~np.isfinite(matrices), names, "is not a finite number")
        matrices = _scaled(matrices, is_precision)
        nonzero, support = support, np.abs(matrices) > tolerance
        rounded = (nonzero != support).any(axis=(1, 2))
    if (matrices != matrices.mT).any():
        _refuse_directed(matrices, support, names)
        support |= support.mT
    codes, start = codes_of_adjacency(support), 0
    labels = None if labels is None else tuple(labels)
    kinds = zip(is_precision.tolist(), rounded.tolist(), strict=True)
    for (precision, is_rounded), run in groupby(kinds):
        end = start + len(list(run))
        kind = "a precision matrix" if precision else "an adjacency matrix"
        entries = "partial correlations" if precision else "relative weights"
        caveats = (f"{entries} under {tolerance:g} as zero",) if is_rounded else ()
        yield Reading(order, codes[start:end], kind, labels, caveats=caveats)
        start = end


def _square_numbers(stack: Any) -> Any:
    try:
        matrices = np.asarray(stack)
        if matrices.dtype == object:
            matrices = matrices.astype(float)
    except (TypeError, ValueError):
        matrices = None
    if matrices is None or matrices.dtype.kind not in "biuf":
        raise GgmcatError(
            "A graph is a string, a networkx graph or a matrix of real numbers. For a list of "
            "edges, pass networkx.Graph(edges)."
        )
    if matrices.ndim != 3 or matrices.shape[1] != matrices.shape[2]:
        raise GgmcatError(f"A graph's matrix must be square, not of shape {matrices.shape[1:]}.")
    return matrices


def _have_positive_diagonals(matrices: Any, names: Names) -> Bools:
    diagonals = matrices.diagonal(axis1=1, axis2=2)
    if not diagonals.any():
        return np.zeros(len(matrices), bool)
    is_positive: Any = (diagonals > 0).all(axis=1)
    stray = (diagonals != 0) & ~is_positive[:, None]
    if stray.any():
        on_diagonal = np.eye(len(names), dtype=bool)
        _refuse(
            np.isnan(matrices) & on_diagonal, names, "is NaN; a diagonal holds zeros, or precisions"
        )
        _refuse((matrices < 0) & on_diagonal, names, "is on the diagonal, so must be 0 or more")
        raise loop_error(names[np.argwhere(stray)[0, 1]])
    return is_positive


def _scaled(matrices: Any, is_precision: Bools) -> Floats:
    """Partial correlations up to sign, or weights over the largest."""
    matrices = matrices.astype(float)
    largest = np.abs(matrices).max(axis=(1, 2), initial=1e-300)[:, None]
    scale = np.sqrt(np.where(is_precision[:, None], matrices.diagonal(axis1=1, axis2=2), largest))
    with np.errstate(over="ignore"):
        return np.nan_to_num(matrices / (scale[:, :, None] * scale[:, None, :]), copy=False)


def _refuse_directed(matrices: Any, support: Bools, names: Names) -> None:
    """The two triangles may hold different weights, but must agree on which pairs are edges.

    A matrix with no zero at all must also agree in its values, or it could be any table of data.
    """
    both_filled = np.logical_and(np.triu(support, 1).any((1, 2)), np.tril(support, -1).any((1, 2)))
    disputed = (support != support.mT) | support.all(axis=(1, 2), keepdims=True)
    differs = np.abs(matrices.astype(float) - matrices.mT) > _SOLVER_NOISE
    fault = "differs from its mirror image, so the graph is directed; make it symmetric"
    _refuse(disputed & differs & both_filled[:, None, None], names, fault)


def _refuse(faulty: Bools, names: Names, fault: str) -> None:
    if faulty.any():
        places = np.argwhere(faulty)[0, 1:]
        row, column = (k + 1 if isinstance(names, range) else quoted(str(names[k])) for k in places)
        raise GgmcatError(f"The entry in row {row}, column {column} {fault}.")
