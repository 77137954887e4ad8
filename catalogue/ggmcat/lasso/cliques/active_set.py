"""Graphical lasso by cliques: an active-set method for small problems.

Given the graph and its signs, W is known on the edges and has the largest determinant that this
allows. On a chordal graph that is a closed form: regress each vertex on its parents. On any other
graph the few added edges of a chordal cover are unknown too, and Newton's method finds them.
A feasible point moves towards that W. If it meets a bound the pair becomes an edge, and if it
arrives with a wrong sign in K the edge goes, so log det W never falls. A vertex's
parents are its neighbours that come before it in the cover's order; they form a clique.
"""

import math
import threading
from typing import Any

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.lasso.cliques.elimination_order import LAYOUT, MAX_FILL, MAX_ORDER, lay_out_cliques
from ggmcat.lasso.optimality import ROUNDING, TOLERANCE
from ggmcat.linalg.cholesky import cholesky, solve
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

Cliques = Any
"""A record of type CLIQUES: the problem, the estimate so far and the buffers of a step."""

_MATRIX = (np.float64, (MAX_ORDER, MAX_ORDER))
CLIQUES = np.dtype(
    [
        ("layout", LAYOUT),
        ("S", *_MATRIX),
        ("unit", np.float64, MAX_ORDER),  # 1/√S_ii
        ("first_edge", np.float64),  # the largest |S_ij|, below which the graph has an edge
        ("residual_bound", np.float64),  # at least the residual that `optimality` defines
        ("is_guess", np.bool_),  # whether Z may yet prove not to give a definite W
        ("is_laid_out", np.bool_),  # whether the layout is that of the present edges
        ("Z", *_MATRIX),  # the feasible point, as (W − S)/α: ±1 on the edges, at any smaller α too
        ("W", *_MATRIX),
        ("K", *_MATRIX),  # only K[v, v] and K[v, parent of v]
        # Member r of a clique, regressed on the members before it: (−β, 1) and 1/variance.
        ("innovation", np.float64, (MAX_ORDER, MAX_ORDER, MAX_ORDER)),
        ("weight", *_MATRIX),
        ("place", np.uint8, MAX_ORDER),  # each vertex's position in one clique
        ("inside", np.uint8, MAX_FILL),  # the added edges that lie in that clique
        ("slope", np.float64, MAX_FILL),  # the derivative of one covariance in each of those
        ("step", np.float64, MAX_FILL),  # Newton's step on the added edges
        ("hessian", np.float64, (MAX_FILL, MAX_FILL)),
    ],
    align=True,
)

_MAX_NEWTON_STEPS = 50
_LEAST_VARIANCE = 1e-8  # a smaller share left by a regression is mostly rounding
_LEAST_DECREMENT = 1e-15  # after a Newton step this small, only rounding is left

_kernel = jit(allocates=False, arithmetic="fused")
_inlined = jit(allocates=False, arithmetic="fused", inline=True)
_local = threading.local()


def cliques_are_faster(order: int, penalties: int, *, in_bulk: bool = False) -> bool:
    """Whether this method beats the one by columns, as it does on a small graph or a long path.

    Problems that are solved `in_bulk` share one call and start from guesses, so it wins on more.
    """
    always, on_long_paths = (18, MAX_ORDER) if in_bulk else (10, 16)
    return order <= always or order <= min(penalties, on_long_paths)


def workspace() -> Cliques:
    """This thread's record, in an array of one. `innovation` stays zero above its diagonals."""
    if not hasattr(_local, "records"):
        _local.records = np.zeros(1, CLIQUES)
    return _local.records


@_kernel
def start_path(state: Cliques, S: Floats, alpha: float) -> None:
    """Start on the path of S, at or above its first penalty."""
    state.layout.order, state.first_edge, state.residual_bound = len(S), 0.0, 0.0
    for i in range(len(S)):
        state.unit[i] = 1.0 / math.sqrt(S[i, i])
        state.K[i, i] = 1.0 / S[i, i]
        for j in range(len(S)):
            state.S[i, j] = S[i, j]
            state.W[i, j] = S[i, j] if i == j else 0.0
            state.first_edge = max(state.first_edge, abs(S[i, j] - state.W[i, j]))
    # Soft thresholding is a close guess while the graph is sparse.
    _threshold(state, min(alpha, state.first_edge))
    state.is_guess = True


@_kernel
def adopt_guess(state: Cliques, shifts: Floats, alpha: float) -> None:
    """Just after `start_path`, take a better guess at Z for the same penalty."""
    for i in range(len(shifts) if alpha < state.first_edge else 0):
        state.layout.edges[i] = 0
        for j in range(len(shifts)):
            state.Z[i, j] = shifts[i, j]
            state.W[i, j] = state.S[i, j] + alpha * shifts[i, j]
            state.layout.edges[i] |= (abs(shifts[i, j]) == 1.0) << j


