"""The one place where imports run upwards: a result asks `report` to draw it."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ggmcat.io.files import PathLike, atomic, check_output, source_name
from ggmcat.io.networks import with_edge_columns, write_network
from ggmcat.runtime.plain import plain

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
REPORT_SUFFIXES = (".html", ".htm")
_MODULES = {"FitResult": "fit", "Comparison": "compare"}  # the others are named as their classes


class Plottable:
    """A result that has a plot."""

    @property
    def _kind(self) -> str:
        """The name of its modules in `report` and `report.plots`, and of its template."""
        return _MODULES.get(type(self).__name__, type(self).__name__.lower())

    def plot(self, path: PathLike, **options: object) -> None:
        """Draw this result to a .png, .svg or .pdf file.

        Parameters
        ----------
        path : the file to write. Its extension sets the format.
        **options : for a fit or a posterior, `network_only=True` draws the network alone,
            and `groups`, such as {"size": ["height", "mass"]}, colours the variables.
        """
        import_module(f"ggmcat.report.plots.{self._kind}").plot(self, path, **options)


class Reportable(Plottable):
    """A network with `edge_rows`. It can be saved, and has a report, as a notebook shows it."""

    def to_frame(self: Any) -> "pd.DataFrame":
        """The edges as a data frame, with the columns of the CSV."""
        return self.edge_rows().to_frame()

    def to_networkx(self: Any) -> "nx.Graph":
        """The graph, whose edges carry every column of the CSV that is not null.

        `weight`, which networkx and Gephi look for, is the size of the partial correlation.
        """
        return with_edge_columns(self.graph.to_networkx(), self.edge_rows())

    def to_dict(self) -> dict[str, Any]:
        """Plain dictionaries, lists and numbers, as in the JSON."""
        return plain(self)

    def save(self: Any, path: PathLike) -> None:
        """Write the edges to a .csv, the network to a .graphml, or everything to a .json file."""
        write_network(self, path)

    def report(self, path: PathLike, title: str = "", **options: Any) -> None:
        """Write this result as one HTML file that opens offline.

        Parameters
        ----------
        path : the .html file to write.
        title : a line for below the heading, such as the name of the study.
        **options : `groups` colours the variables, as in `plot`.
        """
        from ggmcat.report.html.rendering import html_of

        check_output(path, suffixes=REPORT_SUFFIXES)
        with atomic(path) as file:
            file.write_text(html_of(self, self._kind, title, **options), "utf-8", "replace")

    def _repr_html_(self) -> str:
        from ggmcat.report.html.rendering import html_of

        return html_of(self, self._kind, in_notebook=True)


def title_for(data: object) -> str:
    """The name of the data's file, if any. A report is for others, so its folder is left out."""
    return os.path.basename(source_name(data)) if isinstance(data, str | os.PathLike) else ""
