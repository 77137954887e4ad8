"""A posterior in words: sentences and tables for any medium, and their printing."""

import math

import numpy as np

from ggmcat.analyses.posterior.result import Posterior, ProbableEdge, ProbableGraph
from ggmcat.io.output import TABLE_ROWS, Format, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.first_line import first_line, print_answer
from ggmcat.runtime.wording import advised, counted, listed, span

LEAST_LISTED = 0.25
"""Past `_MOST_PAIRS_IN_FULL` pairs, the table of edges leaves out those that are less probable."""

_MOST_PAIRS_IN_FULL = 28
_LEAST_MLT_SHARE = 0.005  # a less probable MLT would be printed with probability 0.00
_CLEAR_FACTOR = 1000  # a larger Bayes factor is shown only as being larger
_ROUGH_ERROR = 0.05  # past it, a Bayes factor is shown as the range that the error allows


def print_posterior(result: Posterior, format: Format) -> None:
    print_answer(result, format, reading(result), _print_in_full, [])


def _print_in_full(result: Posterior) -> None:
    say(f"{prior(result)}\n{accuracy(result)}\n")
    if edges := readable_edges(result):
        print_rows(Rows(edges.columns, edges.head(TABLE_ROWS)), Format.table)
        say()
    say("\n".join([*unlisted(result, min(len(edges), TABLE_ROWS)), *summary(result)]))
    if result.graphs:
        say(f"\n{best_graph(result)}\n")
        print_rows(readable_graphs(result), Format.table, limit=None)
    say(f"\nMethods: {result.methods}")


def reading(result: Posterior) -> str:
    return first_line(result, result.imputed_cells, "imputed", matrix=result.from_matrix)


def prior(result: Posterior) -> str:
    beta, delta = result.beta_binomial, result.delta
    drawn = f", the mean of a Beta({beta[0]:g}, {beta[1]:g})" if beta else ""
    edges = f"has prior probability {result.edge_prior:.3g}{drawn}"
    data = f"the data add N = {round(result.degrees, 1) or result.degrees:,.10g}"
    if result.prior == "standard":
        return f"Each edge {edges}; the G-Wishart prior has shape δ = {delta:g}, and {data}."
    least, most = (f"{100 * pick(result.prior_scale) / delta:.3g}%" for pick in (min, max))
    return (
        f"The prior is fitted to the table: each edge {edges}; edges are of size about "
        f"{(delta + 1) ** -0.5:.2f} (δ = {delta:g}); residual variances are {least} to {most}; "
        f"{data}."
    )


def accuracy(result: Posterior) -> str:
    """How the probabilities were found, and how far they can be trusted."""
    if not (chains := result.chains):
        count = 2 ** math.comb(len(result.variables), 2)
        return f"Summed over all {count:,} graphs; each probability is within {result.error:.1e}."
    ran, error = f"{chains.count} chains of {chains.sweeps:,} sweeps", _rounded_up(result.error)
    if chains.disputed:
        edges = counted(len(chains.disputed), "edge")
        return f"NOT CONVERGED: {ran} disagree on {edges}, and the others have wide errors."
    if not result.converged:
        return f"Not converged: {ran} reached the work limit with errors of up to {error}."
    return f"{ran} agree; every edge's probability is within {error}."


def readable_edges(result: Posterior) -> Rows:
    """The edges worth reading, rounded. The most probable come first, and then the strongest."""
    digits = _digits(result)
    least = LEAST_LISTED if len(result.edges) > _MOST_PAIRS_IN_FULL else 0
    edges = [edge for edge in result.edges if edge.probability >= least]
    edges.sort(key=lambda e: (-round(e.probability, digits), -abs(e.partial_correlation or 0)))

    def numbers(edge: ProbableEdge) -> tuple[str, ...]:
        if edge.partial_correlation is None:
            return "disputed", "", "", ""
        factor = _bayes_factor(edge, result.edge_prior)
        mean, low, high = map(_signed, (edge.partial_correlation, edge.ci_low, edge.ci_high))
        return _probability(edge, result), factor, mean, f"{low} to {high}"

    records = [(edge.a, edge.b, *numbers(edge)) for edge in edges]
    return Rows(("a", "b", "probability", "Bayes factor", "partial r", "95% interval"), records)


def unlisted(result: Posterior, shown: int) -> list[str]:
    """A sentence on the pairs that a table of the `shown` most probable leaves out, if any."""
    rest = np.argsort(-result.columns.probability)[shown:]
    if not len(rest):
        return []
    pairs = f"The other {counted(len(rest), 'pair')}" if shown else f"All {len(rest):,} pairs"
    verb = "has" if len(rest) == 1 else "have"
    most = _rounded_up(result.columns.probability[rest[0]], 2)
    worst = _rounded_up(result.columns.error[rest].max(), 2)
    error = "" if result.converged else f" (± up to {worst})"
    finding = f"{pairs} {verb} a probability of {most} or less{error}"
    return [advised(finding, "; CSV and JSON list them.")]


