"""Every command and public function on a small input, a usual one and ten times that.

It prints a Markdown table. "First run" is the small input with no compiled code cached.
"""

import os
import random
import shlex
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd

import ggmcat
from harness import GGMCAT, own_cache, shell, sized, timed

rng = np.random.default_rng(5)

# A name, what grows, three sizes, and a function that prepares the job at a size.
Job = tuple[str, str, tuple[int, int, int], Callable]


def table(rows: int, columns: int) -> pd.DataFrame:
    """Variables in a noisy chain."""
    values = rng.normal(size=(rows, columns))
    for column in range(1, columns):
        values[:, column] += 0.6 * values[:, column - 1]
    return pd.DataFrame(values).add_prefix("x")


def table_file(rows: int, columns: int) -> str:
    table(rows, columns).to_csv("table.csv", index=False, float_format="%.5g")
    return "table.csv"


def small_graphs(count: int) -> list[str]:
    draws = random.Random(count)
    return [ggmcat.Graph(9, draws.getrandbits(36)).graph6 for _ in range(count)]


def sparse_graph(order: int) -> nx.Graph:
    return nx.gnm_random_graph(order, 4 * order, seed=order)


def graph_file(graphs: list[str]) -> str:
    Path("graphs.g6").write_text("\n".join(graphs))
    return "graphs.g6"


def commands() -> Iterator[Job]:
    yield (
        "lookup --file",
        "graphs",
        (1, 100_000, 1_000_000),
        lambda k: f"--format csv --file {graph_file(small_graphs(k))}",
    )
    yield (
        "lookup --explain",
        "vertices",
        (12, 100, 1000),
        lambda k: f"--explain --file {graph_file([ggmcat.Graph(sparse_graph(k)).graph6])}",
    )
    yield "query --out", "rows", (10, 28_000, 280_000), "'FROM graphs LIMIT {}' --out q.csv".format
    for flags in ("", "--existence"):
        yield f"simulate {flags}", "trials", (10, 1000, 3000), f"{flags} --trials {{}}".format
    yield "plan", "variables", (5, 10, 25), "--truth C{} --strength 0.3".format
    yield "fit", "rows of 20 columns", (100, 100_000, 1_000_000), lambda k: table_file(k, 20)
    yield "fit", "columns, 100 rows", (5, 20, 200), lambda k: table_file(100, k)
    yield (
        "fit --bootstrap",
        "resamples",
        (10, 1000, 10_000),
        lambda k: f"{table_file(100, 9)} --bootstrap {k}",
    )
    yield "wishart", "vertices of a cycle", (4, 10, 100), "C{}".format
    yield "posterior", "variables, 30 rows", (4, 12, 50), lambda k: table_file(30, k)
    yield "reproduce mlt", "trials", (10, 1000, 3000), "mlt --out figures --trials {}".format


def functions() -> Iterator[Job]:
    """Each gives a call to time, so that making its input is not timed."""
    catalogue = ggmcat.Catalogue()

    def lookup_many(count: int) -> Callable:
        graphs = small_graphs(count)
        return lambda: catalogue.lookup_many(graphs).to_frame()

    def query(rows: int) -> Callable:
        return lambda: catalogue.query(f"FROM graphs LIMIT {rows}").to_frame()

    def lasso(columns: int) -> Callable:
        return partial(ggmcat.graphical_lasso, table(100, columns).corr().to_numpy(), 0.1)

    def on_table(function: Callable, rows: int) -> Callable:
        return lambda columns: partial(function, table(rows, columns))

    yield "mlt", "vertices", (9, 100, 1000), lambda k: partial(ggmcat.mlt, sparse_graph(k))
    yield "lookup_many", "graphs", (1, 100_000, 1_000_000), lookup_many
    yield "query", "rows", (10, 28_000, 280_000), query
    yield "graphical_lasso", "variables", (5, 50, 500), lasso
    yield "simulate", "trials", (10, 1000, 3000), lambda k: partial(ggmcat.simulate, trials=k)
    yield "fit", "columns, 100 rows", (5, 20, 200), on_table(ggmcat.fit, 100)
    estimator = ggmcat.GraphicalLassoMLE()
    yield "GraphicalLassoMLE", "columns, 100 rows", (5, 20, 200), on_table(estimator.fit, 100)
    cycle = "vertices of a cycle"
    yield "log_constant", cycle, (4, 10, 100), lambda k: partial(ggmcat.log_constant, f"C{k}")
    yield "posterior", "variables, 30 rows", (4, 12, 50), on_table(ggmcat.posterior, 30)


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def sizes_text(sizes: tuple[int, ...], what: str) -> str:
    return " / ".join(f"{size:,}" for size in sizes) + " " + what


def command_costs(name: str, sizes: tuple[int, ...], arguments: Callable) -> list[tuple]:
    """The seconds and the memory of a first run, and then of a later one at each size."""
    costs = []
    for size in sizes:
        words = [name.split()[0], *shlex.split(arguments(size))]
        if not costs:
            with TemporaryDirectory() as empty:
                costs.append(shell(GGMCAT, *words, **own_cache(empty)))
        shell(GGMCAT, *words)  # a larger input may need more code to be compiled
        costs.append(shell(GGMCAT, *words))
    return costs


def main() -> None:
    line("Command", "Sizes", "First run, s", "Small, s", "Usual, s", "Large, s", "Peak, MB")
    line(*["---"] * 7)
    for name, what, sizes, arguments in commands():
        sizes = sized(sizes, sizes[:1])
        costs = command_costs(name, sizes, arguments)
        seconds = (f"{cost:.2f}" for cost, _ in costs)
        line(f"`{name.strip()}`", sizes_text(sizes, what), *seconds, f"{costs[-1][1]:.0f}")
    for name in sized(("info", "verify", "build"), ["info"]):
        seconds, peak = shell(GGMCAT, name)
        line(f"`{name}`", "A current catalogue", "", "", f"{seconds:.2f}", "", f"{peak:.0f}")

    print()
    line("Function", "Sizes", "Small, ms", "Usual, ms", "Large, ms")
    line(*["---"] * 5)
    for name, what, sizes, prepare in functions():
        sizes = sized(sizes, sizes[:1])
        times = (timed(prepare(size), 1 if size == sizes[-1] else 3) for size in sizes)
        rounded = (float(f"{1000 * seconds:.2g}") for seconds in times)
        line(f"`{name}`", sizes_text(sizes, what), *(f"{ms:,g}" for ms in rounded))


if __name__ == "__main__":
    os.environ["GGMCAT_DB"] = str(ggmcat.Catalogue().path)
    with TemporaryDirectory() as folder, chdir(folder):
        main()
