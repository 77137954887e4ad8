"""How partial correlations are drawn, and the key that says so."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ggmcat.data.given.groups import GroupsLike, groups_on
from ggmcat.io.output import note
from ggmcat.report.plots.canvas import BLUE, GREY, RED, label
from ggmcat.report.plots.network.drawing import OUTLINE, PLAIN_FILL, dashes

# Okabe and Ito's palette, which colour-blind readers can tell apart, and then five more.
_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00"]
_COLOURS += ["#332288", "#999933", "#882255", "#aaddcc", "#444444"]
_MANY_COLOURS = [to_hex(colormaps[name](k)) for name in ("tab20", "tab20b") for k in range(20)]
_LEAST_FULL_STRENGTH = 0.3
"""The strongest edge gets the thickest line, unless it is weaker than this."""


class Pens:
    """How each partial correlation is drawn. An edge with no estimate counts as 0, and is grey."""

    def __init__(self, values: list[float], thickest: float) -> None:
        self._values, self._thickest = values, thickest
        self._strongest = max([_LEAST_FULL_STRENGTH, *map(abs, values)])
        # The more edges there are, the more the weak ones must fade.
        crowding = min(len(values) / 2000, 1)
        self._faintest, self._fading = 0.28 - 0.14 * crowding, 1 + 0.7 * crowding

    def width(self, value: float) -> float:
        share = abs(value) / self._strongest if value else 0.2
        return 0.35 + self._thickest * share**1.3

    def colour(self, value: float) -> tuple[str, float]:
        opacity = min(self._faintest + (1.2 * abs(value) / self._strongest) ** self._fading, 1)
        return (BLUE if value > 0 else RED, opacity) if value else (GREY, 1)

    def styles(self, values: list[float]) -> dict[str, Any]:
        """The keywords with which `draw_network` draws edges of these strengths."""
        colours, widths = list(map(self.colour, values)), list(map(self.width, values))
        return {"colours": colours, "widths": widths, "dashed": np.less(values, 0)}

    def samples(self) -> list[Line2D]:
        """Lines for the key: the strongest edge of each sign, and a weaker value."""
        extremes = {max([0, *self._values]), min([0, *self._values])} - {0}
        shown = {float(text) for v in extremes for text in (f"{v:.2g}", f"{v / 3:.1g}")}
        lines = []
        for value in sorted(shown, reverse=True):
            width, text = self.width(value), f"{value:+g}".replace("-", "−")
            line = Line2D([], [], lw=width, ls=dashes(width) if value < 0 else "-", label=text)
            line.set(color=self.colour(value), solid_capstyle="butt")
            lines.append(line)
        return lines


def draw_key(axes: Axes, lines: list[Line2D], dots: list[Line2D]) -> tuple[float, float]:
    """Put the key in these axes, and return its width and height in inches."""
    axes.set_axis_off()
    handles = lines + [Line2D([], [], ls="", label=" ")] * bool(lines and dots) + dots
    if not handles:
        return 0, 0
    labels = [str(handle.get_label()) for handle in handles]
    style: Any = {"loc": "center", "alignment": "left", "handlelength": 2.8}
    key = axes.legend(handles, labels, title="Partial correlation" if lines else None, **style)
    key.set_in_layout(False)
    width, height = np.array(key.get_window_extent().size) / axes.figure.dpi
    return width, height


def colours_by_group(
    variables: Sequence[str], groups: GroupsLike | None, stored: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The colour of each variable, and that of each group. A variable in no group stays plain.

    Without `groups`, those that are `stored` in the result serve.
    """
    group_of, notes = stored, list[str]()
    if groups is not None:
        group_of = groups_on(variables, groups, notes)
    for remark in notes:
        note(remark)
    names = dict.fromkeys(group_of.values())
    palette = _COLOURS if len(names) <= len(_COLOURS) else _MANY_COLOURS
    colours = dict(zip(names, palette, strict=False))
    return [colours.get(group_of.get(name, ""), PLAIN_FILL) for name in variables], colours


def vertex_key(group_colours: dict[str, str], has_responsible: bool) -> list[Line2D]:
    """The key to the vertices."""
    entries = [(label(group, 32), colour, OUTLINE, 0.6) for group, colour in group_colours.items()]
    entries += [("prevents the MLE", PLAIN_FILL, RED, 2.0)] * has_responsible
    return [
        Line2D([], [], ls="", marker="o", ms=8, mfc=fill, mec=outline, mew=width, label=text)
        for text, fill, outline, width in entries
    ]
