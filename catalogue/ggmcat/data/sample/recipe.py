"""How rows of data become the matrix that is analysed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ggmcat.data.correlations import ranks
from ggmcat.data.correlations.repair import Repair, repair
from ggmcat.data.correlations.result import Correlations
from ggmcat.data.sample.design import Design
from ggmcat.linalg.covariance import correlation, unit_products
from ggmcat.runtime.arguments import require_choice
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

CORRELATIONS = ("pearson", "spearman", "polychoric", "nonparanormal")
MISSING = ("auto", "error", "drop", "em", "pairwise")

_ROWS_AT_ONCE = 2048  # so that a long table is not copied whole


class Moments(NamedTuple):
    matrix: Floats
    """The covariance in the data's units, with the number of rows as its divisor."""
    estimate: Correlations | None = None
    """What stands behind correlations that are not simply those of complete rows or ranks."""
    repair: Repair | None = None


@dataclass(frozen=True)
class Recipe:
    center: bool = True
    standardize: bool = True
    correlation: str = "pearson"
    missing: str = "auto"

    def __post_init__(self) -> None:
        require_choice("correlation", self.correlation, CORRELATIONS)
        require_choice("missing", self.missing, MISSING)
        kind = option("correlation", self.correlation)
        if self.correlation != "pearson" and not (self.center and self.standardize):
            raise GgmcatError(
                f"{kind} is always centred and standardised; drop {option('center', False)} and "
                f"{option('standardize', False)}."
            )
        if self.missing == "em" and not self.allows_em:
            raise GgmcatError(
                f"{option('missing', 'em')} needs values that can be Gaussian, so it does not go "
                f"with {kind}. Use {option('missing', 'auto')}."
            )

    @property
    def allows_em(self) -> bool:
        return self.correlation in ("pearson", "nonparanormal")

    def estimate(
        self, values: Floats, ordinal: Bools | None = None, design: Design | None = None
    ) -> Moments:
        """The moments of a table with no constant column. NaN is a missing cell.

        `ordinal` says which columns have polychoric correlations; by default their values decide.
        """
        scores = values if self.correlation == "polychoric" else self.scores(values, design)
        # Residuals are counted as the rows of an ordinary sample that says as much.
        growth = len(values) / (len(values) - design.rank + 1) if design else 1
        is_complete = self.missing in ("error", "drop") or not np.isnan(values).any()
        if is_complete and self.correlation == "pearson":
            return Moments(self.products(scores) * growth)
        raw = design.residuals(values) if design else values
        variances = np.nanvar(raw, axis=0) if self.center else np.nanmean(raw**2, axis=0)
        units = unit_products(np.diag(variances)) * growth
        if is_complete and self.correlation != "polychoric":
            return Moments(correlation(self.products(scores)) * units)

        # These take time to import, and most tables need none of them.
        from ggmcat.data.correlations import em, pairwise, polychoric

        found: Correlations
        if self.correlation == "polychoric":
            found = polychoric.polychoric(values, ordinal)
            if design:
                latent = design.rescaled(ranks.normal_scores)
                found = polychoric.partialled(found, values, ordinal, latent.residuals, growth)
        elif self.missing == "em":
            basis = self._rescaled(design).basis if design else scores[:, :0]
            found = em.given_covariates(scores, basis, self.center)
            if self.correlation == "pearson":
                units = unit_products(found.covariance) * growth
        elif self.correlation == "spearman" and not design:
            found = pairwise.pairwise_spearman(values)
        else:
            found = pairwise.pairwise_pearson(scores, self.center)
        repaired = repair(np.nan_to_num(found.matrix))  # callers refuse `unknown_pairs`
        return Moments(repaired.matrix * units, found, repaired)

    def scores(self, values: Floats, design: Design | None = None, evenly: bool = False) -> Floats:
        """What is correlated: the values, their ranks or their normal scores, or the residuals."""
        if design:
            return self._rescaled(design).residuals(self.scores(values), evenly)
        if self.correlation == "pearson":
            return values
        if self.correlation == "spearman":
            return ranks.midranks(ranks.levels_of(values))
        return ranks.normal_scores(values)

    def _rescaled(self, design: Design) -> Design:
        return design if self.correlation == "pearson" else design.rescaled(self.scores)

    def ordinal(self, values: Floats) -> Bools | None:
        """Which columns are taken for ratings; None unless the correlations are polychoric."""
        if self.correlation != "polychoric":
            return None
        from ggmcat.data.correlations.polychoric import ordinal_columns

        return ordinal_columns(values)

    def constant(self, values: Floats) -> Bools:
        """Which columns of a table, or of each in a stack, have no variance beyond rounding."""
        low, high = np.fmin.reduce(values, axis=-2), np.fmax.reduce(values, axis=-2)
        if self.center:
            return ~(high - low > 1e-15 * np.abs(high))
        return ~(np.fmax(high, -low) > 0)

    def products(self, values: Floats) -> Floats:
        """XᵀX / rows for a complete table, or for each in a stack."""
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
