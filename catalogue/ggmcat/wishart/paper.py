"""The formulas that Wong, Moffa and Kuipers compare; equation numbers are theirs.

Wong, Moffa and Kuipers (2025), On a conjecture of Roverato regarding G-Wishart normalising
constants, arXiv 2503.13046.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.decomposition import prime_components
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.likelihood import completion
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.wishart.closed_forms import approximate_ratio, log_row_volume
from ggmcat.wishart.constant import log_constant
from ggmcat.wishart.expansion import free_entries
from ggmcat.wishart.inputs import checked_delta, checked_problem
from ggmcat.wishart.integration.cover import chordal_cover
from ggmcat.wishart.reductions import is_complete

MAX_ISSERLIS_ENTRIES = 5000
MAX_DRAWS = 10**9

_ENTRIES = 1 << 21  # of Φ, held at once over all draws


def pd_completion(matrix: ArrayLike, graph: GraphSource) -> Floats:
    """Return the PD-completion of a positive definite `matrix`, with rows in the same order.

    It equals `matrix` on the diagonal and on the edges of `graph`, and its inverse is 0 elsewhere.
    """
    graph, _, d = checked_problem(graph, 1, matrix)
    return completion.pd_completion(d, graph)


def isserlis(matrix: ArrayLike, graph: GraphSource) -> Floats:
    """Return the Isserlis matrix of a positive definite `matrix` d, on `graph`.

    Its entry ((i, j), (k, l)) is d_ik d_jl + d_il d_jk. The pairs (i, i) come first, then edges.

    >>> isserlis([[2, 1], [1, 3]], "K2").tolist()
    [[8.0, 2.0, 4.0], [2.0, 18.0, 6.0], [4.0, 6.0, 7.0]]
    """
    graph, _, d = checked_problem(graph, 1, matrix)
    if graph.order + graph.size > MAX_ISSERLIS_ENTRIES:
        raise GgmcatError(
            f"The Isserlis matrix would have {graph.order + graph.size:,} rows; the limit is "
            f"{MAX_ISSERLIS_ENTRIES:,}."
        )
    i, j = free_entries(graph)
    return d[np.ix_(i, i)] * d[np.ix_(j, j)] + d[np.ix_(i, j)] * d[np.ix_(j, i)]


def roverato(graph: GraphSource, delta: float = 3, scale: ArrayLike | None = None) -> float:
    """Return log C_G(δ, D) by Roverato's formula, which is exact on chordal graphs only.

    `graph`, `delta` and `scale` are as in `log_constant`.
    """
    return log_constant(graph, delta, scale, "roverato").log_constant


def ratio_approximation(delta: float, common_neighbours: int) -> float:
    """Return equation 1's approximation to C_{G−e}(δ, I)/C_G(δ, I), not its logarithm.

    `delta` is δ, and `common_neighbours` counts the vertices joined to both ends of the edge e.
    """
    shared = whole_number(common_neighbours, "common_neighbours")
    return approximate_ratio(checked_delta(delta), shared)


def chordal(graph: GraphSource, delta: float = 3, scale: ArrayLike | None = None) -> float:
    """Return log C_G(δ, D) of a chordal `graph`. `delta` and `scale` are as in `log_constant`."""
    return _with_missing_chords(0, graph, delta, scale)


def one_missing_chord(
    graph: GraphSource, delta: float = 3, scale: ArrayLike | None = None
) -> float:
    """Return log C_G(δ, D) of a `graph` that one more edge makes chordal, by a single integral.

    `delta` and `scale` are as in `log_constant`.
    """
    return _with_missing_chords(1, graph, delta, scale)


def atay_kayis_massam(
    graph: GraphSource,
    delta: float = 3,
    scale: ArrayLike | None = None,
    draws: int = 1000,
    seed: int = 0,
) -> float:
    """Return Atay-Kayis and Massam's Monte Carlo estimate of log C_G(δ, D), from `draws` draws.

    `graph`, `delta`, `scale` and `seed` are as in `log_constant`. The estimate can be far off with
    no sign of that, so prefer `log_constant`, which states its error.
    """
    graph, delta, scale = checked_problem(graph, delta, scale)
    whole_number(draws, "draws", 1, MAX_DRAWS)
    rng = np.random.default_rng(whole_number(seed, "The seed"))
    # K = ΦᵀΦ and D⁻¹ = TᵀT. The entries of Ψ = ΦT⁻¹ on the diagonal and the edges are drawn as if
    # the others did not exist, and K's zeros fix those: φ_ij = −Σ_{k<i} φ_ki φ_kj / φ_ii.
    order, adjacency = graph.order, graph.adjacency()
    root = lower_factors(np.linalg.inv(scale)).T
    later, degrees = np.triu(adjacency).sum(axis=1), adjacency.sum(axis=1)
    log_volume = sum(log_row_volume(delta, count) for count in later.tolist())
    log_volume += (delta + degrees) @ np.log(root.diagonal())
    batch, total = max(1, _ENTRIES // order**2), -math.inf
    for start in range(0, draws, batch):
        progress("Drawing", start, draws)
        count = min(batch, draws - start)
        phi, psi = np.zeros((order, order, count)), np.empty((order, count))
        penalty = np.zeros(count)
        with np.errstate(all="ignore"):
            for i in range(order):
                psi[i] = np.sqrt(rng.chisquare(delta + later[i], count))
                phi[i, i] = psi[i] * root[i, i]
                for j in range(i + 1, order):
                    known = root[i:j, j] @ psi[i:j]
                    if adjacency[i, j]:
                        psi[j] = rng.standard_normal(count)
                        phi[i, j] = known + psi[j] * root[j, j]
                    else:
                        phi[i, j] = -(phi[:i, i] * phi[:i, j]).sum(axis=0) / phi[i, i]
                        psi[j] = (phi[i, j] - known) / root[j, j]
                        penalty += psi[j] ** 2 / 2
        # A draw whose fixed entries overflowed has weight 0.
        total = np.logaddexp.reduce(-penalty[np.isfinite(penalty)], initial=total)
    return float(log_volume + total - math.log(draws))


def _with_missing_chords(
    count: int, graph: GraphSource, delta: float, scale: ArrayLike | None
) -> float:
    checked = checked_problem(graph, delta, scale)[0]
    primes = (checked.subgraph(part.vertices) for part in prime_components(checked))
    if sum(len(chordal_cover(prime).fill) for prime in primes if not is_complete(prime)) != count:
        kind = "one edge short of chordal" if count else "chordal"
        raise GgmcatError(f"The graph is not {kind}; log_constant takes any graph.")
    return log_constant(checked, delta, scale).log_constant
