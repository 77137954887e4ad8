"""Reading a drawn network back from its matplotlib axes."""

from dataclasses import dataclass

from matplotlib.colors import to_hex


@dataclass
class DrawnEdge:
    colour: str
    opacity: float
    width: float
    is_dashed: bool


def drawn_edges(axes):
    """Each line, under the names of its two ends."""
    lines, discs = axes.collections
    name_at = {
        tuple(at): n.get_text() for at, n in zip(discs.get_offsets(), axes.texts, strict=True)
    }
    styles = zip(lines.get_colors(), lines.get_linewidths(), lines.get_linestyles(), strict=False)
    return {
        (name_at[*start], name_at[*end]): DrawnEdge(to_hex(colour), colour[3], width, bool(dashes))
        for (start, end), (colour, width, (_, dashes)) in zip(
            lines.get_segments(), styles, strict=False
        )
    }


def drawn_fills(axes):
    """The colour of each vertex, under its name."""
    colours = map(to_hex, axes.collections[1].get_facecolors())
    return {name.get_text(): colour for name, colour in zip(axes.texts, colours, strict=True)}


def drawn_key(figure):
    """The lines of the networks' key, under their texts."""
    (key,) = figure.subfigs[0].legends
    return {text.get_text(): line for text, line in zip(key.texts, key.get_lines(), strict=True)}
