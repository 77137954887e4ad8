"""What a selector returns, and the penalties that each one looks at."""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Floats

_FRACTIONS = np.geomspace(1, 0.01, 100)


class ScoredPath(NamedTuple):
    alphas: Floats
    supports: Bools
    """Where each of the lasso's precision matrices is not zero."""
    scores: Floats
    """Lower is better; infinite where there is none."""

    @property
    def best(self) -> int:
        """The largest penalty with the lowest score."""
        return int(self.scores.argmin())


class Choice(NamedTuple):
    adjacency: Bools | None
    """None if the selector failed, as the notes then say."""
    alpha: float | None = None
    """The lasso's penalty, or the one whose graph the search began from."""
    path: ScoredPath | None = None
    precision: Floats | None = None
    """On the correlation scale, the graph's MLE, if the selector has found it."""
    notes: tuple[str, ...] = ()


def penalties(S: Floats) -> Floats:
    """A hundred, from the least that leaves no edge down to 1% of it; for a stack, in rows."""
    sizes = np.abs(S).reshape(*S.shape[:-2], -1)
    sizes[..., :: S.shape[-1] + 1] = 0
    largest = sizes.max(axis=-1, keepdims=True)
    return (largest + (largest == 0)) * _FRACTIONS  # a diagonal S has no edge at any penalty


def graph_of(support: Bools) -> Bools:
    """The adjacency matrix of a precision matrix's support."""
    adjacency = support.copy()
    adjacency.flat[:: len(support) + 1] = False
    return adjacency
