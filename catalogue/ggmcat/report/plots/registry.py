"""Which function draws each kind of result."""

from collections.abc import Callable
from importlib import import_module
from io import StringIO

from ggmcat.report.plots.canvas import PlotTarget

# By name, so that drawing one kind of result does not load the code behind the others.
_MODULES = {
    "Comparison": "compare",
    "Plan": "plan",
    "FitResult": "fit",
    "Posterior": "posterior",
    "Simulation": "simulation",
}


def plot_result(result: object, path: PlotTarget, **options: object) -> None:
    """Draw a result with `plot_<name>` from the module of that name."""
    name = _MODULES[type(result).__name__]
    getattr(import_module(f"ggmcat.report.plots.{name}"), f"plot_{name}")(result, path, **options)


def svg_of(result: object, plot: Callable[..., None] = plot_result, **options: object) -> str:
    """A result's plot as one <svg> element, to go inside a page. It refers to no other file."""
    text = StringIO()
    plot(result, text, **options)
    return "<svg" + text.getvalue().partition("<svg")[2]
