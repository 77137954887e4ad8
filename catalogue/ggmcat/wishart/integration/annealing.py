"""log C_G by annealed importance sampling, which serves for any graph.

Each chain starts from a normal density whose integral is known, and moves while that density is
turned into the G-Wishart in small steps. The product of the ratios that it meets on the way is an
unbiased estimate of C_G, however slowly the chain mixes.

Neal (2001), Annealed importance sampling.
"""

import math

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.progress import progress
from ggmcat.wishart.estimate import LogConstant
from ggmcat.wishart.integration.coordinates import Density
from ggmcat.wishart.integration.cover import Cover
from ggmcat.wishart.integration.hamiltonian import Particles

_FIRST_LENGTH = 8  # steps in the first path from the normal density to the G-Wishart
_MAX_GROWTH = 8  # a new path is at most so many times as long as the last
_VARIANCE = 0.15  # paths grow until the log weights vary this little, or their mean would be skewed
_STANDARD_ERRORS = 2.8  # in the error that is stated


class Annealing:
    """An estimate that each call of `improve` carries further.

    D should be its PD-completion. `work` is about how many multiplications will be allowed.
    """

    def __init__(
        self, cover: Cover, delta: float, completion: Floats, seed: int, work: float
    ) -> None:
        density = Density(cover, delta, completion)
        self._chains = Particles(density, np.random.default_rng(seed), fitting_work=work / 3)
        # Below δ = 1 the density has long tails, which the chains visit too seldom to measure.
        self._margin = _STANDARD_ERRORS * (2 if delta < 1 else 1)
        self._start_afresh(_FIRST_LENGTH)

    def improve(self, tolerance: float, work: float) -> LogConstant:
        """Go on until the error is within `tolerance`, or the work so far would exceed `work`."""
        while self._error > tolerance:
            done = max((tolerance / self._error) ** 2, self._chains.work / max(work, 1))
            progress("Annealing, in percent", int(100 * min(done, 1)), 100)
            affordable = (work - self._chains.work) / self._chains.move_cost
            wanted = self._length * min(self._variance / _VARIANCE, _MAX_GROWTH)
            if min(wanted, affordable) >= 2 * self._length:
                # A whole number of paths should use up the work that is left.
                self._start_afresh(int(affordable / max(round(affordable / wanted), 1)))
            elif affordable >= self._length:
                self._add_weights()
            else:
                break
        value = self._chains.log_factor + self._log_sum - math.log(self._count)
        return LogConstant(float(value), self._error, "monte-carlo")

    def work_needed(self, tolerance: float) -> float:
        """About how many multiplications would bring the error within `tolerance`."""
        chains = (self._margin / tolerance) ** 2 * min(self._variance, 10)
        return chains / self._chains.density.chains * self._length * self._chains.move_cost

    def _start_afresh(self, length: int) -> None:
        """Forget the weights so far, and go on with paths of this length."""
        self._length, self._count, self._upper_squares = length, 0, 0.0
        self._log_sum = self._log_square_sum = -math.inf
        self._add_weights()

    @np.errstate(invalid="ignore")
    def _add_weights(self) -> None:
        """Take each chain along the path once, and judge the error again."""
        self._chains.restart()
        total = self._chains.excess.copy()
        for step in range(1, self._length):
            self._chains.move(step / self._length)
            total += self._chains.excess
        logs = np.where(np.isfinite(total), -total / self._length, -np.inf)
        self._count += len(logs)
        self._log_sum = np.logaddexp.reduce(logs, initial=self._log_sum)
        self._log_square_sum = np.logaddexp.reduce(2 * logs, initial=self._log_square_sum)
        self._upper_squares += np.sum((logs - np.median(logs)).clip(min=0) ** 2)

        # The variance of the logarithms is the larger of two estimates. The weights' own spread can
        # miss a heavy tail that is seldom drawn, so the second is from the logarithms above their
        # median. Those below it include chains that got stuck, whose tiny weights do no harm.
        spread = self._log_square_sum + math.log(self._count) - 2 * self._log_sum
        upper = 2 * self._upper_squares / self._count
        self._variance = variance = float(max(spread, upper)) if math.isfinite(upper) else math.inf
        # Past a variance of 5, the mean is too low by up to half of it, and no more is known.
        standard_error = math.sqrt(math.expm1(min(variance, 5)) / self._count)
        self._error: float = max(self._margin * standard_error, variance if variance > 5 else 0)
