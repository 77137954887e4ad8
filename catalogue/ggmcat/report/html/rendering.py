"""A result as HTML. The templates take their sentences from the modules that the terminal uses."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ggmcat.analyses.compare.result import Comparison
from ggmcat.analyses.fit.result import FitResult
from ggmcat.analyses.posterior.result import Posterior
from ggmcat.io.output import shown
from ggmcat.report import compare, fit, posterior
from ggmcat.report.plots.centrality import plot_centrality
from ggmcat.report.plots.penalties import plot_path
from ggmcat.report.plots.registry import svg_of
from ggmcat.runtime.version import __version__

_NOTEBOOK_ROWS = 40
# A user's text in quotes, as `quoted` writes it, or else a `keyword` in backticks.
_QUOTED_OR_KEYWORD = re.compile(r"""((?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`\w+`)""")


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
            values["path"] = Markup(svg_of(result, plot_path))
        if result.edges and result.nodes and not in_notebook:
            values["centrality"] = Markup(svg_of(result, plot_centrality))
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
        network=Markup(svg_of(result, network_only=True, **options)),
        version=__version__,
    )


def _intervals(result: FitResult | Posterior, estimate: str) -> dict[Any, tuple[float, ...]]:
    """For each pair that has an interval: its lower end, the estimate and its upper end."""
    return {
        (edge.a, edge.b): (edge.ci_low, getattr(edge, estimate), edge.ci_high)
        for edge in result.edges
        if edge.ci_low is not None and edge.ci_high is not None
    }


def _with_code(note: str, variables: Sequence[str]) -> Markup:
    """A note with its `keywords` set as code. Backticks in a user's own text stay as they are."""

    def marked(piece: str) -> Markup:
        if re.fullmatch(r"`\w+`", piece) and not any(piece in name for name in variables):
            return Markup("<code>{}</code>").format(piece.strip("`"))
        return escape(piece)

    return Markup().join(map(marked, _QUOTED_OR_KEYWORD.split(note)))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(shown=shown, with_code=_with_code)
    return templates