@_kernel
def _threshold(state: Cliques, level: float) -> None:
    """Take the pairs with |S_ij| > level as the graph, and W as near to zero as it may be."""
    state.is_guess = state.is_laid_out = False
    for i in range(state.layout.order):
        state.layout.edges[i] = 0
        for j in range(state.layout.order):
            state.Z[i, j] = min(max(-state.S[i, j] / level, -1.0), 1.0)
            state.layout.edges[i] |= (i != j and abs(state.S[i, j]) > level) << j


@_kernel
def solve_at(state: Cliques, alpha: float) -> bool:
    """Solve at a penalty no larger than the last. False if this method cannot go on."""
    if alpha >= state.first_edge:
        return True
    for _ in range(2 * state.layout.order**2):
        is_laid_out = state.is_laid_out or lay_out_cliques(state.layout)
        if is_laid_out and _maximise_on_cover(state, alpha):
            _complete(state)
            state.is_laid_out = not (_move_until_blocked(state, alpha) or _drop_wrong_sign(state))
            if state.is_laid_out:
                state.is_guess = False
                return True
        elif state.is_guess:  # Only the empty graph is sure to give a definite W.
            _threshold(state, state.first_edge)
        else:
            break
    return False


@_inlined
def _maximise_on_cover(state: Cliques, alpha: float) -> bool:
    """Set W on the cover: at its bounds on the edges, and so that K vanishes on the added ones."""
    layout, W = state.layout, state.W
    for v in range(layout.order):
        for r in range(popcount(layout.parents[v])):
            u = layout.clique[v, r]
            W[v, u] = W[u, v] = state.S[v, u] + alpha * state.Z[v, u]

    decrement = np.inf
    for _ in range(_MAX_NEWTON_STEPS):
        if not _invert(state):
            return False
        # K is cut to zero on the added edges, which adds at most their sizes to the residual.
        bound = 0.0
        for e in range(layout.fill_count):
            a, b = layout.fill[e, 0], layout.fill[e, 1]
            state.step[e] = state.K[a, b]
            bound += abs(state.K[a, b]) / (state.unit[a] * state.unit[b])
        for v in range(layout.order):
            bound += ROUNDING * layout.order * state.K[v, v] * state.S[v, v]
        state.residual_bound = bound
        if bound <= TOLERANCE or decrement < _LEAST_DECREMENT:
            return True
        if decrement > 1e-6:  # otherwise the last Hessian is as good as a new one
            _form_hessian(state)
            if not cholesky(state.hessian, layout.fill_count):
                return False
        decrement = _newton_step(state)
    return False


@_inlined
def _invert(state: Cliques) -> bool:
    """K = Σ uuᵀ/variance over each vertex's innovation u. False if W is not definite."""
    layout, K = state.layout, state.K
    for place in range(layout.order):
        v = layout.sequence[place]
        depth = popcount(layout.parents[v])
        for r in range(layout.shared[v], depth + 1):
            if not _regress(state, v, r):
                return False
        K[v, v] = state.weight[v, depth]
        for r in range(depth):
            a = layout.clique[v, r]
            K[v, a] = state.innovation[v, depth, r] * K[v, v]
            for q in range(r + 1):
                K[a, layout.clique[v, q]] += K[v, a] * state.innovation[v, depth, q]
    return True


@_inlined
def _regress(state: Cliques, v: int, r: int) -> bool:
    """One step of Gram–Schmidt, in the inner product W, on the clique of v."""
    layout, innovation = state.layout, state.innovation
    member = layout.clique[v, r]
    variance = state.W[member, member]
    for s in range(r):
        owner = layout.owner[v, s]
        covariance = state.W[member, layout.clique[v, s]]
        for q in range(s):
            covariance += innovation[owner, s, q] * state.W[member, layout.clique[v, q]]
        share = covariance * state.weight[owner, s]
        variance -= share * covariance
        innovation[v, r, s] = -share
        for q in range(s):
            innovation[v, r, q] -= share * innovation[owner, s, q]
    innovation[v, r, r] = 1.0
    state.weight[v, r] = 1.0 / variance
    return variance > _LEAST_VARIANCE * state.W[member, member]


