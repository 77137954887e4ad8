"""The G-Wishart paper's example: Fisher's 50 flowers of Iris virginica."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Floats

VARIABLES = ("SL", "SW", "PL", "PW")
"""Sepal length and width, petal length and width."""

CYCLES = {
    "G1": Graph.from_edges(4, [(0, 1), (1, 2), (2, 3), (3, 0)], VARIABLES),
    "G2": Graph.from_edges(4, [(0, 2), (2, 1), (1, 3), (3, 0)], VARIABLES),
    "G3": Graph.from_edges(4, [(0, 1), (1, 3), (3, 2), (2, 0)], VARIABLES),
}
"""The three graphs that are not chordal, under the paper's names."""

PRIOR_DELTA = 3.0
_VIRGINICA = 2


def virginica() -> Floats:
    """The table, from scikit-learn's file: importing its loader would take a second."""
    package = find_spec("sklearn")
    assert package and package.origin
    path = Path(package.origin).parent / "datasets" / "data" / "iris.csv"
    flowers = np.loadtxt(path, delimiter=",", skiprows=1)
    return flowers[flowers[:, -1] == _VIRGINICA, :-1]


def posterior_parameters() -> tuple[float, Floats]:
    """δ + N and U + I as the paper has them: N is the number of rows, and U is centred."""
    centred = (flowers := virginica()) - flowers.mean(axis=0)
    return PRIOR_DELTA + len(centred), centred.T @ centred + np.eye(len(VARIABLES))
