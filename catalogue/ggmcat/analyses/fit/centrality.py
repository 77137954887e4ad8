"""How central each variable is, and whether resampling leaves their order alone.

Robinaugh, Millner and McNally (2016) defined expected influence, and Haslbeck and Waldorp (2018)
predictability. Epskamp, Borsboom and Fried (2018) call an order stable if it keeps a correlation of
0.7 in 95% of the resamples.
"""

from collections.abc import Sequence

import numpy as np

from ggmcat.analyses.fit.result import Node
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.plain import plain

STABLE = 0.7


def centralities(K: Floats) -> Floats:
    """Strength, expected influence and predictability, in the last axis.

    K is a precision matrix on the scale of correlations, or a stack of them.
    """
    partials = np.eye(K.shape[-1]) - correlation(K)
    explained = 1 - 1 / K.diagonal(axis1=-2, axis2=-1)
    return np.stack([np.abs(partials).sum(axis=-1), partials.sum(axis=-1), explained.clip(0)], -1)


def nodes_of(
    names: Sequence[str], values: Floats, resampled: Floats | None = None
) -> tuple[Node, ...]:
    """`resampled` is a stack of the same `centralities`."""
    ends = np.full((len(names), 3, 2), np.nan)
    if resampled is not None:
        # A resample has more false edges than the table, which would shift its strengths upwards.
        shifted = resampled - np.median(resampled, axis=0) + values
        ends = np.quantile(shifted, [0.025, 0.975], axis=0).transpose(1, 2, 0)
        ends[:, 0], ends[:, 2] = ends[:, 0].clip(0), ends[:, 2].clip(0, 1)
    rows = plain(np.hstack([values, ends.reshape(len(names), -1)]))
    return tuple(Node(name, *row) for name, row in zip(names, rows, strict=True))


def order_kept(values: Floats, resampled: Floats) -> float | None:
    """The correlation with the table's strengths that 95% of the resamples reach."""
    if len(values) < 3 or np.ptp(values[:, 0]) < 1e-9:
        return None
    own, others = (s - s.mean(axis=-1, keepdims=True) for s in (values[:, 0], resampled[..., 0]))
    sizes = np.linalg.norm(others, axis=1) * np.linalg.norm(own)
    return float(np.quantile(others @ own / np.maximum(sizes, 1e-12), 0.05))