@_inlined
def _form_hessian(state: Cliques) -> None:
    """Minus half the Hessian of log det W = Σ log variance, in the added edges."""
    layout, hessian, innovation = state.layout, state.hessian, state.innovation
    for e in range(layout.fill_count):
        for f in range(e + 1):
            hessian[e, f] = 0.0
    for v in range(layout.order):
        clique, count = layout.parents[v] | 1 << v, 0
        for e in range(layout.fill_count):
            state.inside[count] = e
            count += clique >> layout.fill[e, 0] & clique >> layout.fill[e, 1] & 1
        if not count:
            continue
        depth = popcount(layout.parents[v])
        for r in range(depth + 1):
            state.place[layout.clique[v, r]] = r
        # An added edge moves the covariance of v's innovation with each one of its clique.
        for s in range(depth + 1):
            owner = layout.owner[v, s]
            weight = state.weight[v, depth] * state.weight[owner, s] * (0.5 if s == depth else 1.0)
            for i in range(count):
                e = state.inside[i]
                a, b = state.place[layout.fill[e, 0]], state.place[layout.fill[e, 1]]
                state.slope[i] = slope = (
                    innovation[v, depth, a] * innovation[owner, s, b]
                    + innovation[v, depth, b] * innovation[owner, s, a]
                )
                for j in range(i + 1):
                    hessian[e, state.inside[j]] += weight * slope * state.slope[j]


@_inlined
def _newton_step(state: Cliques) -> float:
    """Move W on the added edges. Returns the squared Newton decrement."""
    layout = state.layout
    solve(state.hessian, state.step, layout.fill_count)
    decrement = 0.0
    for e in range(layout.fill_count):
        decrement += 2.0 * state.step[e] * state.K[layout.fill[e, 0], layout.fill[e, 1]]
    # log det is self-concordant, so the damped step keeps W definite.
    length = 1.0 if decrement < 0.25 else 1.0 / (1.0 + math.sqrt(decrement))
    for e in range(layout.fill_count):
        a, b = layout.fill[e, 0], layout.fill[e, 1]
        state.W[a, b] = state.W[b, a] = state.W[a, b] + length * state.step[e]
    return decrement


@_inlined
def _complete(state: Cliques) -> None:
    """Set W off the cover: given its parents, a vertex is independent of all that is earlier."""
    layout, W = state.layout, state.W
    earlier = 0
    for place in range(layout.order):
        v = layout.sequence[place]
        depth = popcount(layout.parents[v])
        rest = earlier & ~layout.parents[v]
        while rest:
            u = lowest(rest)
            covariance = 0.0
            for r in range(depth):
                covariance -= state.innovation[v, depth, r] * W[layout.clique[v, r], u]
            W[v, u] = W[u, v] = covariance
            rest &= rest - 1
        earlier |= 1 << v


@_inlined
def _move_until_blocked(state: Cliques, alpha: float) -> bool:
    """Move the feasible point towards W. True if a bound stopped it: that pair is now an edge."""
    layout, Z = state.layout, state.Z
    length, a, b, per_alpha = 1.0, 0, 0, 1.0 / alpha
    for v in range(layout.order):
        rest = (1 << v) - 1 & ~layout.edges[v]
        while rest:
            u = lowest(rest)
            shift = state.W[v, u] - state.S[v, u]
            if abs(shift) > alpha:
                reach = (math.copysign(1.0, shift) - Z[v, u]) / (shift * per_alpha - Z[v, u])
                if a == b or reach < length:
                    length, a, b = reach if reach > 0.0 else 0.0, v, u
            rest &= rest - 1
    for v in range(layout.order):
        rest = (1 << v) - 1 & ~layout.edges[v]
        while rest:
            u = lowest(rest)
            target = (state.W[v, u] - state.S[v, u]) * per_alpha
            Z[v, u] = Z[u, v] = Z[v, u] + length * (target - Z[v, u])
            rest &= rest - 1
    if a != b:
        Z[a, b] = Z[b, a] = math.copysign(1.0, state.W[a, b] - state.S[a, b])
        _toggle_edge(state, a, b)
    return a != b


@_inlined
def _drop_wrong_sign(state: Cliques) -> bool:
    """Remove an edge on which K does not have the sign of its bound. False if there is none."""
    for v in range(state.layout.order):
        rest = state.layout.parents[v] & state.layout.edges[v]
        while rest:
            u = lowest(rest)
            if state.K[v, u] * state.Z[v, u] <= 0.0:
                _toggle_edge(state, v, u)
                return True
            rest &= rest - 1
    return False


@_inlined
def _toggle_edge(state: Cliques, a: int, b: int) -> None:
    state.layout.edges[a] ^= 1 << b
    state.layout.edges[b] ^= 1 << a


@_kernel
def copy_precision(state: Cliques, precision: Floats) -> None:
    """Write K, with exact zeros off the graph."""
    layout = state.layout
    for v in range(layout.order):
        for u in range(layout.order):
            entry = state.K[u, v] if layout.parents[u] >> v & 1 else state.K[v, u]
            precision[v, u] = entry if u == v or layout.edges[v] >> u & 1 else 0.0
