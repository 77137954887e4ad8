"""How rows of data become the matrix that is analysed."""

from dataclasses import dataclass

import numpy as np

from ggmcat.likelihood.covariance import (
    correlation,
    unit_products,
)
from ggmcat.runtime.arguments import require_choice
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

_ROWS_AT_ONCE = 2048  # so that a long table is not copied whole


@dataclass(frozen=True)
class Recipe:
    """Its methods take one table, or a stack of them, such as a bootstrap's resamples."""

    center: bool = True
    standardize: bool = True
    correlation: str = "pearson"

    def __post_init__(self) -> None:
        require_choice("correlation", self.correlation, ("pearson", "spearman"))
        if self.correlation == "spearman" and not (self.center and self.standardize):
            raise GgmcatError(
                "Spearman's correlation is always centred and standardised; drop "
                f"{option('center', False)} and {option('standardize', False)}."
            )

    def moments(self, values: Floats) -> Floats:
        """XᵀX / rows. Spearman's has the same diagonal, and the correlations of the ranks."""
        moments = self._products(values)
        if self.correlation == "pearson":
            return moments
        return correlation(self._products(self.scores(values))) * unit_products(moments)

    def scores(self, values: Floats) -> Floats:
        """What is correlated: the values, or their ranks within each column."""
        if self.correlation == "pearson":
            return values
        from scipy.stats import rankdata

        return np.asarray(rankdata(values, axis=-2), dtype=float)

    def analysed(self, moments: Floats) -> Floats:
        """The matrix S that the lasso is given."""
        return correlation(moments) if self.standardize else moments

    def units(self, moments: Floats) -> Floats:
        """What each entry of S is multiplied by to be in the data's units again."""
        return unit_products(moments) if self.standardize else np.ones_like(moments)

    def constant(self, values: Floats) -> Bools:
        """Which columns have no variance, up to the rounding of their values."""
        low, high = values.min(axis=-2), values.max(axis=-2)
        if self.center:
            return high - low <= 1e-15 * np.abs(high)
        return (low == 0) & (high == 0)

    def _products(self, values: Floats) -> Floats:
        rows = values.shape[-2]
        origin = values.mean(axis=-2, keepdims=True) * self.center
        products, offset = np.zeros((1, 1)), np.zeros_like(origin)
        for start in range(0, rows, _ROWS_AT_ONCE):
            block = values[..., start : start + _ROWS_AT_ONCE, :] - origin
            products = products + block.mT @ block / rows
            offset += block.sum(axis=-2, keepdims=True) / rows
        # The mean was rounded, which matters when it is large beside the spread.
        products -= self.center * offset.mT * offset
        return (products + products.mT) / 2
