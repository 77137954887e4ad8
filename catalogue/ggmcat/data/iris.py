"""Fisher's 50 flowers of Iris virginica, the example in the paper on G-Wishart constants."""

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


def virginica() -> Floats:
    """The table. It is kept here since importing scikit-learn would add a quarter to a build."""
    return np.loadtxt(Path(__file__).with_name("iris_virginica.csv"), delimiter=",")


def posterior_parameters() -> tuple[float, Floats]:
    """δ + N and U + I, where N is the number of rows and U is their centred scatter matrix."""
    centred = (flowers := virginica()) - flowers.mean(axis=0)
    return PRIOR_DELTA + len(centred), centred.T @ centred + np.eye(len(VARIABLES))
