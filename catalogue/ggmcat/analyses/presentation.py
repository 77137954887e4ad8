"""The one place where imports run upwards: a result asks `report` to draw it."""

from ggmcat.io.files import PathLike


class Plottable:
    """A result that has a plot. `report.plots.registry` knows which."""

    def plot(self, path: PathLike, **options: object) -> None:
        """Draw this result to a .png, .svg or .pdf file.

        Parameters
        ----------
        path : the file to write. Its extension sets the format.
        **options : for a fit, `network_only=True` leaves out the title and the path of penalties,
            and `groups`, such as {"size": ["height", "mass"]}, colours the variables.
        """
        from ggmcat.report.plots.registry import plot_result

        plot_result(self, path, **options)
