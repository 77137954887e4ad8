"""Independent chains that advance in step, and what they have seen since their burn-in.

The run is cut into stages that grow by a fixed factor. Those in its first fifth are forgotten and
the stored draws are thinned, so memory does not grow with the length of the chains. Every decision
rests on counted work, so the numbers do not depend on the workers or on the machine's speed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import methodcaller

import numpy as np
from scipy.sparse import csr_array, vstack

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.sampling.blocks import Blocks, Seen, choose_blocks
from ggmcat.wishart.sampling.graph_chain import GraphChain, PosteriorLaw
from ggmcat.wishart.sampling.neighbours import PRESENT, SHARE_TAKEN, TALLIES, edge_chances

CHAINS = 16
"""Enough for the spread between them to measure the error."""

_DENSE_START = 30  # half the chains start from cliques of this size, and half from the empty graph
_BURN_IN = 0.2  # the share of the run that is forgotten
_PIECE_WORK = 1.5e8  # short enough for Ctrl-C, and long enough for a cluster
_STORED_ENTRIES = 400_000  # partial correlations for each chain, which bounds the memory
_DRAWS_A_CHAIN = (160, 2560)  # the fewest and the most for which room is kept, whatever the size
_GRAPHS_FOR_BLOCKS = 2000  # enough to see which edges change together
_SHIFTS_WORK = 2  # at most, for each unit that the column updates take


@dataclass
class _Stage:
    start: int
    tallies: Floats
    """[kind, pair], summed over the chains."""
    presence: Floats
    """[chain, pair]: the sum over the visits of the edge's chance."""


class Ensemble:
    def __init__(self, target: PosteriorLaw, seed: int, workers: Workers) -> None:
        self.target, self.workers, self.order = target, workers, len(target.scale)
        self.pairs = math.comb(self.order, 2)
        self.chains = [
            GraphChain(target, _DENSE_START if index % 2 else 1, rng)
            for index, rng in enumerate(np.random.default_rng(seed).spawn(CHAINS))
        ]
        self.sweeps, self.work = 0, 0.0
        self.blocks: Blocks | None = None
        self._rng = np.random.default_rng(seed)
        self._column_work = 1e3 * self.order  # a column's cost in the slowest chain, first guessed
        self._plain_sweep_work = 0.0  # of a sweep without shifts
        self._stages: list[_Stage] = []
        self._thin = 1
        self._draws = [csr_array((0, self.pairs), dtype=np.float32)] * CHAINS

    @property
    def burn_in(self) -> int:
        return self._stages[0].start

    def run_stage(self, sweeps: int, watch: Callable[[], None]) -> None:
        """Advance every chain by so many sweeps, and call `watch` after each piece of work."""
        end = self.sweeps + sweeps
        kept = [stage for stage in self._stages if stage.start >= _BURN_IN * end]
        stage = _Stage(self.sweeps, np.zeros((TALLIES, self.pairs)), np.zeros((CHAINS, self.pairs)))
        self._stages = [*kept, stage]
        self._thin_draws(end)
        while (columns := self.chains[0].columns) < end * self.order:
            # The cost can rise fast while the graph fills up, so the first pieces at most double.
            step = max(1, min(int(_PIECE_WORK / self._column_work), columns + 5000 // self.order))
            self._run_piece(stage, min(step, end * self.order - columns), watch)
        self.sweeps = end

    def aim_shifts(self, urgency: float) -> None:
        """From here on, let the chains shift edges where they have differed most so far."""
        if self.blocks is None:
            column_work = self.work / CHAINS - self.target.imputing(self.sweeps)
            self._plain_sweep_work = max(column_work, 0) / self.sweeps
        precisions, draws = np.array([chain.precision for chain in self.chains]), self.draws()
        graphs = (draws[:: 1 + draws.shape[0] // _GRAPHS_FOR_BLOCKS] != 0).astype(np.float32)
        work = _SHIFTS_WORK * urgency * self._plain_sweep_work
        seen = Seen(precisions, graphs, self.shares().var(axis=0), work)
        self.blocks = choose_blocks(seen, self.target.edge_prior, self.target.shape, self._rng)

    def shares(self) -> Floats:
        """[chain, pair]: each chain's own estimate of each edge's probability."""
        presence = np.sum([stage.presence for stage in self._stages], axis=0)
        return presence / (2 * (self.sweeps - self.burn_in))

    def probabilities(self) -> tuple[Floats, Floats]:
        """The chance that each edge is present, and that it is absent, from all the chains."""
        return edge_chances(np.sum([stage.tallies for stage in self._stages], axis=0))

    def draws(self) -> csr_array:
        """[draw, pair]: the stored partial correlations, equally many from each chain in turn."""
        return csr_array(vstack(self._draws))

    def _thin_draws(self, end: int) -> None:
        """Drop the draws from the burn-in, and leave room for those up to sweep `end`."""
        last = self.sweeps // self._thin
        sweeps = self._thin * np.arange(last - self._draws[0].shape[0] + 1, last + 1)
        while end // self._thin > np.clip(_STORED_ENTRIES / self.pairs, *_DRAWS_A_CHAIN):
            self._thin *= 2
        kept = np.flatnonzero((sweeps > self.burn_in) & (sweeps % self._thin == 0))
        if len(kept) < len(sweeps):
            self._draws = [draws[kept] for draws in self._draws]

    def _run_piece(self, stage: _Stage, columns: int, watch: Callable[[], None]) -> None:
        end, most = self.chains[0].columns + columns, 0.0
        advance = methodcaller("advance", self.target, end, self._thin, self.blocks)
        for index, result in enumerate(self.workers.map(advance, list(self.chains))):
            self.chains[index], tallies, draws, work = result
            stage.tallies += tallies
            stage.presence[index] += tallies[PRESENT] - tallies[SHARE_TAKEN]
            if draws.shape[0]:
                self._draws[index] = csr_array(vstack([self._draws[index], draws]))
            self.work, most = self.work + work, max(most, work)
            watch()
        self._column_work = max(most / columns, self.work / CHAINS / end)
