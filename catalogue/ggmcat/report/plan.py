"""The result of `ggmcat plan`, in plain words."""

from ggmcat.analyses.simulate.planning import Plan
from ggmcat.analyses.simulate.plausible_rows import COVERAGE, WEAKEST_EDGE
from ggmcat.io.output import Format, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.first_line import first_line, print_answer
from ggmcat.runtime.wording import counted


def print_plan(result: Plan, format: Format) -> None:
    pilot = result.pilot
    first = pilot and first_line(pilot, pilot.missing_cells, pilot.missing, matrix=pilot.is_matrix)
    print_answer(result, format, first or "", _print_in_full, [answer(result)])


def _print_in_full(result: Plan) -> None:
    say(f"{premise(result)}\n\n{answer(result)}\n{minimum(result)}\n")
    records = [(rows, f"{found:6.1%}", f"{false:6.1%}") for rows, found, false, _ in result.curve]
    columns = ["rows", "true edges found", "reported edges that are false"]
    print_rows(Rows(columns, records), Format.table)
    tables = counted(result.trials, "simulated table")
    say(f"\nEach line is the mean of {tables}. One with no edge reported has 0% false.")


def premise(result: Plan) -> str:
    sizes = " to ".join(dict.fromkeys(f"{size:.2g}" for size in (result.weakest, result.strongest)))
    graph = f"{counted(result.edges, 'edge')} among {result.variables} variables"
    truth = f"is the model that fits the pilot: {graph}" if result.pilot else f"has {graph}"
    return f"Suppose that the truth {truth}, with partial correlations of size {sizes}."


def answer(result: Plan) -> str:
    (point,) = (point for point in result.curve if point.rows == result.rows)
    goal = f"for the default fit to find {100 * result.recall:.4g}% of the true edges, on average"
    false = f"Of the edges that it then reports, {point.false_discovery_rate:.1%} are false."
    if not result.pilot:
        return f"You need about {result.rows:,} rows {goal}. {false}"
    return (
        f"That model needs about {result.rows:,} rows {goal}. {false}\n"
        "But a pilot overstates its edges, and misses the weak ones. For the true model, plan for "
        f"{result.rows_low:,} to {result.rows_high:,} rows. That range is right about "
        f"{COVERAGE:.0%} of the time, if no edge is weaker than {WEAKEST_EDGE}."
    )


def minimum(result: Plan) -> str:
    is_held = result.pilot and result.pilot.held_fixed
    threshold = "" if result.mlt is None else f" is {result.mlt}"
    return (
        f"The bare minimum, for the true graph's estimate to be sure to exist, is "
        f"{'at most ' * (result.mlt is None)}{result.minimum_rows} rows: its maximum likelihood "
        f"threshold (MLT){threshold}, and the mean "
        f"{'and what is held fixed take the rest' if is_held else 'takes one'}."
    )
