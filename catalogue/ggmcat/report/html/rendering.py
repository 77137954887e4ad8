"""A result as HTML. The templates take their sentences from the modules that the terminal uses."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ggmcat.analyses.compare.result import Comparison
from ggmcat.analyses.fit.result import FitResult
from ggmcat.analyses.posterior.result import Posterior
from ggmcat.io.output import shown
from ggmcat.report import compare, fit, posterior
from ggmcat.report.plots.centrality import plot_centrality
from ggmcat.report.plots.penalties import plot_path
from ggmcat.report.plots.registry import svg_of
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import counted, without_advice

_NOTEBOOK_ROWS = 40
_LEAST_FONT = 10  # pixels; on a phone, a figure scrolls sideways and shrinks its text no further


def html_of(
    result: FitResult | Posterior | Comparison,
    title: str = "",
    *,
    in_notebook: bool = False,
    **options: Any,
) -> str:
    """A whole page that refers to no other file, or for a notebook one element with fewer rows.

    `options` are those of the result's plot.
    """
    values: dict[str, Any]
    words: Any
    if isinstance(result, FitResult):
        template, words = "fit.html", fit
        values = {"intervals": _intervals(result, "refitted")}
        if result.path and not in_notebook:
            values["path"] = _figure(svg_of(result, plot_path))
        if result.edges and result.nodes and not in_notebook:
            values["centrality"] = _figure(svg_of(result, plot_centrality))
    elif isinstance(result, Comparison):
        template, words, values = "compare.html", compare, {}
    else:
        template, words = "posterior.html", posterior
        values = {"intervals": _intervals(result, "partial_correlation")}
    page = _templates().get_template(template)
    return page.render(
        values,
        result=result,
        words=words,
        title=title,
        in_notebook=in_notebook,
        most_rows=_NOTEBOOK_ROWS if in_notebook else None,
        network=_figure(svg_of(result, network_only=True, **options)),
        version=__version__,
    )


def _intervals(result: FitResult | Posterior, estimate: str) -> dict[Any, tuple[float, ...]]:
    """For each pair that has an interval: its lower end, the estimate and its upper end."""
    return {
        (edge.a, edge.b): (edge.ci_low, getattr(edge, estimate), edge.ci_high)
        for edge in result.edges
        if edge.ci_low is not None and edge.ci_high is not None
    }


def _figure(svg: str) -> Markup:
    """A plot, with the least width at which its text can be read."""
    width = float(re.findall(r'viewBox="0 0 ([\d.]+)', svg)[0])
    font = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)), default=_LEAST_FONT)
    return Markup(
        svg.replace("<svg", f'<svg style="--least: {width * _LEAST_FONT / font:.0f}px"', 1)
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(shown=shown, counted=counted, without_advice=without_advice)
    return templates
