"""The separator of a text file's cells."""

import re
from collections.abc import Iterable
from itertools import islice

_SEPARATORS = "\t;|, "
_QUOTED = re.compile(r'(?<![^\s;|,])"[^"]*"')
# In a shape, where every run of digits is 1: a number such as 2,5 between other separators.
_DECIMAL_COMMA = re.compile(r"(?:(?<=[\s;|])|^(?=\S+[\s;|]))-?1,1(?:[eE][-+]?1)?(?![^\s;|])")
_FIRST_LINES, _SAMPLED_LINES, _LONGEST_LINE = 200, 30, 1000


def find_separator(lines: Iterable[str]) -> str:
    """A tab, semicolon, bar, comma or space, whichever separates the cells of the first lines.

    >>> find_separator(["Trial 3, spring", "mass;age", "2,5;31", "3,25;40"])
    ';'
    >>> find_separator(["mass,age,ticked", "2.5,31,1;5", "3.25,40,2;3"])
    ','
    """
    first = list(islice(filter(str.strip, lines), _FIRST_LINES))
    shapes = [_shape(line[:_LONGEST_LINE]) for line in first[:: 1 + len(first) // _SAMPLED_LINES]]
    # A candidate is on at least half as many lines as the commonest mark.
    uses = {mark: sum(mark in shape for shape in shapes) for mark in _SEPARATORS}
    common = [mark for mark, count in uses.items() if 2 * count >= max(1, *uses.values())]
    if len(common) < 2:
        return common[0] if common else ","
    from clevercsv import Sniffer  # it takes 0.1 s to import, and most files leave no choice

    dialect = Sniffer().sniff("\n".join(shapes), common)
    return dialect.delimiter if dialect and dialect.delimiter else common[0]


def _shape(line: str) -> str:
    """The line without what cannot separate cells: quoted text, padding and decimal commas."""
    shape = re.sub(r"\d+", "1", _QUOTED.sub("a", line.strip("\r\n ")))
    return _DECIMAL_COMMA.sub("1", re.sub(r" *([\t;|]) *| +", lambda gap: gap[1] or " ", shape))
