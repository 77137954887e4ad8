"""The one place where imports run upwards: a result asks `report` to draw it."""

from ggmcat.io.files import PathLike


class Plottable:
    """A result that has a plot. `report.plots.registry` knows which."""

    def plot(self, path: PathLike, **options: object) -> None:
        """Draw this result to a .png, .svg or .pdf file.

        Parameters
        ----------
        path : the file to write. Its extension sets the format.
        **options : those that the manual lists for this kind of result.
        """
        from ggmcat.report.plots.registry import plot_result

        plot_result(self, path, **options)
