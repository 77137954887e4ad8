"""Each trial's random sample, which is the same whatever other trials are drawn with it.

XXᵀ has the law of TTᵀ, where T is lower triangular, normal below its diagonal and χ on it
(Bartlett's decomposition). So the cost of a draw does not grow with n.
"""

from functools import lru_cache

import numpy as np

from ggmcat.analyses.simulate.grid import Grid
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats

# How many trials share a random stream. Changing these changes every result.
_BLOCK = 256
_SHORT_BLOCK = 16  # for large matrices, which take more memory
_LARGEST_IN_FULL_BLOCKS = 30  # variables


def draw(grid: Grid, p: int, n: int, trials: range) -> Floats:
    """Each trial's matrix S, as the lasso is given it."""
    factor = scatter_roots(grid, p, n, trials)
    scatter = factor @ factor.mT
    if grid.standardize:
        return correlation(scatter)
    return scatter / n if grid.scale == "mean" else scatter


def scatter_roots(grid: Grid, p: int, n: int, trials: range) -> Floats:
    """For each trial a matrix T with TTᵀ = XXᵀ, and no more columns than its rank."""
    size = _BLOCK if p <= _LARGEST_IN_FULL_BLOCKS else _SHORT_BLOCK
    starts = range(trials.start - trials.start % size, trials.stop, size)
    blocks = (_block(p, n, grid.center, grid.seed, start // size, size) for start in starts)
    wanted = (slice(max(trials.start - start, 0), trials.stop - start) for start in starts)
    factor = np.concatenate([block[part] for block, part in zip(blocks, wanted, strict=True)])
    return factor if grid.covariance_root is None else grid.covariance_root @ factor


def rows_behind(root: Floats, n: int, center: bool, rng: np.random.Generator) -> Floats:
    """n Gaussian rows, given their scatter matrix: its root, turned at random."""
    noise = rng.standard_normal((n, root.shape[1]))
    basis, triangle = np.linalg.qr(noise - center * noise.mean(axis=0))
    return np.asarray((basis * np.sign(triangle.diagonal())) @ root.T)


@lru_cache(maxsize=8)  # a piece of work may be only a small part of a block
def _block(p: int, n: int, center: bool, seed: int, number: int, size: int) -> Floats:
    freedom, stream = n - center, np.random.default_rng([p, n, number, seed])
    rank = min(p, freedom)
    row, column = np.tril_indices(p, -1, rank)
    factor = np.zeros((size, p, rank))
    factor[:, row, column] = stream.standard_normal((size, len(row)))
    squares = stream.chisquare(freedom - np.arange(rank), (size, rank))
    factor[:, range(rank), range(rank)] = np.sqrt(squares)
    return factor
