"""`fit`: the whole command and its search beside qgraph, the bootstrap, and large tables."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ggmcat
from harness import GGMCAT, PEERS, have_r, report, run_r, shell, sized, timed
from recovery_problems import problem


def factor_table(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng([rows, columns])
    values = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    values += 1.5 * rng.normal(size=(rows, columns))
    return pd.DataFrame(values).add_prefix("x")


def bootstrap(folder: Path, rows: int, resamples: int, with_r: bool) -> None:
    file, table = folder / "short.csv", factor_table(rows, 9)
    table.to_csv(file, index=False)
    peer = bootstrap_in_r(file, table, resamples) if with_r else None
    for select, target in (("ebic", 20), ("stepwise", None)):
        seconds = timed(partial(ggmcat.fit, file, select=select, bootstrap=resamples, workers=1), 3)
        job = f"{resamples:,} resamples of {rows} × 9, {select}"
        report(job, seconds, peer, "R glasso with EBIC", target)


def bootstrap_in_r(file: Path, table: pd.DataFrame, resamples: int) -> float:
    """Its seconds, once its frequencies are seen to agree with ours."""
    seconds, *theirs = map(float, run_r("bootstrap.R", file, resamples).split())
    ours = pd.DataFrame(0.0, table.columns, table.columns)
    for edge in ggmcat.fit(file, select="ebic", bootstrap=resamples).bootstrap.edges:
        ours.loc[edge.a, edge.b] = edge.frequency
    # The resamples differ, so the frequencies agree only to their sampling error.
    assert np.abs(ours.to_numpy()[np.triu_indices(9, 1)] - theirs).max() < 3 / resamples**0.5
    return seconds


def whole_command(file: Path) -> None:
    """From the shell's prompt to the printed edges, with compiled code cached."""
    commands = (GGMCAT, "fit", file), ("Rscript", PEERS / "ebic_glasso.R", file)
    # They take turns, so that a busy spell slows both. The first turn may compile.
    _, *turns = ([shell(*words)[0] for words in commands] for _ in range(sized(12, 2)))
    ours, peer = np.median(turns, axis=0)
    report("The whole `ggmcat fit` of bfi, 2,800 × 25", ours, peer, "Rscript with EBICglasso", 1.5)


def against_qgraph(file: Path) -> None:
    run_r("bfi.R", file)
    whole_command(file)
    pd.read_csv(file).dropna().to_csv(file, index=False)
    peer = float(run_r("select.R", file).split()[0])
    report("bfi, 2,436 × 25", timed(partial(ggmcat.fit, file), 5), peer, "ggmModSelect", 20)


def wide_tables(file: Path) -> None:
    """No peer finishes on these. The aim is 9 s, three times a peer's path on the stocks."""
    tables = {}
    if sized(True, False) and have_r("huge"):
        run_r("lasso_data.R", "huge", file)
        tables["stock returns"] = pd.read_csv(file)
    for rows, columns in sized([(50, 500), (100, 1000)], [(20, 30)]):
        noise = np.random.default_rng(0).normal(size=(rows, columns))
        tables[f"a random graph on {columns}"] = problem("random", columns, rows, 0).table
        tables[f"a random walk of {columns}"] = noise.cumsum(axis=1)
        tables[f"three factors behind {columns}"] = factor_table(rows, columns)
    ggmcat.fit(factor_table(100, sized(300, 30)))  # to load the kernels
    for name, table in tables.items():
        print(f"{name}, {len(table):,} rows: {timed(partial(ggmcat.fit, table)):.2g} s", flush=True)


def long_table(folder: Path) -> None:
    file, rows = folder / "long.csv", sized(10**6, 1000)
    factor_table(rows, 20).to_csv(file, index=False, float_format="%.6g")
    peer = timed(lambda: pd.read_csv(file), 7)
    report(
        f"fit {rows:,} × 20", timed(lambda: ggmcat.fit(file), 7), peer, "pandas.read_csv", 1 / 1.3
    )
    tracemalloc.start()
    ggmcat.fit(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    report("  its peak memory", peak / 1e6, file.stat().st_size / 1e6, "the file", None, "MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        with_r = have_r("glasso")
        for rows, resamples in (100, 1000), (8, 200):
            bootstrap(Path(name), rows, sized(resamples, 10), with_r)
        if have_r("qgraph") and have_r("psychTools"):
            against_qgraph(Path(name, "bfi.csv"))
        wide_tables(Path(name, "stocks.csv"))
        long_table(Path(name))
