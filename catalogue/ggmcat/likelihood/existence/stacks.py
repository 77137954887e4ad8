"""Whether the MLE exists in each of thousands of problems, at microseconds for a small one."""

import numpy as np

from ggmcat.likelihood.covariance import SINGULAR
from ggmcat.likelihood.existence.certificates import are_completions, are_obstructions
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.existence.proposals import COMPLETION, NOTHING, OBSTRUCTION, propose
from ggmcat.runtime.arrays import Bools, Floats, Ints

_MOST_ENTRIES = 1200  # vertices and edges: the kernel's time grows with their cube
_MOST_SURE_STRESSES = 60  # and with the square of the number of stresses


def verdicts_of(
    matrices: Floats, which: Ints, adjacencies: Bools, rank: int
) -> tuple[Bools, Bools]:
    """For each graph, whether its MLE was proved to exist, and whether it was proved not to.

    Graph k belongs to the correlation matrix `matrices[which[k]]`, whose rank is at most `rank`.
    A kernel proposes certificates, and `decide` takes the graphs whose proposal fails its check.
    """
    order = matrices.shape[-1]
    spectra, vectors = np.linalg.eigh(matrices)
    spans = np.ascontiguousarray(vectors[:, :, -rank:].mT)
    entries = adjacencies.sum(axis=(1, 2)) // 2 + order
    sure_stresses = entries - (rank * order - rank * (rank - 1) // 2)
    suits = (entries <= _MOST_ENTRIES) & (sure_stresses <= _MOST_SURE_STRESSES)
    suits &= spectra[which, -min(rank, order)] > SINGULAR
    candidates, kinds = np.empty(adjacencies.shape), np.full(len(which), NOTHING)
    if suits.any():
        propose(matrices, spans, which, adjacencies, np.flatnonzero(suits), candidates, kinds)

    exists, fails = kinds == COMPLETION, kinds == OBSTRUCTION
    for proposed, check in (exists, are_completions), (fails, are_obstructions):
        S = matrices[which[proposed]]
        proposed[proposed] = check(candidates[proposed], S, adjacencies[proposed])
    for k in np.flatnonzero(~(exists | fails)):
        verdict = decide(matrices[which[k]], adjacencies[k]).exists
        exists[k], fails[k] = verdict is True, verdict is False
    return exists, fails
