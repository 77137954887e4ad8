"""The answers of `lookup`, in words."""

from __future__ import annotations

import json
from collections.abc import Sequence
from textwrap import TextWrapper
from typing import TYPE_CHECKING, NamedTuple

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.io.output import Format, print_rows, say, shown, terminal_width
from ggmcat.io.rows import Rows, SqlRows
from ggmcat.report.reasons import in_words
from ggmcat.runtime.wording import counted, shortened, span
from ggmcat.thresholds.bounds import Bounds, Reason

if TYPE_CHECKING:
    from ggmcat.store.entries import Entries, Entry

MOST_IN_FULL = 3  # more graphs than this get a line each
_WIDTH = 100
_UNBROKEN_SPACE = "\xa0"
_LONGEST_TEXT = 48
_REASON_COLUMNS = ["lower_reason", "upper_reason", "weak_lower_reason", "weak_upper_reason"]
_REASON_HEADINGS = ["Lower bound", "Upper bound", "Weak, lower", "Weak, upper"]
_WITNESS_KEYS = ["mlt_lower", "mlt_upper", "weak_mlt_lower", "weak_mlt_upper"]


class Explanation(NamedTuple):
    """The bounds on a graph's two thresholds, with their reasons."""

    mlt: Bounds
    weak_mlt: Bounds

    @property
    def reasons(self) -> list[Reason]:
        pairs = ((bounds.lower_reason, bounds.upper_reason) for bounds in self)
        return [reason or Reason("") for pair in pairs for reason in pair]


def print_answers(
    readings: Sequence[Reading],
    entries: Entries,
    reasons: Sequence[Explanation],
    groups: dict[str, list[str]],
) -> None:
    """A few graphs in full, or many with a line each."""
    forms = [reading.form for reading in readings for _ in reading.codes]
    if len(forms) > MOST_IN_FULL and not reasons:
        _print_summary(entries, forms)
        return
    for index, (entry, form) in enumerate(zip(entries, forms, strict=True)):
        if index:
            say()
        say(verdict(entry.input, entry.mlt_lower, entry.mlt_upper))
        say(f"Read as {form}: {graph_size(entry.vertices, entry.edges)}.")
        if text := weak_verdict(entry):
            _print_wrapped(text)
        if reasons:
            say()
            for place, reason in enumerate(reasons[index].reasons):
                _print_wrapped(in_words(reason, place % 2 == 0), f"{_REASON_HEADINGS[place]:15}")
        if len(forms) <= MOST_IN_FULL:
            say()
            _print_columns(entry, groups)


def verdict(name: str, lower: int, upper: int) -> str:
    name = shortened(name, _LONGEST_TEXT)
    if lower < upper:
        return (
            f"{name} has an MLT from {lower:,} to {upper:,}, which the bounds do not settle: "
            f"{upper + 1:,} rows of data are enough with an estimated mean."
        )
    return (
        f"{name} has MLT {lower:,}: it needs {counted(lower, 'sample')} with a known mean, "
        f"or {lower + 1:,} rows of data with an estimated mean."
    )


def weak_verdict(entry: Entry) -> str | None:
    """With how many samples the MLE never, sometimes and almost surely exists."""
    lower, upper = entry.weak_mlt_lower, entry.weak_mlt_upper
    if upper == 1:
        return None
    value = f"from {lower} to {upper}" if lower < upper else lower
    sometimes = "" if upper == entry.mlt_upper else f"sometimes exists from {upper}, "
    return (
        f"Its weak MLT is {value}: with a known mean, the MLE never exists with fewer than {lower} "
        f"samples, {sometimes}and almost surely exists from {entry.mlt_upper}."
    )


def explained_rows(entries: Entries, found: Sequence[Explanation], with_witness: bool) -> Rows:
    """The entries with their reasons in words, and perhaps their witnesses as one JSON column."""
    records = []
    for record, explanation in zip(entries.records, found, strict=True):
        texts, _, _, witnesses = zip(*explanation.reasons, strict=True)
        witness = json.dumps(dict(zip(_WITNESS_KEYS, witnesses, strict=True)), default=str)
        records.append((*record, *texts, witness))
    rows = Rows([*entries.columns, *_REASON_COLUMNS, "witness"], records)
    kept = "* REPLACE (witness::JSON AS witness)" if with_witness else "* EXCLUDE (witness)"
    return SqlRows(rows.connection, rows.relation.project(kept))


def graph_size(vertices: int, edges: int) -> str:
    return f"{counted(vertices, 'vertex', 'vertices')}, {counted(edges, 'edge')}"


def _print_summary(entries: Entries, forms: list[str]) -> None:
    columns = ["name", "vertices", "edges", "weak_mlt", "gcr", "kcore_bound", "is_chordal"]
    records = []
    for entry, form in zip(entries, forms, strict=True):
        lower, upper = entry.mlt_lower, entry.mlt_upper
        spans = [lower + k if lower == upper else span(lower + k, upper + k) for k in (0, 1)]
        others = (getattr(entry, name) for name in columns)
        records.append((shortened(entry.input, _LONGEST_TEXT), *spans, form, *others))
    say("With an estimated mean, a graph needs one more row than its MLT.")
    say("--format csv or json gives every column.\n")
    print_rows(Rows(["input", "mlt", "rows_needed", "read_as", *columns], records), Format.table)


def _print_columns(entry: Entry, groups: dict[str, list[str]]) -> None:
    """Each group's values; what is undefined or too costly is left out."""
    for group, names in groups.items():
        known = ((name, value) for name in names if (value := getattr(entry, name)) is not None)
        items = (f"{name} {shortened(shown(value), _LONGEST_TEXT)}" for name, value in known)
        if text := ", ".join(item.replace(" ", _UNBROKEN_SPACE) for item in items):
            _print_wrapped(text, f"{group:15}")


def _print_wrapped(text: str, heading: str = "") -> None:
    width = min(_WIDTH, terminal_width())
    lines = TextWrapper(width, heading, " " * len(heading), break_long_words=False)
    lines.break_on_hyphens = False
    say(lines.fill(text).replace(_UNBROKEN_SPACE, " "))
