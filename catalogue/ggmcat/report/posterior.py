"""A posterior in words: sentences and tables for any medium, and their printing."""

import math

import numpy as np

from ggmcat.analyses.posterior.result import EDGE_KEYS, Edge, Posterior, ProbableGraph
from ggmcat.io.output import TABLE_ROWS, Format, print_json, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.first_line import what_was_read
from ggmcat.runtime.wording import counted, listed, span

LEAST_LISTED = 0.25
"""Past `_MOST_PAIRS_IN_FULL` pairs, the table of edges leaves out those that are less probable."""

_MOST_PAIRS_IN_FULL = 28
_LEAST_MLT_SHARE = 0.005
_CLEAR_FACTOR = 1000
_CORRELATIONS = {"nonparanormal": "normal scores", "polychoric": "polychoric correlations"}


def print_posterior(result: Posterior, format: Format) -> None:
    if format == Format.json:
        print_json(result.to_dict())
        return
    if format == Format.csv:
        print_rows(edge_rows(result), format)
        return
    say("\n".join([reading(result), prior(result), accuracy(result), ""]))
    if edges := readable_edges(result):
        print_rows(Rows(edges.columns, edges.head(TABLE_ROWS)), format)
        say()
    say("\n".join([*unlisted(result, min(len(edges), TABLE_ROWS)), *summary(result)]))
    if result.graphs:
        say(f"\n{best_graph(result)}\n")
        print_rows(readable_graphs(result), format, limit=None)


def reading(result: Posterior) -> str:
    return what_was_read(
        result.rows, len(result.variables), result.left_out, matrix=result.from_matrix
    )


def prior(result: Posterior) -> str:
    beta = result.beta_binomial
    drawn = f", the mean of a Beta({beta[0]:g}, {beta[1]:g})" if beta else ""
    return (
        f"Each edge has prior probability {result.edge_prior:.3g}{drawn}; δ = {result.delta:g} "
        f"and N = {result.degrees:,.10g}."
    )


def accuracy(result: Posterior) -> str:
    """How the probabilities were found, and how far they can be trusted."""
    if not (chains := result.chains):
        count = 2 ** math.comb(len(result.variables), 2)
        return f"Summed over all {count:,} graphs; each probability is within {result.error:.1e}."
    ran = f"{chains.count} chains of {chains.sweeps:,} sweeps"
    if chains.disputed:
        edges = counted(len(chains.disputed), "edge")
        return f"NOT CONVERGED: {ran} disagree on {edges}, so these numbers are not reliable."
    if not result.converged:
        return (
            f"Not converged: {ran} reached the work limit with errors of up to {_up(result.error)}."
        )
    return f"{ran} agree; every edge's probability is within {_up(result.error)}."


def edge_rows(result: Posterior) -> Rows:
    """Every pair with all its digits, as in the CSV."""
    return Rows(EDGE_KEYS, [tuple(edge.to_dict().values()) for edge in result.edges])


def readable_edges(result: Posterior) -> Rows:
    """The edges worth reading, rounded. The most probable come first, and then the strongest."""
    digits = _digits(result)
    least = LEAST_LISTED if len(result.edges) > _MOST_PAIRS_IN_FULL else 0
    edges = [edge for edge in result.edges if edge.probability >= least]
    edges.sort(key=lambda edge: (-round(edge.probability, digits), -abs(edge.partial_correlation)))

    def probability(edge: Edge) -> str:
        return f"{edge.probability:.{digits}f}" + f" ± {_up(edge.error)}" * bool(result.chains)

    records = [
        (
            *(edge.a, edge.b, probability(edge), _factor(edge.bayes_factor)),
            _signed(edge.partial_correlation),
            f"{_signed(edge.ci_low)} to {_signed(edge.ci_high)}",
        )
        for edge in edges
    ]
    return Rows(("a", "b", "probability", "Bayes factor", "partial r", "95% interval"), records)


def unlisted(result: Posterior, shown: int) -> list[str]:
    """A sentence on the pairs that a table of the `shown` most probable leaves out, if any."""
    rest = np.sort(result.columns.probability)[::-1][shown:]
    if not len(rest):
        return []
    pairs = f"The other {counted(len(rest), 'pair')}" if shown else f"All {len(rest):,} pairs"
    verb = "has" if len(rest) == 1 else "have"
    return [f"{pairs} {verb} a probability of {_up(rest[0], 2)} or less; CSV and JSON list them."]


