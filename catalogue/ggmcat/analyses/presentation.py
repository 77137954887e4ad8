"""The one place where imports run upwards: a result asks `report` to draw it."""

import os

from ggmcat.io.files import PathLike, check_output, source_name

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
REPORT_SUFFIXES = (".html", ".htm")


class Plottable:
    """A result that has a plot. `report.plots.registry` knows which."""

    def plot(self, path: PathLike, **options: object) -> None:
        """Draw this result to a .png, .svg or .pdf file.

        Parameters
        ----------
        path : the file to write. Its extension sets the format.
        **options : for a fit or a posterior, `network_only=True` draws the network alone,
            and `groups`, such as {"size": ["height", "mass"]}, colours the variables.
        """
        from ggmcat.report.media import plot_result

        plot_result(self, path, **options)


class Reportable(Plottable):
    """A result that also has a report in HTML, which is how a notebook shows it."""

    def report(self, path: PathLike, title: str = "", **options: object) -> None:
        """Write this result as one HTML file that opens offline.

        Parameters
        ----------
        path : the .html file to write.
        title : a line for below the heading, such as the name of the study.
        **options : `groups` colours the variables, as in `plot`.
        """
        from ggmcat.report.media import write_report

        check_output(path, suffixes=REPORT_SUFFIXES)
        write_report(self, path, title, **options)

    def _repr_html_(self) -> str:
        from ggmcat.report.media import notebook_view

        return notebook_view(self)


def title_for(data: object) -> str:
    """The name of the data's file, if any. A report is for others, so its folder is left out."""
    return os.path.basename(source_name(data)) if isinstance(data, str | os.PathLike) else ""
