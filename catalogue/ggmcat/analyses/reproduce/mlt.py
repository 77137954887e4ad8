"""The closing question of the paper on thresholds: how fast does the MLT grow with n?"""

from ggmcat.io.rows import Rows


def mlt_gains(cells: Rows) -> Rows:
    """The mean MLT with n + 1 samples, less that with n, wherever the cells have both."""
    means = {(cell["p"], cell["n"], cell["alpha"]): cell["mean_mlt"] for cell in cells.dicts()}
    records = [
        (p, n, alpha, means[p, n + 1, alpha] - mean)
        for (p, n, alpha), mean in means.items()
        if (p, n + 1, alpha) in means
    ]
    return Rows(("p", "n", "alpha", "gain"), records)
