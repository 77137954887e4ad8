"""The result of `ggmcat fit`, in plain words."""

from ggmcat.analyses.fit.centrality import STABLE
from ggmcat.analyses.fit.result import FitResult
from ggmcat.analyses.fit.trust import DOUBTFUL
from ggmcat.io.output import Format, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.first_line import first_line, print_answer
from ggmcat.runtime.wording import advised, counted, listed, option, span

_CHOSEN_BY = {"ebic": "EBIC", "bic": "BIC", "cv": "cross-validation"}
_SHOWN_EDGES = 40
_SURPRISING = 0.01  # a p-value below which the pairs left out are said to hold evidence
_SHOWN_MISSING = 5
_LEAST_SHOWN_STATISTIC = 3.84  # χ² at the 5% level
ON_PLANNING = advised(
    "That is only a floor, and no sign that the edges are right. Finding them takes many more rows",
    "; ggmcat plan estimates how many.",
)


def print_fit(result: FitResult, format: Format) -> None:
    print_answer(result, format, reading(result), _print_in_full, trust(result) + verdict(result))


def _print_in_full(result: FitResult) -> None:
    say(choice(result))
    if result.edges:
        say()
        print_rows(readable_edges(result), Format.table, _SHOWN_EDGES)
    for paragraph in trust, about_intervals, stability, centrality:
        if lines := paragraph(result):
            say("\n".join(["", *lines]))
    planning = [] if result.selection == "graph" else [ON_PLANNING]
    say("\n".join(["", threshold(result), *planning, *verdict(result)]))
    say(f"\nMethods: {result.methods}")


def reading(result: FitResult) -> str:
    is_matrix = bool(result.settings.get("covariance"))
    return first_line(result, result.missing_cells, result.settings["missing"], matrix=is_matrix)


def choice(result: FitResult) -> str:
    edges = counted(len(result.edges), "edge")
    code = f" (graph6 {result.graph6})" if len(result.graph6) <= 40 else ""
    if result.selection == "graph":
        return f"The given graph has {edges}{code}."
    if result.selection == "stepwise":
        return f"The stepwise search finds {edges}{code}."
    chooser = _CHOSEN_BY.get(result.selection)
    how = f", chosen by {chooser}," if chooser else ""
    return f"At alpha = {result.alpha:.4g}{how} the graphical lasso finds {edges}{code}."


def readable_edges(result: FitResult) -> Rows:
    """The strongest edges first, with signs and few digits."""
    is_lasso, shown = result.selection not in ("stepwise", "graph"), []
    has_intervals = any(edge.se is not None for edge in result.edges)
    has_doubts, edges = any(edge.doubtful for edge in result.edges), result.edge_rows().dicts()
    for edge in sorted(edges, key=lambda edge: -abs(edge["partial_correlation"] or 0)):
        row = {"a": edge["a"], "b": edge["b"]}
        row["partial correlation"] = signed(edge["partial_correlation"])
        if result.mle and is_lasso:
            row["refitted"] = signed(edge["refitted"])
        if has_intervals:
            row["95% interval"] = signed(edge["ci_low"], edge["ci_high"])
        if result.bootstrap and result.selection != "graph":
            row["frequency"] = None if edge["frequency"] is None else f"{edge['frequency']:4.0%}"
        if result.bootstrap and result.bootstrap.has_intervals:
            row["bootstrap interval"] = signed(edge["bootstrap_low"], edge["bootstrap_high"])
        if has_doubts:
            row["doubtful"] = "yes" if edge["doubtful"] else ""
        shown.append(row)
    return Rows.from_dicts(shown)


