"""Simulated tables whose true graph is known, for judging a selector."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np

KINDS = ("random", "ring", "hub", "grid", "cluster")
VARIABLES = (5, 8, 12, 20, 30, 50, 100)
ROWS = (5, 10, 20, 50, 100, 200, 500, 1000, 5000)


class Problem(NamedTuple):
    truth: np.ndarray
    partial: np.ndarray
    table: np.ndarray


def true_graph(kind: str, variables: int, rng: np.random.Generator) -> np.ndarray:
    index = np.arange(variables)
    if kind == "ring":
        return nx.to_numpy_array(nx.cycle_graph(variables)) > 0
    if kind == "grid":
        row, column = np.divmod(index, round(variables**0.5))
        return abs(row[:, None] - row) + abs(column[:, None] - column) == 1
    if kind == "hub":  # stars of ten
        upper = (index[:, None] == index // 10 * 10) & (index[:, None] != index)
    elif kind == "cluster":  # groups of six, each holding 60% of its pairs
        upper = (index[:, None] // 6 == index // 6) & (rng.random((variables, variables)) < 0.6)
    else:  # a mean degree of 3
        upper = rng.random((variables, variables)) < min(3 / (variables - 1), 0.5)
    upper = np.triu(upper, 1)
    return upper | upper.T


def problem(kind: str, variables: int, rows: int, seed: int) -> Problem:
    """Partial correlations of ±0.15 to 0.4, shrunk if K would have an eigenvalue below 0.1."""
    rng = np.random.default_rng([KINDS.index(kind), variables, rows, seed])
    truth = true_graph(kind, variables, rng)
    sizes = rng.uniform(0.15, 0.4, truth.shape) * rng.choice([-1, 1], truth.shape)
    partial = np.triu(truth * sizes, 1)
    partial += partial.T
    partial *= 0.9 / max(0.9, np.linalg.eigvalsh(partial)[-1])
    root = np.linalg.cholesky(np.linalg.inv(np.eye(variables) - partial))
    return Problem(truth, partial, rng.normal(size=(rows, variables)) @ root.T)


def problems(seed: int, variables=VARIABLES, rows=ROWS) -> Iterator[Problem]:
    return (problem(kind, p, n, seed) for p in variables for n in rows for kind in KINDS)
