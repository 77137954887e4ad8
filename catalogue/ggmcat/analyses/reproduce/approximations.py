"""How far Roverato's formula and equation 1 move a posterior over graphs.

The paper that `ggmcat.wishart.paper` cites shows that neither is exact, and leaves this question
open. The prior here is the usual one: δ = 3, D = I and all graphs equally likely.
"""

import math
from itertools import combinations, pairwise

import networkx as nx
import numpy as np

from ggmcat.data.iris import PRIOR_DELTA
from ggmcat.graphs.decomposition import is_chordal
from ggmcat.graphs.graph import Graph
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Floats
from ggmcat.wishart import log_constant, ratio_approximation, roverato

_PARTIAL_CORRELATION = 0.3


def posterior_shifts(order: int = 5, rows: tuple[int, ...] = (5, 15, 50, 150, 500)) -> Rows:
    """The largest change that each approximation makes in an edge's posterior probability.

    The true graph is a cycle, and the scatter matrix is its mean over all samples of that size.
    """
    truth = np.eye(order) - _PARTIAL_CORRELATION * nx.to_numpy_array(nx.cycle_graph(order))
    graphs = [Graph(order, code) for code in range(1 << math.comb(order, 2))]
    adjacencies = np.array([graph.adjacency().ravel() for graph in graphs])
    priors = np.array([log_constant(graph, PRIOR_DELTA).log_constant for graph in graphs])
    inexact = [graph.code for graph in graphs if not is_chordal(graph)]
    records = []
    for count in rows:
        problem = PRIOR_DELTA + count, np.eye(order) + count * np.linalg.inv(truth)
        constants = np.array([log_constant(graph, *problem).log_constant for graph in graphs])
        conjectured = constants.copy()
        conjectured[inexact] = [roverato(graphs[code], *problem) for code in inexact]
        posteriors = _under_equation_1(graphs, constants), _normalised(conjectured - priors)
        shifts = (np.array(posteriors) - _normalised(constants - priors)) @ adjacencies
        records.append((count, *np.abs(shifts).max(axis=1).tolist()))
    return Rows(("rows", "equation_1", "roverato"), records)


def edge_odds(seed: int, order: int = 30, edge_counts: range = range(0, 106, 15)) -> Rows:
    """The factor by which each approximation multiplies an edge's odds, as a random graph grows.

    Each row is the geometric mean over the edges added since the last row. Roverato's formula
    depends on the data, which are as many rows as variables, with all correlations 0.5.
    """
    pairs = np.random.default_rng(seed).permutation(list(combinations(range(order), 2))).tolist()
    grown = [Graph.from_edges(order, pairs[:count]) for count in range(edge_counts[-1] + 1)]
    problem = PRIOR_DELTA + order, np.eye(order) + order * (1 + np.eye(order)) / 2
    excesses, errors = np.empty((2, len(edge_counts), 2))
    for index, count in enumerate(edge_counts):
        prior = log_constant(grown[count], PRIOR_DELTA, seed=seed, error=0.1)
        exact, conjectured = (
            log_constant(grown[count], *problem, method, seed, error=0.02)
            for method in ("auto", "roverato")
        )
        ratios = [_equation_1(grown[n], *pairs[n]) for n in range(count)]
        excesses[index] = float(prior) + np.log(ratios).sum(), float(conjectured) - float(exact)
        errors[index] = prior.error, (exact.error or 0) + (conjectured.prior_error or 0)
    factors = np.exp(np.diff(excesses, axis=0) / edge_counts.step)
    errors = factors * np.expm1((errors[1:] + errors[:-1]) / edge_counts.step)
    degrees = [(start + stop) / order for start, stop in pairwise(edge_counts)]
    names = "mean_degree", "equation_1", "roverato", "equation_1_error", "roverato_error"
    return Rows(names, list(map(tuple, np.column_stack([degrees, factors, errors]).tolist())))


def _under_equation_1(graphs: list[Graph], constants: Floats) -> Floats:
    """The stationary law of a sampler that redraws one random edge, with odds from equation 1.

    Those odds are not the ratios of any one distribution, so a sampler has to be named.
    """
    order, moves = graphs[0].order, np.zeros((len(graphs), len(graphs)))
    for pair in combinations(range(order), 2):
        bit = Graph.from_edges(order, [pair]).code
        for without in (graph for graph in graphs if not graph.code & bit):
            codes = [without.code, without.code | bit]
            chances = _normalised(constants[codes] + [0, math.log(_equation_1(without, *pair))])
            moves[np.ix_(codes, codes)] += chances / math.comb(order, 2)
    return np.linalg.solve((np.eye(len(moves)) - moves + 1).T, np.ones(len(moves))).astype(float)


def _equation_1(graph: Graph, i: int, j: int) -> float:
    return ratio_approximation(PRIOR_DELTA, (graph.rows[i] & graph.rows[j]).bit_count())


def _normalised(logs: Floats) -> Floats:
    return np.exp(logs - np.logaddexp.reduce(logs))