def trust(result: FitResult) -> list[str]:
    """How far to believe a graph that was chosen, or how well a given one fits."""
    if result.selection == "graph":
        return _test(result)
    if result.expected_false is None or result.weakest_found is None:
        return []
    lines, false, edges = [], result.expected_false, len(result.edges)
    if result.too_few_rows:
        lines.append(
            f"Do not rely on this graph: {counted(result.rows, 'row is', 'rows are')} too few to "
            "tell which edges are real."
        )
    if edges:
        lines.append(_false_edges(false, edges))
        if doubtful := sum(bool(edge.doubtful) for edge in result.edges):
            lines[-1] += f" {counted(doubtful, 'is', 'are')} marked as doubtful."
    if result.weakest_found < 0.9:
        lines.append(
            "A missing edge is no proof of independence: these rows usually miss a partial "
            f"correlation weaker than {result.weakest_found:.2f}."
        )
    if result.left_out_p_value is not None and result.left_out_p_value < _SURPRISING:
        lines.append("Together, the pairs left out still hold evidence, so some edges are missing.")
    elif result.left_out_p_value is not None and not result.too_few_rows:
        lines.append("Together, the pairs left out show no clear sign of further edges.")
    if edges and result.selection != "stepwise":
        lines.append("The partial correlations are the lasso's, which shrinks them towards 0.")
        lines[-1] += " The refitted ones are not shrunk." * bool(result.mle)
    return lines


def _false_edges(false: float, edges: int) -> str:
    if edges == 1:
        return f"The one edge {'is probably real' if false < DOUBTFUL else 'may be false'}."
    if false > 0.8 * edges:
        return f"Any of the {edges:,} edges may be false."
    if false < 0.5:
        return f"Probably none of the {edges:,} edges is false."
    return f"About {false:,.0f} of the {edges:,} edges {'is' if false < 1.5 else 'are'} false."


def about_intervals(result: FitResult) -> list[str]:
    if all(edge.se is None for edge in result.edges) or result.selection == "graph":
        return []
    text = "The 95% intervals are conditional on the chosen graph"
    if result.bootstrap and result.bootstrap.has_intervals:
        return [f"{text}; the bootstrap's include the choice."]
    if result.bootstrap or result.settings.get("covariance"):
        return [f"{text}."]
    return [advised(text, f"; {option('bootstrap', 1000)} includes the choice.")]


def threshold(result: FitResult) -> str:
    rows = span(result.mlt_lower + result.rows_spent, result.mlt_upper + result.rows_spent)
    rows += " complete Gaussian" * result.estimated + (" row" if rows == "1" else " rows")
    mean = " (one is for the mean)" if result.centered else ""
    if result.held_fixed:
        mean = f" ({result.rows_spent:,} are for the mean and what is held fixed)"
    return (
        "The graph's maximum likelihood threshold (MLT) is "
        f"{span(result.mlt_lower, result.mlt_upper)}, so it takes at least {rows}{mean} to be "
        "sure that its maximum likelihood estimate (MLE) exists."
    )


def verdict(result: FitResult) -> list[str]:
    """Whether the maximum likelihood estimate exists, and what follows."""
    these = "the estimated correlations" if result.estimated else "these data"
    if result.mle_exists:
        is_lucky = result.effective_samples < result.mlt_lower and not result.estimated
        lines = [f"The MLE exists for {these}{', though they have fewer samples' * is_lucky}."]
    elif result.certificate is None:
        lines = [f"Whether the MLE exists for {these} is too close to call."]
    else:
        lines = [
            f"The MLE does not exist for {these}: the likelihood has no maximum.",
            f"The variables responsible are {listed(result.certificate.variables, 20)}.",
        ]
        if result.effective_samples >= result.mlt_upper and not result.estimated:
            lines[1] += " There are enough rows, but ties or an exact relation make these special."
    if result.estimated:
        lines.append("That is a fact about this matrix; it does not show that the rows are enough.")
    distinct = result.effective_samples + result.rows_spent
    if distinct < result.rows and result.effective_samples < result.mlt_upper:
        lines.append(f"Only {distinct:,} of the {result.rows:,} rows are distinct.")
    if point := result.nearest_fittable:
        advice = (
            "The nearest penalty whose graph can be fitted is "
            f"{option('alpha', float(f'{point.alpha:.6g}'))}, with "
            f"{counted(point.edges, 'edge')} and MLT {span(point.mlt_lower, point.mlt_upper)}."
        )
        lines.append(advised("", advice))
    return lines


