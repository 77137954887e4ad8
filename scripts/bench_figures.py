"""The network's figure against qgraph's, as PNG files of the same size, in CPU seconds."""

import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.image import imread
from threadpoolctl import threadpool_limits

import ggmcat
from harness import have_r, report, run_r, sized


def clustered_network(variables: int, folder: Path, with_r: bool) -> None:
    sizes = [variables // 5] * 5
    graph = nx.random_partition_graph(sizes, min(0.8, 25 / variables), 1 / variables, seed=0)
    adjacency = nx.to_numpy_array(graph)
    weights = np.triu(adjacency * np.random.default_rng(0).normal(1, 0.8, adjacency.shape))
    weights += weights.T
    weights /= 1.2 * np.linalg.eigvalsh(weights)[-1]
    covariance = np.linalg.inv(np.eye(variables) - weights)
    result = ggmcat.fit(covariance, covariance=True, samples=10_000, graph=adjacency)

    matrix, picture = folder / "weights.csv", folder / "network.png"
    pd.DataFrame(weights, columns=result.variables).to_csv(matrix, index=False)
    for _ in range(sized(2, 1)):  # the first also loads matplotlib
        start = time.process_time()
        result.plot(picture, network_only=True)
        seconds = time.process_time() - start
    height, width, _ = imread(picture).shape
    peer = float(run_r("network.R", matrix, picture, width, height)) if with_r else None
    report(f"{variables} variables, {len(result.edges):,} edges", seconds, peer, "qgraph", 2)


if __name__ == "__main__":
    with_r = have_r("qgraph")
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        for variables in sized((25, 100, 450), [10]):
            clustered_network(variables, Path(name), with_r)
