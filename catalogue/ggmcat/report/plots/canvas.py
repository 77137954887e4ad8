"""What all plots share. matplotlib is imported late, as it is slow to load."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from io import StringIO
from itertools import takewhile
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

from ggmcat.analyses.presentation import PLOT_SUFFIXES
from ggmcat.io.files import PathLike, atomic, check_output
from ggmcat.io.output import note
from ggmcat.runtime.wording import shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    "pdf.fonttype": 42,  # many journals refuse the default, Type 3
    "svg.hashsalt": "ggmcat",
}
# With no date in the file, and with the fixed salt, the same plot is always the same bytes.
_SAVING: Any = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": dict.fromkeys(["Creator", "Date", "Format", "Type"])},
}
_MOST_PIXELS = 4500  # along a side
_ONE_AT_A_TIME = RLock()  # matplotlib's settings are shared between threads
_NOT_TEXT = ("Cc", "Cs", "Cn")  # control characters, lone surrogates and unassigned codes


@contextmanager
def figure(target: PlotTarget, width: float, height: float, dpi: float = 130) -> Iterator[Figure]:
    """A figure of this size in inches, saved to `target` if the block succeeds."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if isinstance(target, StringIO):
        kind, destination = "svg", cast(Any, nullcontext(target))
    else:
        check_output(target, suffixes=PLOT_SUFFIXES)
        kind, destination = Path(target).suffix.lower()[1:], atomic(target)
    # In a page the names stay text, so the browser finds a font for any script.
    is_in_page = isinstance(target, StringIO)
    style = _STYLE | {"svg.fonttype": "none"} if is_in_page else _STYLE
    with _ONE_AT_A_TIME, rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        drawing.set_dpi(min(dpi, _MOST_PIXELS // max(drawing.get_size_inches())))
        # Left to itself, savefig would draw everything twice, the first time only to lay it out.
        cast(Any, drawing.get_layout_engine()).execute(drawing)
        drawing.set_layout_engine(None)
        with destination as file:
            drawing.savefig(file, format=kind, dpi=drawing.dpi, **_SAVING[kind])
    if not is_in_page and any("Glyph" in str(warning.message) for warning in caught):
        note("Some letters are not in matplotlib's font; set font.family in your matplotlibrc.")


def label(name: object, longest: int = 24) -> str:
    """A user's text, shortened, with escapes for the characters that an SVG file cannot hold."""
    letters = (repr(c)[1:-1] if unicodedata.category(c) in _NOT_TEXT else c for c in str(name))
    return shortened("".join(letters), longest)


def labels(names: Sequence[str], longest: int = 24) -> list[str]:
    """Names as labels that can be told apart. Long ones lose the words that they all begin with.

    >>> labels(["In the last week, how was your sleep", "In the last week, how was your mood"])
    ['…sleep', '…mood']
    """
    alike: dict[str, list[list[str]]] = {}
    for name in names:
        alike.setdefault(label(name, longest), []).append(re.findall(r"\w+|\W", name))
    if len(alike) == len(set(names)):
        return [label(name, longest) for name in names]
    starts = [_shared_start(alike[label(name, longest)]) for name in names]
    rests = ["…" * bool(k) + name[k:] for name, k in zip(names, starts, strict=True)]
    cut = [label(rest, longest) for rest in rests]
    return cut if len(set(cut)) == len(set(names)) else labels(names, 2 * longest)


def _shared_start(names: list[list[str]]) -> int:
    """The length of the words that several names all begin with."""
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return sum(len(words[0]) for words in shared) if names[1:] else 0


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers. Every such axis needs it: mathtext is off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
