"""The answers of `lookup`, in words."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.io.output import Format, print_rows, say, shown, terminal_width
from ggmcat.io.rows import Rows
from ggmcat.runtime.wording import counted, shortened, span
from ggmcat.thresholds.bounds import Bounds, Reason

if TYPE_CHECKING:
    from ggmcat.store.entries import Entries, Entry

_MOST_IN_FULL = 3  # more graphs than this get a line each
_WIDTH = 100
_HEADING_WIDTH = 14
_LONGEST_TEXT = 48


def print_answers(
    readings: Sequence[Reading],
    entries: Entries,
    reasons: Sequence[Bounds],
    groups: dict[str, list[str]],
) -> None:
    """A few graphs in full, or many with a line each."""
    forms = [reading.form for reading in readings for _ in reading.codes]
    if len(forms) > _MOST_IN_FULL and not reasons:
        _print_summary(entries, forms)
        return
    for index, (entry, form) in enumerate(zip(entries, forms, strict=True)):
        if index:
            say()
        say(verdict(entry.input, entry.mlt_lower, entry.mlt_upper))
        say(f"Read as {form}: {graph_size(entry.vertices, entry.edges)}.")
        if text := weak_verdict(entry):
            say(fill(text, min(_WIDTH, terminal_width())))
        if reasons:
            say()
            found = reasons[index]
            _print_wrapped("Lower bound", _text(found.lower_reason).split(" "))
            _print_wrapped("Upper bound", _text(found.upper_reason).split(" "))
        if len(forms) <= _MOST_IN_FULL:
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
    """With how many samples the MLE never, sometimes and almost surely exists, if that is known."""
    weak, clique = (getattr(entry, name, None) for name in ("weak_mlt", "clique_number"))
    if weak == 1 or not (weak or clique):
        return None
    never = f"with a known mean, the MLE never exists with fewer than {weak or clique} samples"
    if weak is None:
        return f"Its weak MLT is not settled, but {never}."
    sometimes = "" if weak == entry.mlt_upper else f"sometimes exists from {weak}, "
    surely = f"almost surely exists from {entry.mlt_upper}"
    return f"Its weak MLT is {weak}: {never}, {sometimes}and {surely}."


def explained_rows(entries: Entries, reasons: Sequence[Bounds]) -> Rows:
    records = [
        (*record, _text(found.lower_reason), _text(found.upper_reason))
        for record, found in zip(entries.records, reasons, strict=True)
    ]
    return Rows([*entries.columns, "lower_reason", "upper_reason"], records)


def graph_size(vertices: int, edges: int) -> str:
    return f"{counted(vertices, 'vertex', 'vertices')}, {counted(edges, 'edge')}"


def _print_summary(entries: Entries, forms: list[str]) -> None:
    columns = ["name", "vertices", "edges", "weak_mlt", "gcr", "kcore_bound", "is_chordal"]
    records = []
    for record, form in zip(entries.records, forms, strict=True):
        row = dict(zip(entries.columns, record, strict=True))
        lower, upper = row["mlt_lower"], row["mlt_upper"]
        spans = [lower + k if lower == upper else span(lower + k, upper + k) for k in (0, 1)]
        records.append(
            (shortened(row["input"], _LONGEST_TEXT), *spans, form, *(row[name] for name in columns))
        )
    say("With an estimated mean, a graph needs one more row than its MLT.")
    say("--format csv or json gives every column.\n")
    print_rows(Rows(["input", "mlt", "rows_needed", "read_as", *columns], records), Format.table)


def _print_columns(entry: Entry, groups: dict[str, list[str]]) -> None:
    """Each group's values; what is undefined or too costly is left out."""
    for group, names in groups.items():
        values = {name: getattr(entry, name) for name in names}
        items = [
            f"{name} {shortened(shown(value), _LONGEST_TEXT)},"
            for name, value in values.items()
            if value is not None
        ]
        if items:
            _print_wrapped(group, [*items[:-1], items[-1][:-1]])


def _print_wrapped(heading: str, items: list[str]) -> None:
    line = heading.ljust(_HEADING_WIDTH)
    for item in items:
        has_an_item = len(line) > _HEADING_WIDTH
        if has_an_item and len(line) + len(item) >= min(_WIDTH, terminal_width()):
            say(line)
            line = " " * _HEADING_WIDTH
        line += " " + item
    say(line)


def _text(reason: Reason | None) -> str:
    return reason.text if reason else ""
