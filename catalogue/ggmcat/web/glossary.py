"""The explorer's glossary, which glossary.toml holds, and the links to it."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from markupsafe import Markup, escape

SECTIONS = tomllib.loads(files(__package__).joinpath("glossary.toml").read_text("utf-8"))
"""Under each heading, the entries by their anchors."""

_ANCHORS = {
    word: anchor
    for entries in SECTIONS.values()
    for anchor, entry in entries.items()
    for word in entry.get("words", ())
}
_WORD = re.compile(rf"\b({'|'.join(sorted(_ANCHORS, key=len, reverse=True))})\b")


@lru_cache(512)
def linked(text: str, here: str = "") -> Markup:
    """The text with a link on each term's first use, but for the term whose anchor is `here`."""
    pieces, seen = _WORD.split(text), {here}
    for place in range(1, len(pieces), 2):
        if (anchor := _ANCHORS[pieces[place]]) not in seen:
            seen.add(anchor)
            link = Markup('<a class="term" href="/glossary#{}">{}</a>')
            pieces[place] = link.format(anchor, pieces[place])
    return Markup().join(map(escape, pieces))
