"""How partial correlations and groups are drawn, and the lines of the key that says so."""

from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ggmcat.data.given.groups import GroupsLike, groups_on
from ggmcat.io.output import note
from ggmcat.report.plots.canvas import BLUE, GREY, RED, label
from ggmcat.report.plots.network.drawing import OUTLINE, PLAIN_FILL, Stroke

# Okabe and Ito's palette, which colour-blind readers can tell apart, and then five more.
_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00"]
_COLOURS += ["#332288", "#999933", "#882255", "#aaddcc", "#444444"]
_MANY_COLOURS = [to_hex(colormaps[name](k)) for name in ("tab20", "tab20b") for k in range(20)]
_LEAST_FULL_STRENGTH = 0.3  # the strongest edge gets the thickest line, unless it is weaker


class Pens:
    """How each of some partial correlations is drawn. An edge with no estimate counts as 0."""

    def __init__(self, values: Sequence[float], font: float) -> None:
        self._extremes, self._thickest = {min([0, *values]), max([0, *values])} - {0}, 0.65 * font
        self._strongest = max([_LEAST_FULL_STRENGTH, *map(abs, values)])
        self._crowding = min(len(values) / 2000, 1)  # the more edges, the more the weak ones fade

    def stroke(self, value: float, opacity: float | None = None) -> Stroke:
        """A stronger edge is thicker and, unless its opacity is given, darker."""
        share = abs(value) / self._strongest if value else 0.2
        width = 0.35 + self._thickest * share**1.3
        if opacity is None:
            opacity = 0.28 - 0.14 * self._crowding + (1.2 * share) ** (1 + 0.7 * self._crowding)
        # Dashes are in units of the width. These show on short thick lines and on thin ones.
        style = (0, (1 + 2.5 / width, 0.4 + 1.2 / width)) if value < 0 else "-"
        colour = (BLUE if value > 0 else RED, min(opacity, 1)) if value else GREY
        return Stroke(colour, width, style)

    def key(self, opacity: float | None = None) -> list[Line2D]:
        """Lines for the strongest edge of each sign, and for a weaker value."""
        shown = {float(text) for v in self._extremes for text in (f"{v:.2g}", f"{v / 3:.1g}")}
        styles = {f"{v:+g}": self.stroke(v, opacity)._asdict() for v in sorted(shown, reverse=True)}
        return [
            Line2D([], [], label=text.replace("-", "−"), solid_capstyle="butt", **style)
            for text, style in styles.items()
        ]


def colours_by_group(
    variables: Sequence[str], groups: GroupsLike | None, stored: dict[str, str]
) -> tuple[list[str], list[Line2D]]:
    """Each variable's colour, and the key. Without `groups`, those `stored` in the result serve."""
    notes: list[str] = []
    group_of = stored if groups is None else groups_on(variables, groups, notes)
    for remark in notes:
        note(remark)
    names = dict.fromkeys(group_of.values())
    palette = _COLOURS if len(names) <= len(_COLOURS) else _MANY_COLOURS
    colours = dict(zip(names, palette, strict=False))
    fills = [colours.get(group_of.get(name, ""), PLAIN_FILL) for name in variables]
    gap = [Line2D([], [], ls="", label=" ")] if colours else []
    return fills, gap + [dot(label(group, 32), colour) for group, colour in colours.items()]


def dot(text: str, fill: str = PLAIN_FILL, outline: str = OUTLINE, rim: float = 0.6) -> Line2D:
    """A vertex, for the key."""
    return Line2D([], [], ls="", marker="o", ms=8, mfc=fill, mec=outline, mew=rim, label=text)