def summary(result: Posterior) -> list[str]:
    """The median graph, and the distribution of the maximum likelihood threshold."""
    shares = [
        f"{mlt}{' (undecided)' * isinstance(mlt, str)} with probability {share:.2f}"
        for mlt, share in result.mlt_distribution.items()
        if share >= _LEAST_MLT_SHARE
    ]
    error = f" (± {_rounded_up(result.mlt_error, 2)})" if result.chains else ""
    return [
        f"The MLT (maximum likelihood threshold) of the true graph is {', '.join(shares)}{error}.",
        _median_graph(result),
        *given_graph(result),
    ]


def _median_graph(result: Posterior) -> str:
    median, probabilities = result.median_graph, result.columns.probability
    is_kept, is_open = probabilities > 0.5, abs(probabilities - 0.5) < result.columns.error
    pairs = counted(int(is_open.sum()), "pair")
    if median is None:
        sure = counted(int((is_kept & ~is_open).sum()), "edge is", "edges are")
        return (
            f"There is no median graph, since the errors leave {pairs} undecided. Whatever the "
            f"errors, {sure} more likely than not."
        )
    edges, mlt = counted(median.graph.size, "edge"), span(median.mlt_lower, median.mlt_upper)
    return (
        f"The median graph, of the edges that are more likely than not, has {edges} and MLT {mlt}. "
        f"Expect {result.expected_false:.1f} of them to be false, and "
        f"{result.expected_missing:.1f} true edges to be missing."
    ) + f" The errors leave {pairs} undecided." * bool(is_open.any())


def best_graph(result: Posterior) -> str:
    edges = ["-".join(edge) for edge in result.graphs[0].edges]
    which = "The graph that the chains saw most" if result.chains else "The most probable graph"
    return f"{which}: {listed(edges, 30) or 'no edges'}"


def readable_graphs(result: Posterior) -> Rows:
    """The most probable graphs, each by how it differs from the first."""
    best, records = result.graphs[0].edges, []
    visible = sum(bool(round(graph.probability, _digits(result))) for graph in result.graphs)
    for graph in result.graphs[: max(visible, 1)]:
        edges = graph.edges
        changes = [f"add {a}-{b}" for a, b in edges if (a, b) not in best]
        changes += [f"drop {a}-{b}" for a, b in best if (a, b) not in edges]
        difference = ", ".join(changes) or "the most probable"
        mlt = span(graph.mlt_lower, graph.mlt_upper)
        records.append((_probability(graph, result), mlt, difference))
    return Rows(("probability", "mlt", "graph"), records)


def given_graph(result: Posterior) -> list[str]:
    """The probability of the user's graph, and what speaks against it."""
    if not (given := result.given_graph):
        return []
    chance = f"probability {given.probability:.3g}"
    if result.chains:
        chance = f"probability {_probability(given, result)}"
        chance = chance if given.probability else f"a probability below {given.error:.1g}"
    text = f"The given graph, with {counted(given.graph.size, 'edge')}, has {chance}"
    if result.graphs:
        text += f"; the most probable has {result.graphs[0].probability:.3g}"
    pairs = [
        f"it {'has' if in_graph else 'lacks'} {a}-{b} (probability {probability:.3f})"
        for a, b, in_graph, probability in given.against
    ]
    against = f"Against it: {listed(pairs, 5)}." if pairs else "No single pair speaks against it."
    return [f"{text}.", against]


def _digits(result: Posterior) -> int:
    return 3 if result.chains else 6


def _probability(item: ProbableEdge | ProbableGraph, result: Posterior) -> str:
    error = f" ± {_rounded_up(item.error)}" if result.chains else ""
    return f"{item.probability:.{_digits(result)}f}{error}"


def _rounded_up(value: float, digits: int = 3) -> str:
    """Rounded upwards, so that a bound stays one."""
    return f"{min(1, math.ceil(value * 10**digits) / 10**digits):.{digits}f}"


def _bayes_factor(edge: ProbableEdge, edge_prior: float) -> str:
    if edge.bayes_factor is not None and edge.error <= _ROUGH_ERROR:
        if edge.bayes_factor > _CLEAR_FACTOR:
            return f"> {_CLEAR_FACTOR:,}"
        if edge.bayes_factor < 1 / _CLEAR_FACTOR:
            return f"< {1 / _CLEAR_FACTOR:g}"
        return _rounded(edge.bayes_factor)
    low, high = (
        _rounded(end / (1 - end) * (1 - edge_prior) / edge_prior) if 0 < end < 1 else ""
        for end in (edge.probability - edge.error, edge.probability + edge.error)
    )
    if low and high:
        return f"{low} to {high}"
    return f"> {low}" if low else f"< {high}" if high else "not known"


def _rounded(factor: float) -> str:
    return f"{factor:,.0f}" if factor >= 10 else f"{factor:.2g}"


def _signed(value: float | None) -> str:
    return f"{value:+.3f}" if round(value or 0, 3) else " 0.000"
