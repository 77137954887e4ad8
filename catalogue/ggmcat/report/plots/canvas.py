"""What all plots share."""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from io import StringIO
from itertools import takewhile
from pathlib import Path
from threading import RLock
from typing import Any, cast

from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from ggmcat.analyses.presentation import PLOT_SUFFIXES
from ggmcat.io.files import PathLike, atomic, check_output
from ggmcat.io.output import note
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import shortened

PlotTarget = PathLike | StringIO
"""A file whose name ends in one of `PLOT_SUFFIXES`, or a buffer for SVG text."""

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
GREY = "#8a8a8a"

_STYLE: Any = {
    "text.parse_math": False,  # a name such as $x_1$ stays text
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,  # ticks would show their markup, as nothing parses it
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 2.8,  # long enough to show a thick line's dashes
    "pdf.fonttype": 42,  # many journals refuse the default, Type 3
    "svg.hashsalt": "ggmcat",
}
# With no date in the file, and with the fixed salt, the same plot is always the same bytes.
_SAVING: Any = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": dict.fromkeys(["Creator", "Date", "Format", "Type"])},
}
# Those that are installed supply the East Asian letters, which matplotlib's own font lacks.
_FALLBACKS = {"Arial Unicode MS", "Droid Sans Fallback", "IPAexGothic", "Noto Sans CJK JP"}
_MOST_PIXELS = 4500  # along a side
_ONE_AT_A_TIME = RLock()  # matplotlib's settings are shared between threads
_NOT_TEXT = ("Cc", "Cs", "Cn")  # control characters, lone surrogates and unassigned codes


@contextmanager
def figure(target: PlotTarget, *inches: float, dpi: float = 130) -> Iterator[Figure]:
    """A figure, saved to `target` if the block succeeds. The block may set its width and height."""
    if isinstance(target, StringIO):
        # In a page the names stay text, so the browser finds a font for any script.
        kind, destination, style = "svg", cast(Any, nullcontext(target)), {"svg.fonttype": "none"}
    else:
        check_output(target, suffixes=PLOT_SUFFIXES)
        kind, destination = Path(target).suffix.lower()[1:], atomic(target)
        style = {"font.family": rcParams["font.family"] + sorted(_FALLBACKS & {*get_font_names()})}
    with _ONE_AT_A_TIME, rc_context(_STYLE | style), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        drawing = Figure(figsize=cast(Any, inches or None), layout="constrained")
        yield drawing
        progress("Drawing the figure")
        for axis in (axis for axes in drawing.axes for axis in (axes.xaxis, axes.yaxis)):
            if axis.get_scale() == "log":  # its own labels would be markup
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
        drawing.set_dpi(min(dpi, _MOST_PIXELS // max(drawing.get_size_inches())))
        # Left to itself, savefig would draw everything twice, the first time only to lay it out.
        cast(Any, drawing.get_layout_engine()).execute(drawing)
        drawing.set_layout_engine(None)
        with destination as file:
            drawing.savefig(file, format=kind, dpi=drawing.dpi, **_SAVING[kind])
    if not isinstance(target, StringIO) and any("Glyph" in str(each.message) for each in caught):
        note("Some letters are not in matplotlib's font; set font.family in your matplotlibrc.")


def label(name: object, longest: int = 24) -> str:
    """A user's text, shortened, with escapes for the characters that an SVG file cannot hold."""
    letters = (repr(c)[1:-1] if unicodedata.category(c) in _NOT_TEXT else c for c in str(name))
    return shortened("".join(letters), longest)


def labels(names: Sequence[object], longest: int = 24) -> list[str]:
    """Names as labels that can be told apart. Those that would read alike lose their first words.

    >>> labels(["In the last week, how was your sleep", "In the last week, how was your mood"])
    ['…sleep', '…mood']
    """
    alike: dict[str, list[str]] = {}
    for name in map(str, names):
        alike.setdefault(label(name, longest), []).append(name)
    cut: dict[str, str] = {}
    for group in alike.values():
        words = zip(*(re.findall(r"\w+|\W", name) for name in group), strict=False)
        first_words = takewhile(lambda at: len(at) > len(set(at)) == 1, words)
        shared = sum(len(at[0]) for at in first_words)
        cut |= {name: label("…" * bool(shared) + name[shared:], longest) for name in group}
    if len(set(cut.values())) < len(cut) and longest < max(map(len, cut)):
        return labels(names, 2 * longest)
    return [cut[str(name)] for name in names]
