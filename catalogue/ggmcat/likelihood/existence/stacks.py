"""Whether the MLE exists in each of thousands of problems, at microseconds for a small one."""

import numpy as np

from ggmcat.likelihood.existence.certificates import (
    are_completions,
    are_obstructions,
    check_obstruction,
)
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.existence.proposals import COMPLETION, NOTHING, OBSTRUCTION, propose
from ggmcat.linalg.covariance import SINGULAR, support
from ggmcat.runtime.arrays import Bools, Floats, Ints

_MOST_ENTRIES = 1200  # vertices and edges; the kernel's time grows with their cube
_MOST_SURE_STRESSES = 60  # that counting guarantees; the time grows with their square


def verdicts_of(
    matrices: Floats, which: Ints, adjacencies: Bools, rank: int
) -> tuple[Bools, Bools]:
    """For each graph, whether its MLE was proved to exist, and whether it was proved not to.

    Graph k belongs to the correlation matrix `matrices[which[k]]`, whose rank is at most `rank`.
    A kernel proposes certificates, and `decide` takes the graphs whose proposal fails its check.
    """
    is_refuted = np.zeros(len(which), bool)
    near = 4 * (rank + 1)  # vertices, which in a lattice are enough to hold an obstruction
    if 2 * near < matrices.shape[-1]:
        problems = zip(matrices[which], adjacencies, strict=True)
        is_refuted[:] = [_fails_locally(S, graph, rank, near) for S, graph in problems]
    candidates, kinds = _proposed(matrices, which, adjacencies, rank, ~is_refuted)
    exists, fails = kinds == COMPLETION, kinds == OBSTRUCTION
    for proposed, check in (exists, are_completions), (fails, are_obstructions):
        S = matrices[which[proposed]]
        proposed[proposed] = check(candidates[proposed], S, adjacencies[proposed])
    fails |= is_refuted
    for k in np.flatnonzero(~(exists | fails)):
        verdict = decide(matrices[which[k]], adjacencies[k]).exists
        exists[k], fails[k] = verdict is True, verdict is False
    return exists, fails


def _proposed(
    matrices: Floats, which: Ints, adjacencies: Bools, rank: int, wanted: Bools
) -> tuple[Floats, Ints]:
    """A candidate and its kind, for each of the wanted graphs that suits the kernel."""
    order = matrices.shape[-1]
    spectra, vectors = np.linalg.eigh(matrices)
    spans = np.ascontiguousarray(vectors[:, :, -rank:].mT)
    entries = adjacencies.sum(axis=(1, 2)) // 2 + order
    sure_stresses = entries - (rank * order - rank * (rank - 1) // 2)
    suits = wanted & (entries <= _MOST_ENTRIES) & (sure_stresses <= _MOST_SURE_STRESSES)
    suits &= spectra[which, -min(rank, order)] > SINGULAR
    candidates, kinds = np.zeros(adjacencies.shape), np.full(len(which), NOTHING)
    if suits.any():
        propose(matrices, spans, which, adjacencies, np.flatnonzero(suits), candidates, kinds)
    is_sound = np.isfinite(candidates).all(axis=(1, 2)) & (candidates.trace(0, 1, 2) > 0)
    return candidates, np.where(is_sound, kinds, NOTHING)


def _fails_locally(S: Floats, adjacency: Bools, rank: int, size: int) -> bool:
    """Whether a few vertices that are close together, as in a lattice, hold an obstruction."""
    walks = np.linalg.matrix_power(support(adjacency).astype(float), 3)
    groups = np.argsort(-walks[:: size // 4], kind="stable")[:, :size]
    blocks, each = (groups[:, :, None], groups[:, None, :]), np.arange(len(groups))
    candidates, kinds = _proposed(S[blocks], each, adjacency[blocks], rank, each >= 0)
    for k in np.flatnonzero(kinds == OBSTRUCTION):
        omega = np.zeros_like(S)
        omega[np.ix_(groups[k], groups[k])] = candidates[k]
        if check_obstruction(omega, S, adjacency).exists is False:
            return True
    return False
