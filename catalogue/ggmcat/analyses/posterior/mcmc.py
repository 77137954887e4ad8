"""The posterior by Markov chains, which run until they agree closely enough or the work is done."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, combinations, compress

import numpy as np
from scipy.sparse import csr_array

from ggmcat.analyses.posterior import monte_carlo_error as spread
from ggmcat.analyses.posterior.ensemble import CHAINS, Ensemble
from ggmcat.analyses.posterior.findings import Findings, Request
from ggmcat.analyses.posterior.result import Chains, symmetric
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import advised, counted, listed, named, option
from ggmcat.thresholds.bounds import Effort
from ggmcat.thresholds.many import bounds_of_many
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw

WORK_UNIT = 1e9
"""The steps in a unit of `max_work`, which is about a second of one core."""

_GROWTH = 0.3  # of the chains' length, between two looks at the error
_FIRST_STAGE_WORK = 5e7  # before the first look at the error
_FEWEST_SWEEPS = 20  # for any answer at all
_FEWEST_TO_CONVERGE = 150  # sweeps, before the chains' agreement is believed
_FEWEST_SHIFTS = 100  # likewise in visits to blocks, where the chains make shifts
_SLOW_SWEEPS = 12  # the chains get shifts if an edge takes so many sweeps to forget its past
_LEAST_URGENCY = 0.25  # chains that agree may yet be stuck, so they keep this share of their shifts
_SHIFTS_SLOW_BY = 3  # about how many times as long a sweep takes with shifts
_LAG_BIAS = 0.01  # using one draw from the prior biases an edge's log odds by at most this over δ
_LEAST_SIGHTINGS = 10  # a graph is listed if it was seen so often, and by at least two chains
_MLT_WORK = 1e9  # for the thresholds of the stored draws: about a second
_MLT_DRAWS_A_CHAIN = (2, 256)  # the fewest and the most whose thresholds are found


def sample_graphs(
    target: PosteriorLaw, names: Sequence[str], max_work: float, request: Request
) -> Findings:
    ensemble, error = Ensemble(target, request.seed, request.workers), request.error
    errors, is_long_enough = _run(ensemble, max_work * WORK_UNIT, request)
    is_disputed = spread.are_disputed(ensemble.shares())
    disputed = tuple(compress(combinations(names, 2), is_disputed))
    chains = Chains(CHAINS, ensemble.sweeps, ensemble.burn_in, ensemble.work / WORK_UNIT, disputed)
    converged = bool(errors.max() <= error and is_long_enough and not disputed)
    draws = ensemble.draws()
    sightings = _Sightings(draws)
    return Findings(
        *ensemble.probabilities(),
        errors,
        draws,
        sightings.most_seen(0 if disputed else request.top),
        partial(sightings.probability, disagree=bool(disputed)),
        _mlt_bounds,
        *_mlt_shares(draws, len(names), bool(disputed), request),
        converged,
        [] if converged else [_shortfall(chains, errors, error, is_long_enough)],
        chains,
        is_disputed,
    )


def _run(ensemble: Ensemble, limit: float, request: Request) -> tuple[Floats, bool]:
    """Each edge's error, and whether the chains are long enough for that to be trusted."""
    target, order, wanted, expected = ensemble.target, ensemble.order, request.error, limit
    # With ratings the chains forget their past only as often as they redraw the latent values.
    sweeps_a_step, start_up = target.cycle if target.ratings else 1, CHAINS * target.imputing(0)

    def watch() -> None:
        # Give up early if, at this pace, the limit will not allow the fewest sweeps.
        done = ensemble.chains[0].columns / (_FEWEST_SWEEPS * order)
        if done < 1 and ensemble.work > min(limit, start_up + (0.05 + 2 * done) * limit):
            raise _too_dear(target, limit)
        progress("Sampling graphs (%)", min(99, int(100 * ensemble.work / expected)), 100)

    first = int(min(_FIRST_STAGE_WORK, limit / 8) / (CHAINS * order * (300 + order**2)))
    ensemble.run_stage(max(8, first // 4), watch)
    sweeps = max(_FEWEST_SWEEPS, first)
    while True:
        before = ensemble.work
        ensemble.run_stage(sweeps, watch)
        shares, blocks = ensemble.shares(), ensemble.blocks
        if not np.isfinite(shares).all():
            raise GgmcatError(
                f"Rounding stopped the chains: I + U is too nearly singular. {request.remedy}"
            )
        # Chains that have not moved at all could agree by accident. Column updates take about
        # twice 1/(1 − R²) sweeps to move a variable that the others nearly determine.
        pinned = 2 * np.max([np.diag(each.precision * each.covariance) for each in ensemble.chains])
        shifts = blocks.rate * ensemble.sweeps if blocks else 0
        has_moved = bool(ensemble.sweeps >= pinned or shifts >= _FEWEST_SHIFTS)
        is_long_enough = has_moved and ensemble.sweeps >= _FEWEST_TO_CONVERGE * sweeps_a_step

        errors, is_disputed = _errors(ensemble), spread.are_disputed(shares).any()
        is_done = errors.max() <= wanted and is_long_enough and not is_disputed
        affordable = int(sweeps * (limit - ensemble.work) / (ensemble.work - before))
        sweeps = min(math.ceil(_GROWTH * ensemble.sweeps), affordable)
        if is_done or sweeps < ensemble.sweeps / 50:
            return errors, is_long_enough

        steps = CHAINS * (ensemble.sweeps - ensemble.burn_in) / sweeps_a_step
        urgency = min(1, steps * spread.slowness(shares).max() / _SLOW_SWEEPS)
        if blocks or urgency == 1 or pinned > _FEWEST_TO_CONVERGE:
            sweeps = sweeps if blocks else math.ceil(sweeps / _SHIFTS_SLOW_BY)
            ensemble.aim_shifts(max(urgency, _LEAST_URGENCY))
        expected = min(limit, ensemble.work * max(1 + _GROWTH, (errors.max() / wanted) ** 2))


def _errors(ensemble: Ensemble) -> Floats:
    shares, (present, absent) = ensemble.shares(), ensemble.probabilities()
    errors = spread.edge_errors(shares, ensemble.order, ensemble.sweeps - ensemble.burn_in)

    # Where the edges rise and fall together, as under a beta-binomial prior, their biases add up.
    # The variance of the number of edges, over that for independent edges, says by how much.
    variances, sizes = present * absent, np.diff(ensemble.draws().indptr)
    variance_ratio = max(1, sizes.var() / max(variances.sum(), 1))
    errors += _LAG_BIAS / ensemble.target.delta * variance_ratio * variances
    widest, is_disputed = np.maximum(present, absent), spread.are_disputed(shares)
    if is_disputed.any():
        errors = np.where(is_disputed, widest, np.maximum(errors, spread.furthest(shares)))
    return np.minimum(errors, widest)


def _too_dear(target: PosteriorLaw, limit: float) -> GgmcatError:
    remedy = f"Dense graphs cost most: choose fewer variables or a lower {option('edge_prior')}"
    if CHAINS * target.imputing(_FEWEST_SWEEPS) > limit / 16:
        way = ("correlation", "nonparanormal") if target.ratings else ("missing", "drop")
        remedy = f"There are many cells to impute: try {option(*way)}"
    return GgmcatError(
        f"The chains cannot make {_FEWEST_SWEEPS} sweeps within "
        f"{option('max_work', limit / WORK_UNIT)}. {remedy}, or allow more work."
    )


def _shortfall(chains: Chains, errors: Floats, wanted: float, is_long_enough: bool) -> str:
    more = f"Raise {option('max_work')}"
    if chains.disputed:
        pairs = listed([f"{a}-{b}" for a, b in chains.disputed], 3)
        edges = counted(len(chains.disputed), "edge")
        busiest = [name for name, _ in Counter(chain(*chains.disputed)).most_common(3)]
        return advised(
            f"The chains did not converge: they disagree on {edges} ({pairs}). They may sit on "
            f"different peaks of the posterior, and the errors allow for that.",
            f" {more}, or leave out some of {named(busiest)}, which have the most disputed edges.",
        )
    if not is_long_enough:
        return advised(
            f"The chains did not converge: {chains.sweeps:,} sweeps are too few to trust their "
            "error.",
            f" {more}, or leave out variables that nearly repeat others.",
        )
    over = counted(int((errors > wanted).sum()), "edge has", "edges have")
    return advised(
        f"The work limit stopped the chains at an error of {errors.max():.2g}, and {over} more "
        f"than the {wanted:g} asked for.",
        f" {more}: four times the work halves the error.",
    )


class _Sightings:
    """How often each chain's stored draws have each graph."""

    def __init__(self, draws: csr_array) -> None:
        self._draws = draws
        # A graph's key is the sum of a random number for each edge, modulo 2⁶⁴.
        self._terms = np.random.default_rng(0).integers(1 << 64, size=draws.shape[1], dtype="u8")
        sums = np.append(np.uint64(0), self._terms[draws.indices]).cumsum()
        self._keys = np.diff(sums[draws.indptr])

    def most_seen(self, count: int) -> list[Bools]:
        _, firsts, totals = np.unique(self._keys, return_index=True, return_counts=True)
        lasts = len(self._keys) - 1 - np.unique(self._keys[::-1], return_index=True)[1]
        each = len(self._keys) // CHAINS
        is_known = (totals >= _LEAST_SIGHTINGS) & (firsts // each != lasts // each)
        rows = firsts[is_known][np.argsort(-totals[is_known], kind="stable")[:count]]
        return list(self._draws[rows].toarray() != 0)

    def probability(self, graph: Bools, disagree: bool) -> tuple[float, float]:
        shares = (self._keys == self._terms[graph].sum()).reshape(CHAINS, -1).mean(axis=1)
        return float(shares.mean()), spread.share_error(shares, len(self._keys), disagree)


def _mlt_shares(
    draws: csr_array, order: int, disagree: bool, request: Request
) -> tuple[dict[tuple[int, int], float], float]:
    """The distribution of the MLT's bounds over evenly spaced draws, and its error."""
    each, edges = draws.shape[0] // CHAINS, draws.nnz / draws.shape[0]
    cost = 30 * edges**2 + edges**3 / 10 + 200 * order**2
    count = min(each, int(np.clip(_MLT_WORK / CHAINS / cost, *_MLT_DRAWS_A_CHAIN)))
    rows = np.linspace(each - 1, 0, count, endpoint=False).astype(int)
    pieces = (draws[start + rows] for start in range(0, CHAINS * each, each))
    counters: list[Counter[tuple[int, int]]] = []
    for counter in request.workers.map(partial(_count_bounds, order), pieces):
        counters.append(counter)
        progress("Finding thresholds", len(counters), CHAINS)
    bounds = sorted(set().union(*counters))
    shares = np.array([[counter[key] for key in bounds] for counter in counters]) / count
    error = spread.share_error(shares, CHAINS * count, disagree)
    return dict(zip(bounds, shares.mean(axis=0).tolist(), strict=True)), error


def _mlt_bounds(graph: Graph) -> tuple[int, int]:
    """By the same kernels as the draws', which spares a first run from compiling others."""
    (lower,), (upper,), _ = bounds_of_many([graph])
    return int(lower), int(upper)


def _count_bounds(order: int, draws: csr_array) -> Counter[tuple[int, int]]:
    lower, upper, _ = bounds_of_many(symmetric(order, draws.toarray() != 0), Effort.RANKS)
    return Counter(zip(lower.tolist(), upper.tolist(), strict=True))
