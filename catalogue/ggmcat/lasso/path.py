"""The graphical lasso along a path of penalties, for callers that have checked their input.

A small problem starts by cliques. Any other, and whatever that method leaves, is solved by columns.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.lasso.cliques.active_set import cliques_are_faster
from ggmcat.lasso.cliques.solver import segment_by_cliques
from ggmcat.lasso.columns.solver import segments_by_columns
from ggmcat.lasso.segments import PathSegment
from ggmcat.runtime.arrays import Floats


def path_segments(
    S: Floats, alphas: ArrayLike, factors: Floats | None = None
) -> Iterator[PathSegment]:
    """The estimates at positive penalties in descending order. The caller may stop at any point.

    S is trusted to be symmetric and semidefinite, with a positive diagonal. `factors`, if given, is
    a symmetric and positive matrix by which each pair's penalty is multiplied.
    """
    S, alphas, solved = np.require(S, float, ["C", "W"]), np.array(alphas, float), 0
    if len(alphas) and factors is None and cliques_are_faster(len(S), len(alphas)):
        segment = segment_by_cliques(S, alphas)
        if solved := segment.places.stop:
            yield segment
    if solved < len(alphas):
        yield from segments_by_columns(S, alphas, solved, factors)
