"""How right `fit` is on simulated studies, none of which was used to tune it."""

import warnings

import numpy as np

import ggmcat
from harness import sized
from studies import false_edges, random_model, study

DESIGNS = ("plain", "sites", "visits", "series", "walks", "covariate", "t5")


def search(kind: str, rows: int, order: int, tables: int) -> str:
    rng, edges, false, expected = np.random.default_rng([rows, order, 171]), 0, 0, 0.0
    for _ in range(tables):
        table, options, partials = study(rng, kind, rows, random_model(rng, order))
        result = ggmcat.fit(table, as_is=True, **options)
        edges, expected = edges + len(result.edges), expected + (result.expected_false or 0)
        false += false_edges(result, partials)
    return f"{rows} × {order}: {false / edges:.1%} false ({false}, and {expected:.0f} expected)"


def true_graph(kind: str, rows: int, order: int, tables: int) -> str:
    rng, rejected, covered = np.random.default_rng([rows, order, 72]), [], []
    for _ in range(tables):
        table, options, partials = study(rng, kind, rows, random_model(rng, order))
        result = ggmcat.fit(table, graph=partials != 0, as_is=True, **options)
        rejected += [result.mle.p_value < 0.05] if result.mle.df else []
        covered += [e.ci_low <= partials[int(e.a), int(e.b)] <= e.ci_high for e in result.edges]
    return f"intervals cover {np.mean(covered):.1%}; {np.mean(rejected):.1%} of {tables} rejected"


def stopped(tables: int) -> int:
    """How many well-behaved tables stop. They have irrelevant groups, and half are sorted."""
    rng, count = np.random.default_rng(73), 0
    for number in range(tables):
        rows, order = rng.choice([20, 50, 200]), rng.choice([3, 5, 12, 30])
        table = study(rng, "plain", rows, random_model(rng, order, 1.5)).table
        table = table.assign(arm=rng.choice(list("abc"), rows), id=np.arange(rows) // 2)
        try:
            ggmcat.fit(table.sort_values("0") if number % 2 else table)
        except ggmcat.GgmcatError:
            count += 1
    return count


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Set aside")
    for kind in DESIGNS:
        shapes = sized([(100, 12, 200), (300, 12, 200), (40, 60, 50)], [(100, 12, 2)])
        print(f"{kind}:", "; ".join(search(kind, *shape) for shape in shapes), flush=True)
    for kind in (*DESIGNS, "t10", "gaps", "ratings", "skew"):
        tables = 200 if kind in ("gaps", "ratings", "skew") else 1000  # those simulate their test
        print(
            f"{kind}, true graph, 200 × 8:", true_graph(kind, 200, 8, sized(tables, 1)), flush=True
        )
    tables = sized(1000, 5)
    print(f"Stopped: {stopped(tables)} of {tables:,} well-behaved tables")
