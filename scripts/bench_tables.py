"""Reading and checking a table or an edge list, against pandas or networkx only reading it."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from ggmcat import load_graph
from ggmcat.data.reading import read_data
from harness import report, sized, timed


def compare(file: Path, rows: int, columns: int, form: str, target: float | None = None) -> None:
    rng = np.random.default_rng([rows, columns])
    values = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    table = pd.DataFrame(values).add_prefix("x")
    dialect = {"sep": ";", "decimal": ","} if form == "decimal commas" else {}
    if form == "labels and a total":
        table.index = "site " + table.index.astype(str)
        table.loc["Total"] = table.sum()
    table.to_csv(file, index=form == "labels and a total", float_format="%.6g", **dialect)
    assert read_data(file).values.shape == (rows, columns)

    repeats = 7 if rows * columns > 50_000 else 50
    peer = timed(partial(pd.read_csv, file, **dialect), repeats)
    job = f"{rows:,} × {columns:,}, {form}"
    report(job, timed(partial(read_data, file), repeats), peer, "pandas.read_csv", target)
    if form == "plain":
        print(f"  as a data frame: {timed(partial(read_data, table), repeats):.2g} s")


def compare_edge_list(file: Path, edges: int) -> None:
    nx.write_edgelist(nx.gnm_random_graph(3000, edges, seed=1), file, data=False)
    ours, peer = (timed(partial(read, file), 7) for read in (load_graph, nx.read_edgelist))
    report(f"{edges:,} edges", ours, peer, "networkx.read_edgelist", None)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Set aside")
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "table.csv"
        compare(file, 100, 10, "plain")
        compare(file, 100, 10, "decimal commas")
        compare(file, 100, sized(1000, 20), "plain")
        compare(file, sized(10**6, 300), 20, "plain", 1 / 1.3)
        compare(file, sized(10**6, 300), 20, "labels and a total")
        compare_edge_list(file, sized(100_000, 5000))
