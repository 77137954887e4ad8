"""All that a result can ask for: its plot, its report, and its view in a notebook."""

from typing import Any

from ggmcat.io.files import PathLike, atomic
from ggmcat.report.plots.registry import plot_result as plot_result


def write_report(result: Any, path: PathLike, title: str, **options: Any) -> None:
    from ggmcat.report.html.rendering import html_of

    page = html_of(result, title, **options)
    with atomic(path) as file:
        file.write_text(page, encoding="utf-8", errors="replace")


def notebook_view(result: Any) -> str:
    from ggmcat.report.html.rendering import html_of

    return html_of(result, in_notebook=True)
