"""Whether the maximum likelihood estimate on a graph exists for one covariance matrix."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ggmcat.graphs.decomposition import Part, prime_components
from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.completion import CHEAP_UNKNOWNS
from ggmcat.likelihood.existence.certificates import (
    UNDECIDED,
    Verdict,
    check_completion,
    check_obstruction,
)
from ggmcat.likelihood.existence.cliques import singular_clique
from ggmcat.likelihood.existence.polish import kernel_of
from ggmcat.likelihood.existence.projection import project_identity
from ggmcat.likelihood.existence.ridge import follow_ridge
from ggmcat.likelihood.sweeps import sweep
from ggmcat.runtime.arrays import Bools, Floats, Ints

Method = Callable[[Floats, Bools], Verdict]

_SWEEPS = 30  # after which `_by_sweeps` leaves the question to the general methods
_SHORTCUT_WORK = 2 * 10**9  # multiplications, which take about a second
_FEW_EDGES = 600  # up to here `follow_ridge` goes before `project_identity`


def decide(S: Floats, adjacency: Bools) -> Verdict:
    """The verdict for a semidefinite correlation matrix, with its checked certificate."""
    return _first_verdict((_full_rank, _by_clique, _by_sweeps, _by_prime_components), S, adjacency)


def is_plainly_fittable(S: Floats, adjacency: Bools) -> bool:
    """Whether bounded work finds a checked completion. False proves nothing."""
    methods = (_full_rank, _by_clique, _by_sweeps, partial(project_identity, quickly=True))
    return bool(_first_verdict(methods, S, adjacency).exists)


def _first_verdict(methods: Iterable[Method], S: Floats, adjacency: Bools) -> Verdict:
    verdicts = (method(S, adjacency) for method in methods)
    return next((verdict for verdict in verdicts if verdict.exists is not None), UNDECIDED)


def _full_rank(S: Floats, adjacency: Bools) -> Verdict:
    return check_completion(S, S, adjacency)


def _by_clique(S: Floats, adjacency: Bools) -> Verdict:
    """A linear relation among the variables of a clique, v, gives the obstruction vvᵀ."""
    starts, buffer = _affordable(adjacency), np.empty(len(S), np.int64)
    clique = buffer[: singular_clique(S, adjacency, starts, buffer)]
    if not len(clique):
        return UNDECIDED
    relation = np.zeros(len(S))
    relation[clique] = _sparse_relation(kernel_of(S[clique][:, clique]))
    return check_obstruction(np.outer(relation, relation), S, adjacency)


def _sparse_relation(relations: Floats) -> Floats:
    """A combination of the columns that involves as few variables as elimination leaves."""
    while relations.shape[1] > 1:
        row, column = np.unravel_index(np.abs(relations).argmax(), relations.shape)
        pivot = relations[:, column] / relations[row, column]
        relations = np.delete(relations - np.outer(pivot, relations[row]), column, axis=1)
    relation = relations.sum(axis=1)
    return np.where(np.abs(relation) > 1e-11 * np.abs(relation).max(), relation, 0.0)


def _by_sweeps(S: Floats, adjacency: Bools) -> Verdict:
    """Where there are samples to spare, a few sweeps get from S + τI to a completion of S."""
    if len(_affordable(adjacency)) < len(S):
        return UNDECIDED
    ridge, vertices = np.full(len(S), 0.03), np.arange(len(S))
    matrix = S + np.diag(ridge)
    for _ in range(_SWEEPS):
        sweep(matrix, adjacency, vertices, 1.0, ridge)
        if not np.count_nonzero(ridge):
            return check_completion(matrix, S, adjacency)
    return UNDECIDED


def _affordable(adjacency: Bools) -> Ints:
    """As many vertices as a shortcut can visit in a second. Each costs the cube of its degree."""
    return np.flatnonzero(np.cumsum(adjacency.sum(axis=1) ** 3) <= _SHORTCUT_WORK)


def _by_prime_components(S: Floats, adjacency: Bools) -> Verdict:
    """The MLE exists exactly when it does on each prime component."""
    parts, verdicts = prime_components(Graph.from_adjacency(adjacency)), []
    for vertices, _ in parts:
        block = np.ix_(vertices, vertices)
        verdicts.append(_on_prime(S[block], adjacency[block]))
        if verdicts[-1].exists is False:
            omega = np.zeros_like(S)
            omega[block] = verdicts[-1].matrix
            return check_obstruction(omega, S, adjacency)
    if not all(verdict.exists for verdict in verdicts):
        return UNDECIDED
    # Joining can shrink eigenvalues. So each part's diagonal is lowered before the join, and the
    # check, which restores the diagonal of S, then raises every eigenvalue by that margin.
    margin = 0.9 * min(verdict.margin for verdict in verdicts)
    blocks = [verdict.matrix - margin * np.eye(len(verdict.matrix)) for verdict in verdicts]
    return check_completion(_joined(len(S), parts, blocks), S, adjacency)


def _on_prime(S: Floats, adjacency: Bools) -> Verdict:
    edges = adjacency.sum() // 2
    general = [follow_ridge, project_identity]
    if edges > _FEW_EDGES:
        general = general[::-1] if edges + len(S) <= CHEAP_UNKNOWNS else [project_identity]
    return _first_verdict([_full_rank, _by_clique, *general], S, adjacency)


def _joined(order: int, parts: list[Part], blocks: list[Floats]) -> Floats:
    """The covariance in which each part is independent of the earlier ones, given its separator."""
    joined = np.zeros((order, order))
    for (vertices, separator), block in zip(parts, blocks, strict=True):
        shared = [vertices.index(vertex) for vertex in separator]
        weights = np.linalg.solve(block[np.ix_(shared, shared)], block[shared])
        across = joined[:, separator] @ weights
        joined[:, vertices], joined[vertices] = across, across.T
        joined[np.ix_(vertices, vertices)] = block
    return joined
