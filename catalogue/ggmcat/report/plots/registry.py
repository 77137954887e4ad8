"""Which function draws each kind of result."""

from importlib import import_module

from ggmcat.io.files import PathLike

# By name, so that drawing one kind of result does not load the code behind the others.
_MODULES = {"FitResult": "fit", "Posterior": "posterior", "Simulation": "simulation"}


def plot_result(result: object, path: PathLike, **options: object) -> None:
    """Draw a result with `plot_<name>` from the module of that name."""
    name = _MODULES[type(result).__name__]
    getattr(import_module(f"ggmcat.report.plots.{name}"), f"plot_{name}")(result, path, **options)
