"""Which modules describe and draw each kind of result."""

from importlib import import_module

KINDS = {
    "Comparison": "compare",
    "Plan": "plan",
    "FitResult": "fit",
    "Posterior": "posterior",
    "Simulation": "simulation",
}
"""By name, so that drawing one kind of result does not load the code behind the others."""


def plot_result(result: object, path: object, **options: object) -> None:
    kind = KINDS[type(result).__name__]
    import_module(f"ggmcat.report.plots.{kind}").plot(result, path, **options)
