"""`fit`: the search against qgraph's, wide tables, the bootstrap, and a long table."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ggmcat
from harness import have_r, report, run_r, timed
from recovery_problems import problem


def factor_table(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng([rows, columns])
    values = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    values += 1.5 * rng.normal(size=(rows, columns))
    return pd.DataFrame(values).add_prefix("x")


def bootstrap(folder: Path, rows: int, resamples: int) -> None:
    file, table = folder / "short.csv", factor_table(rows, 9)
    table.to_csv(file, index=False)
    peer, *theirs = map(float, run_r("bootstrap.R", file, resamples).split())

    ours = pd.DataFrame(0.0, table.columns, table.columns)
    for edge in ggmcat.fit(file, select="ebic", bootstrap=resamples).bootstrap.edges:
        ours.loc[edge.a, edge.b] = edge.frequency
    # The resamples differ, so the frequencies agree only to their sampling error.
    assert np.abs(ours.to_numpy()[np.triu_indices(9, 1)] - theirs).max() < 3 / resamples**0.5
    for select, target in (("ebic", 20), ("stepwise", None)):
        seconds = timed(partial(ggmcat.fit, file, select=select, bootstrap=resamples, workers=1), 3)
        job = f"{resamples:,} resamples of {rows} × 9, {select}"
        report(job, seconds, peer, "R glasso with EBIC", target)


def against_qgraph(file: Path) -> None:
    run_r("bfi.R", file)
    pd.read_csv(file).dropna().to_csv(file, index=False)
    peer = float(run_r("select.R", file).split()[0])
    report("bfi, 2,436 × 25", timed(partial(ggmcat.fit, file), 5), peer, "ggmModSelect", 20)


def wide_tables(file: Path) -> None:
    """No peer finishes on these. The aim is 9 s, three times a peer's path on the stocks."""
    tables = {}
    if have_r("huge"):
        run_r("lasso_data.R", "huge", file)
        tables["stock returns"] = pd.read_csv(file)
    for rows, columns in (50, 500), (100, 1000):
        noise = np.random.default_rng(0).normal(size=(rows, columns))
        tables[f"a random graph on {columns}"] = problem("random", columns, rows, 0).table
        tables[f"a random walk of {columns}"] = noise.cumsum(axis=1)
        tables[f"three factors behind {columns}"] = factor_table(rows, columns)
    ggmcat.fit(factor_table(100, 300))  # to load the kernels
    for name, table in tables.items():
        print(f"{name}, {len(table):,} rows: {timed(partial(ggmcat.fit, table)):.2g} s", flush=True)


def long_table(folder: Path) -> None:
    file = folder / "long.csv"
    factor_table(10**6, 20).to_csv(file, index=False, float_format="%.6g")
    peer = timed(lambda: pd.read_csv(file), 7)
    report(
        "fit 1,000,000 × 20", timed(lambda: ggmcat.fit(file), 7), peer, "pandas.read_csv", 1 / 1.3
    )
    tracemalloc.start()
    ggmcat.fit(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    report("  its peak memory", peak / 1e6, file.stat().st_size / 1e6, "the file", None, "MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if have_r("glasso"):
            bootstrap(Path(name), rows=100, resamples=1000)
            bootstrap(Path(name), rows=8, resamples=200)
        if have_r("qgraph") and have_r("psychTools"):
            against_qgraph(Path(name, "bfi.csv"))
        wide_tables(Path(name, "stocks.csv"))
        long_table(Path(name))
