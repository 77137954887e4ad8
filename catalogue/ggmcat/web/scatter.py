"""The chart of one column against another. Each dot links to the graphs behind it."""

from collections.abc import Iterator
from math import ceil, log, log2
from typing import Any
from urllib.parse import quote

from ggmcat.web.browsing import Listing
from ggmcat.web.filters import Field

# Where each axis starts and ends, in the units of the template's viewBox.
_X_SPAN = (62, 396)
_Y_SPAN = (266, 6)

_MOST_BINS = 48
_MOST_TICKS = 8


class Axis:
    """A column's values in numbered bins. Null has the bin None.

    Every boundary is a multiple of a power of 2, which a filter can give with no rounding.
    """

    def __init__(self, field: Field, low: float | None, high: float | None) -> None:
        self.name, self._is_truth = field.name, field.type == "BOOLEAN"
        low, high = low or 0, high or 0
        self.is_logarithmic = high > 1000 * max(low, 1)
        finest = 2**-10 if field.type == "DOUBLE" else 1
        self._width = 2 ** ceil(log2(max((high - low) / _MOST_BINS, finest)))
        self.is_binned = self.is_logarithmic or not self._width == finest == 1
        self.sql = f"{self.name}::INTEGER"
        """The number of a row's bin."""
        if self.is_logarithmic:
            self.sql = f"ceil(log2({self.name} + 1))::INTEGER"
        elif self.is_binned:
            self.sql = f"floor({self.name}::DOUBLE / {self._width})::INTEGER"

    def lay_out(self, used: set[int | None], start: int, end: int) -> None:
        """Spread the bins, from the first that is used to the last, between two places."""
        numbers = [bin for bin in used if bin is not None]
        bins: list[int | None] = [None] if None in used else []
        bins += range(min(numbers, default=1), max(numbers, default=0) + 1)
        self.gap = (end - start) / len(bins)
        self.places = {bin: round(start + (k + 0.5) * self.gap, 1) for k, bin in enumerate(bins)}

    def ticks(self) -> Iterator[tuple[float, str]]:
        every = next(k for k in (1, 2, 4, 8) if len(self.places) <= k * _MOST_TICKS)
        for position, (bin, place) in enumerate(self.places.items()):
            is_crowded = None in self.places and position < every
            if bin is None or not (bin % every or is_crowded):
                yield place, self._label(bin)

    def filters(self, bin: int | None) -> list[str]:
        if bin is None or not self.is_binned:
            return [f"{self.name}={self._label(bin)}"]
        return [f"{self.name}>={self._start(bin):.17g}", f"{self.name}<{self._start(bin + 1):.17g}"]

    def _start(self, bin: int) -> float:
        return 2**bin // 2 if self.is_logarithmic else bin * self._width

    def _label(self, bin: int | None) -> str:
        if bin is None:
            return "null"
        return ("no", "yes")[bin] if self._is_truth else f"{self._start(bin):.7g}"


def scatter(listing: Listing) -> dict[str, Any]:
    """The chart's two axes, and its dots."""
    view = listing.view
    (ends,) = listing.select(f"min({view.x}), max({view.x}), min({view.y}), max({view.y})")
    x, y = Axis(listing.fields[view.x], *ends[:2]), Axis(listing.fields[view.y], *ends[2:])
    cells = listing.select(f"{x.sql}, {y.sql}, count(*)", "GROUP BY ALL ORDER BY ALL")
    across, up, counts = zip(*cells, strict=True)
    x.lay_out(set(across), *_X_SPAN)
    y.lay_out(set(up), *_Y_SPAN)
    page = view.address() + ("&" if view.pairs() else "?")
    dots, widest, most = [], min(0.55 * x.gap, -0.55 * y.gap, 14), max(counts)
    for column, row, count in cells:
        filters = dict.fromkeys(x.filters(column) + y.filters(row))
        address = page + "&".join(f"where={quote(text, '=')}" for text in filters)
        # The counts span many powers of ten, so a radius grows with the logarithm.
        radius = round(widest * (0.4 + 0.6 * log(count) / log(most + 1)), 1)
        dots.append((x.places[column], y.places[row], radius, count, ", ".join(filters), address))
    return {"x": x, "y": y, "dots": dots}
