"""Correlations of columns that would be Gaussian after some increasing transformation of each.

Liu, Lafferty and Wasserman (2009), "The nonparanormal: semiparametric estimation of high
dimensional undirected graphs". Klaassen and Wellner (1997), "Efficient estimation in the bivariate
normal copula model: normal margins are least favourable", show that in large samples the normal
scores are as precise as the Gaussian values would be.
"""

import numpy as np
from scipy.special import ndtri

from ggmcat.data.correlations.pairwise import pairwise_pearson
from ggmcat.data.correlations.ranks import levels_of, midranks
from ggmcat.data.correlations.result import Correlations
from ggmcat.runtime.arrays import Floats


def normal_scores(values: Floats) -> Floats:
    """Φ⁻¹(rank / (n + 1)) within each column, where n counts its cells. Missing cells stay NaN."""
    return ndtri(midranks(levels_of(values)) / (np.sum(~np.isnan(values), axis=0) + 1))


def nonparanormal(values: Floats) -> Correlations:
    """The correlations of the normal scores, each from the rows that have both columns."""
    return pairwise_pearson(normal_scores(values))