def summary(result: Posterior) -> list[str]:
    """The median graph, and the distribution of the maximum likelihood threshold."""
    median, probabilities = result.median_graph, result.columns.probability
    is_kept = probabilities > 0.5
    false, missed = (1 - probabilities[is_kept]).sum(), probabilities[~is_kept].sum()
    shares = [
        f"{mlt}{' (undecided)' * isinstance(mlt, str)} with probability {share:.2f}"
        for mlt, share in result.mlt_distribution.items()
        if share >= _LEAST_MLT_SHARE
    ]
    error = f" (± {_up(result.mlt_error, 2)})" if result.chains else ""
    return [
        f"The median graph, of the edges that are more likely than not, has "
        f"{counted(median.graph.size, 'edge')} and MLT {_mlt(median)}. Expect {false:.1f} of them "
        f"to be false, and {missed:.1f} true edges to be missing.",
        f"The MLT (maximum likelihood threshold) of the true graph is {', '.join(shares)}{error}.",
    ]


def best_graph(result: Posterior) -> str:
    edges = ["-".join(edge) for edge in result.graphs[0].edges]
    which = "The graph that the chains saw most" if result.chains else "The most probable graph"
    return f"{which}: {listed(edges, 30) or 'no edges'}"


def readable_graphs(result: Posterior) -> Rows:
    """The most probable graphs, each by how it differs from the first."""
    best, records = result.graphs[0].edges, []
    for graph in result.graphs:
        edges = graph.edges
        changes = [f"+ {a}-{b}" for a, b in edges if (a, b) not in best]
        changes += [f"− {a}-{b}" for a, b in best if (a, b) not in edges]
        probability = f"{graph.probability:.{_digits(result)}f}"
        probability += f" ± {_up(graph.error)}" * bool(result.chains)
        records.append((probability, _mlt(graph), "  ".join(changes) or "the most probable"))
    return Rows(("probability", "mlt", "graph"), records)


def methods(result: Posterior) -> str:
    """One sentence for the methods section of a paper."""
    beta, chains = result.beta_binomial, result.chains
    on_graphs = (
        f"a beta-binomial({beta[0]:g}, {beta[1]:g}) prior on graphs"
        if beta
        else f"a prior probability of {result.edge_prior:.3g} for each edge"
    )
    basis = f" of the {kind}" if (kind := _CORRELATIONS.get(result.correlation)) else ""
    how = "by summing over every graph"
    if chains:
        cells = counted(result.imputed_cells, "missing cell")
        how = (
            f"from {chains.count} independent Markov chains of {chains.sweeps:,} sweeps (the first "
            f"{chains.burn_in:,} discarded){f' that imputed {cells}' * bool(result.imputed_cells)}"
            f", which {'converged' if result.converged else 'did not converge'}, with a Monte "
            f"Carlo error of up to {_up(result.error)} in an edge's probability"
        )
    return (
        f"We computed the posterior over Gaussian graphical models{basis} (N = "
        f"{result.degrees:,.10g}), with a G-Wishart({result.delta:g}, I) prior on the precision "
        f"matrix and {on_graphs}, {how}."
    )


def _digits(result: Posterior) -> int:
    return 3 if result.chains else 6


def _up(value: float, digits: int = 3) -> str:
    """Rounded upwards, so that a bound stays one."""
    return f"{min(1, math.ceil(value * 10**digits) / 10**digits):.{digits}f}"


def _factor(factor: float) -> str:
    if not 1 / _CLEAR_FACTOR <= factor <= _CLEAR_FACTOR:
        return f"> {_CLEAR_FACTOR:,}" if factor > 1 else f"< {1 / _CLEAR_FACTOR:g}"
    return f"{factor:,.0f}" if factor >= 10 else f"{factor:.2g}"


def _signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−") if round(value, 3) else " 0.000"


def _mlt(graph: ProbableGraph) -> str:
    return span(graph.mlt_lower, graph.mlt_upper)
