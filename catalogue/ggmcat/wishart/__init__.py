"""The normalising constant C_G(δ, D) of the G-Wishart distribution, exact and approximate.

Other packages may import the names below, and: `constant`, `estimate`, `graph_sum`, `inputs`,
`labelled`, `priors`, `sampling`.
"""

from ggmcat.wishart.constant import log_constant
from ggmcat.wishart.estimate import LogConstant
from ggmcat.wishart.paper import (
    atay_kayis_massam,
    chordal,
    isserlis,
    one_missing_chord,
    pd_completion,
    ratio_approximation,
    roverato,
)

__all__ = [
    "LogConstant",
    "atay_kayis_massam",
    "chordal",
    "isserlis",
    "log_constant",
    "one_missing_chord",
    "pd_completion",
    "ratio_approximation",
    "roverato",
]
