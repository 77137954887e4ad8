"""Whether an MLE exists, by Newton's method: add a ridge to S, and let it vanish.

S + τI has a completion for every τ > 0. As τ falls to 0, either the completion stays positive
definite, or some of its eigenvalues fall with τ and its inverse grows along an obstruction.
"""

import numpy as np

from ggmcat.likelihood.completion import maximise_determinant
from ggmcat.likelihood.existence.certificates import UNDECIDED, Verdict, check_completion
from ggmcat.likelihood.existence.polish import obstruction_near
from ggmcat.runtime.arrays import Bools, Floats

_RIDGES = 0.1 ** np.arange(1, 14)  # down to where an eigenvalue counts as zero


def follow_ridge(S: Floats, adjacency: Bools) -> Verdict:
    """The verdict for a singular correlation matrix. Robust, but cubic in the number of edges."""
    excess, earlier = np.eye(len(S)), np.ones(len(S))
    for ridge in _RIDGES:
        matrix = S + ridge * excess  # between S and the last completion, so positive definite
        maximise_determinant(matrix, adjacency, roughly=True)
        excess = (matrix - S) / ridge
        if (verdict := check_completion(matrix, S, adjacency)).exists:
            return verdict
        spectrum, vectors = np.linalg.eigh(matrix)
        falling = np.logical_and.accumulate((spectrum > 0) & (spectrum < 0.3 * earlier))
        earlier = spectrum
        if ridge < 2e-4 and falling.any():
            root = vectors[:, falling] / np.sqrt(spectrum[falling])
            if (verdict := obstruction_near(root, S, adjacency)).exists is False:
                return verdict
    return UNDECIDED
