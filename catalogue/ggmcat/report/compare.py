"""The result of `ggmcat compare`, in plain words."""

from ggmcat.analyses.compare.result import LEVEL, Comparison
from ggmcat.io.output import Format, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.first_line import first_line, print_answer
from ggmcat.report.fit import signed
from ggmcat.runtime.wording import counted, listed, quoted

_SHOWN_EDGES = 15


def print_comparison(result: Comparison, format: Format) -> None:
    print_answer(result, format, reading(result), _print_in_full, findings(result))


def _print_in_full(result: Comparison) -> None:
    say("\n".join([sizes(result), "", *findings(result), ""]))
    if rows := readable_edges(result):
        say("Each group's partial correlations on one common graph:\n")
        print_rows(rows, Format.table, _SHOWN_EDGES)
        say()
    say(f"Methods: {result.methods}")


def reading(result: Comparison) -> str:
    return first_line(result, result.missing_cells, result.settings["missing"])


def sizes(result: Comparison) -> str:
    groups = [f"{quoted(group.name)} ({counted(group.rows, 'row')})" for group in result.groups]
    return f"The groups by {quoted(result.by)} are {listed(groups, len(groups))}."


def findings(result: Comparison) -> list[str]:
    """Whether the networks differ, where, and what could have been missed."""
    p = _p(result.p_value, result)
    p = f"p {p}" if p.startswith("≤") else f"p = {p}"
    shown = [f"{each.a}–{each.b}" for each in result.differences if each.p_adjusted <= LEVEL]
    if result.p_value > LEVEL:
        lines = [f"There is no clear evidence that the networks differ ({p})."]
    elif shown:
        edges = f"{counted(len(shown), 'edge')}: {listed(shown)}"
        lines = [f"The networks differ ({p}), clearly so in {edges}."]
    else:
        lines = [f"The networks differ ({p}), but no single edge stands out."]
    missed = f"A difference of less than about {result.detectable:.2f} in one partial correlation"
    if result.detectable >= 1:
        missed = "With so few rows, even a very large difference"
    lines.append(f"{missed} could well have been missed.")
    unfitted = [quoted(g.name) for g in result.groups if any(e.refitted is None for e in g.edges)]
    if unfitted:
        lines.append(f"The common graph has no estimate in {listed(unfitted)}, for want of rows.")
    return lines


def readable_edges(result: Comparison) -> Rows:
    """The common graph's edges, with the strongest evidence of a difference first."""
    records = [
        (a, b, *map(signed, values), _p(p, result)) for a, b, *values, p in result.edge_rows()
    ]
    names = [f"{result.by} = {group.name}" for group in result.groups]
    return Rows(["a", "b", *names, "adjusted p"], records)


def _p(value: float, result: Comparison) -> str:
    """No p-value is smaller than the permutations allow."""
    is_least = value * (result.settings["permutations"] + 1) < 1.5
    return f"≤ {value:.1g}" if is_least else f"{value:.2g}"
