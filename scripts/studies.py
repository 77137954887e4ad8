"""Simulated studies with a known truth: sites, visits, time order, tails, gaps and ratings."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Study(NamedTuple):
    table: pd.DataFrame
    options: dict[str, Any]
    """The keywords that tell `fit` how the study was designed."""
    partials: np.ndarray
    """The true partial correlations, with 0 on the diagonal. The variables are "0", "1", …"""


def random_model(rng: np.random.Generator, order: int, degree: float = 2.0) -> np.ndarray:
    """Partial correlations of 0.2 to 0.4 in size on a random graph, shrunk if they cannot be."""
    edges = np.zeros((order, order), bool)
    while not edges.any():
        edges = np.triu(rng.random((order, order)) < degree / (order - 1), 1)
    partials = edges * rng.uniform(0.2, 0.4, edges.shape) * rng.choice([-1, 1], edges.shape)
    partials += partials.T
    return partials * min(1, 0.9 / np.linalg.eigvalsh(partials)[-1])


def study(rng: np.random.Generator, kind: str, rows: int, partials: np.ndarray) -> Study:
    """A table from this model. `kind` joins features with +, such as "t5+sites+gaps"."""
    order, features = len(partials), kind.split("+")
    covariance = np.linalg.inv(np.eye(order) - partials)
    values = rng.standard_normal((rows, order)) @ np.linalg.cholesky(covariance).T
    values /= np.sqrt(covariance.diagonal())
    beside, options = {}, dict[str, Any]()
    for freedom in (int(name[1:]) for name in features if name in ("t5", "t10")):
        values /= np.sqrt(rng.chisquare(freedom, (rows, 1)) / freedom)
    if "sites" in features:
        sites = rng.integers(5, size=rows)
        values += rng.normal(size=(5, order))[sites]
        beside["site"], options["within"] = np.array(list("ABCDE"))[sites], "site"
    if "visits" in features:
        people = np.arange(rows) // 4
        values += rng.normal(size=(rows, order))[people]
        beside["id"], options["within"] = people, "id"
    if "covariate" in features:
        beside["age"], options["adjust"] = rng.normal(size=rows), "age"
        values += np.outer(beside["age"], 0.7 * rng.normal(size=order))
    for memory in (
        0.8 if name == "series" else 1 for name in features if name in ("series", "walks")
    ):
        options["time"] = True
        for row in range(1, rows):
            values[row] += memory * values[row - 1]
    if "ratings" in features:
        cuts = np.array([-1.2, -0.4, 0.4, 1.2]) + 0.4 * rng.normal(size=(order, 1))
        values = 1.0 + ((values / values.std(axis=0))[:, :, None] > cuts).sum(axis=2)
        options["correlation"] = "polychoric"
    if "skew" in features:
        values, options["correlation"] = np.exp(values), "nonparanormal"
    if "gaps" in features:
        values[rng.random(values.shape) < 0.1] = np.nan
    return Study(pd.DataFrame(values).rename(columns=str).assign(**beside), options, partials)


def false_edges(result: Any, partials: np.ndarray) -> int:
    return sum(partials[int(edge.a), int(edge.b)] == 0 for edge in result.edges)