def proof(result: FitResult) -> list[str]:
    """How the verdict was checked. The terminal leaves this to JSON's `certificate`."""
    if (certificate := result.certificate) is None:
        return []
    if certificate.kind == "completion":
        return [
            "That the MLE exists is proved by a positive definite matrix that has the sample "
            f"correlations on the edges. Its smallest eigenvalue is {certificate.margin:.3g}."
        ]
    return [
        "That there is no MLE is proved by a semidefinite matrix Ω on the graph, along which the "
        f"likelihood rises for ever: with S the correlations, SΩ is 0 to within "
        f"{certificate.margin:.1e}."
    ]


def centrality(result: FitResult) -> list[str]:
    """The strongest variables, and whether their order can be believed."""
    if len(result.edges) < 2 or not result.nodes:
        return []
    strongest = sorted(result.nodes, key=lambda node: -node.strength)[:3]
    names = listed([f"{node.name} ({node.strength:.2f})" for node in strongest])
    lines = [f"The most central variables, by the sum of the sizes of their edges, are {names}."]
    kept = result.bootstrap.order_kept if result.bootstrap else None
    if kept is None:
        lines.append("Such an order is often unstable, which a bootstrap would show.")
    else:
        verdict = "stable as a whole" if kept >= STABLE else "not stable, so do not interpret it"
        lines.append(
            f"The order of strength is {verdict}: 95% of the resamples correlate with it by at "
            f"least {kept:.2f}, where {STABLE} is the usual bar."
        )
    return lines


def stability(result: FitResult) -> list[str]:
    """What the bootstrap found, beside the edges' frequencies."""
    bootstrap, lines = result.bootstrap, list[str]()
    if bootstrap is None:
        return lines
    if bootstrap.fitted_share is not None:
        lines.append(
            f"In {bootstrap.fitted_share:.1%} of {counted(bootstrap.used, 'resample')}, "
            "the graph can be fitted."
        )
        if not bootstrap.has_intervals:
            lines.append("That is too few for bootstrap intervals.")
    for number, fate in (
        (bootstrap.undecided, "too close to call"),
        (bootstrap.constant_column, "left out for a constant column"),
        (bootstrap.unconverged, "left out for want of a lasso estimate"),
    ):
        if number:
            lines.append(f"{counted(number, 'resample')} {fate}.")
    present = {(edge.a, edge.b) for edge in result.edges}
    often = [e for e in bootstrap.edges if e.frequency >= 0.5 and (e.a, e.b) not in present]
    if often:
        pairs = [f"{edge.a}–{edge.b} ({edge.frequency:.0%})" for edge in often]
        lines.append(f"Not in the graph, but in half of the resamples or more: {listed(pairs, 6)}.")
    return lines


def _test(result: FitResult) -> list[str]:
    """Only a graph that was given can be tested, so no other deviance is shown."""
    mle = result.mle
    if mle is None:
        return []
    if mle.deviance is None:
        return ["There is no deviance, as the covariance matrix is singular."]
    lines = [f"Deviance {mle.deviance:.6g} on {mle.df:,} df"]
    if mle.p_value is None:
        return [lines[0] + ("; the rows are too few to test it." if mle.df else ".")]
    p = f"p = {mle.p_value:.3g}" if mle.p_value > 1e-10 else "p < 1e-10"
    lines[0] += f", {p}. A small p is evidence against the graph."
    lines.append(
        f"RMSEA {mle.rmsea:.3f}, CFI {mle.cfi:.3f}. A close fit is often taken to have an RMSEA "
        "below 0.06 and a CFI above 0.95."
    )
    worst = [e for e in mle.missing_edges[:_SHOWN_MISSING] if e.statistic > _LEAST_SHOWN_STATISTIC]
    if worst:
        pairs = [f"{edge.a}–{edge.b} (χ² = {edge.statistic:,.1f})" for edge in worst]
        lines.append(f"The missing edges that speak most against it: {listed(pairs)}.")
    return lines


def signed(*values: float | None) -> str | None:
    return None if None in values else " to ".join(f"{value:+.3f}" for value in values)
