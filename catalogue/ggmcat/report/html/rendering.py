"""A result as HTML. The templates take their sentences from the modules that the terminal uses."""

import re
from collections.abc import Callable
from importlib import import_module
from io import StringIO
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ggmcat.io.output import shown
from ggmcat.report.first_line import remarks
from ggmcat.report.plots.fit import plot_centrality, plot_path
from ggmcat.runtime.progress import progress
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import counted, without_advice

_NOTEBOOK_ROWS = 40
_LEAST_FONT = 10  # pixels; on a phone, a figure scrolls sideways and shrinks its text no further
_ESTIMATES = {"fit": "refitted", "posterior": "partial_correlation"}  # that have intervals

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(shown=shown, counted=counted, without_advice=without_advice)
_TEMPLATES.globals.update(remarks=remarks, version=__version__)


def html_of(
    result: Any, kind: str, title: str = "", in_notebook: bool = False, **options: Any
) -> str:
    """A whole page that refers to no other file, or for a notebook one element with fewer rows.

    `kind` names the result's template and its module of words. `options` are those of its plot.
    """
    values: dict[str, Any] = {}
    if kind in _ESTIMATES:
        values["intervals"] = {
            (edge.a, edge.b): (edge.ci_low, getattr(edge, _ESTIMATES[kind]), edge.ci_high)
            for edge in result.edges
            if edge.ci_low is not None
        }
    if kind == "fit" and result.path and not in_notebook:
        values["path"] = _figure(plot_path, result)
    if kind == "fit" and result.edges and result.nodes and not in_notebook:
        values["centrality"] = _figure(plot_centrality, result)
    values["network"] = _figure(type(result).plot, result, network_only=True, **options)
    values["words"] = import_module(f"ggmcat.report.{kind}")
    values["most_rows"] = _NOTEBOOK_ROWS if in_notebook else None
    progress("Writing the report")
    page = _TEMPLATES.get_template(f"{kind}.html")
    return page.render(values, result=result, title=title, in_notebook=in_notebook)


def _figure(plot: Callable[..., None], result: Any, **options: Any) -> Markup:
    """A plot as one <svg> element, with the least width at which its text can be read."""
    plot(result, text := StringIO(), **options)
    svg = text.getvalue().partition("<svg")[2]
    width = float(re.findall(r'viewBox="0 0 ([\d.]+)', svg)[0])
    font = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)), default=_LEAST_FONT)
    return Markup(f'<svg style="--least: {width * _LEAST_FONT / font:.0f}px"{svg}')
