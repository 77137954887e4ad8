"""The result of `ggmcat fit`, in plain words."""

from ggmcat.analyses.fit.refit import partial_correlations
from ggmcat.analyses.fit.result import Bootstrap, FitResult, PathPoint
from ggmcat.io.output import Format, note, print_json, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.runtime.wording import counted, listed, span

_CHOSEN_BY = {"ebic": "EBIC", "bic": "BIC", "cv": "cross-validation"}
_SHOWN_EDGES = 40


def print_fit(result: FitResult, format: Format) -> None:
    for remark in result.notes:
        note("Note: " + remark)
    if format == Format.json:
        print_json(result.to_dict())
    elif format == Format.csv:
        print_rows(_edge_rows(result), format)
        note(_verdict(result))
    else:
        say(_data(result))
        say(_choice(result))
        if result.edges:
            say()
            print_rows(_readable(_edge_rows(result)), format, _SHOWN_EDGES)
        say()
        say(_threshold(result))
        say(_verdict(result))
        if result.bootstrap:
            say()
            say(_stability(result, result.bootstrap))


def _edge_rows(result: FitResult) -> Rows:
    columns = ["a", "b", "partial_correlation"]
    records = [[edge.a, edge.b, edge.partial_correlation] for edge in result.edges]
    if result.mle and result.precision is not None:
        columns.append("refitted")
        refitted = partial_correlations(result.mle.precision)
        for record, pair in zip(records, result.graph.edges, strict=True):
            record.append(float(refitted[pair]))
    if result.bootstrap and result.precision is not None:
        columns.append("frequency")
        frequency = {(edge.a, edge.b): edge.frequency for edge in result.bootstrap.edges}
        for record, edge in zip(records, result.edges, strict=True):
            record.append(frequency.get((edge.a, edge.b), 0.0 if result.bootstrap.used else None))
    return Rows(columns, records)


def _readable(rows: Rows) -> Rows:
    """The strongest edges first, with signs and few digits."""
    styles = ["+.3f" if name != "frequency" else "4.0%" for name in rows.columns[2:]]
    records = [
        [a, b, *(None if x is None else format(x, s) for x, s in zip(rest, styles, strict=True))]
        for a, b, *rest in sorted(rows, key=lambda record: -abs(record[2] or 0))
    ]
    return Rows([name.replace("_", " ") for name in rows.columns], records)


def _data(result: FitResult) -> str:
    return (
        f"{counted(len(result.variables), 'variable')}, {counted(result.rows, 'row')}, "
        f"{counted(result.effective_samples, 'effective sample')}."
    )


def _choice(result: FitResult) -> str:
    edges = counted(len(result.edges), "edge")
    code = f" (graph6 {result.graph6})" if len(result.graph6) <= 40 else ""
    if result.alpha is None:
        return f"The given graph has {edges}{code}."
    chooser = _CHOSEN_BY.get(result.selection)
    how = f", chosen by {chooser}," if chooser else ""
    return f"At alpha = {result.alpha:.4g}{how} the graphical lasso finds {edges}{code}."


def _threshold(result: FitResult) -> str:
    low, high = result.mlt_lower + result.centered, result.mlt_upper + result.centered
    needed = counted(low, "row") if low == high else f"{low} to {high} rows"
    mean = " (one for the mean)" if result.centered else ""
    return f"Its maximum likelihood threshold (MLT) is {_mlt(result)}, so it needs {needed}{mean}."


def _verdict(result: FitResult) -> str:
    if result.mle_exists:
        lucky = result.effective_samples < result.mlt_lower
        text = "The MLE exists for these data" + (
            ", though they have fewer samples." if lucky else "."
        )
        if result.mle and result.mle.deviance is not None:
            return f"{text} Deviance {result.mle.deviance:.6g} on {result.mle.df:,} df."
        return f"{text} There is no deviance, as S is singular." if result.mle else text
    if result.certificate is None:
        text = "Whether the MLE exists for these data is too close to call."
    else:
        text = (
            "The MLE does not exist for these data: the likelihood has no maximum.\n"
            f"The variables responsible are {listed(result.certificate.variables, 20)}."
        )
        if result.effective_samples >= result.mlt_upper:
            text += " There are enough rows, but ties or an exact relation make these special."
    if point := result.nearest_fittable:
        text += (
            f"\nThe nearest penalty whose graph can be fitted is --alpha {point.alpha:.6g}, "
            f"with {counted(point.edges, 'edge')} and MLT {_mlt(point)}."
        )
    return text


def _stability(result: FitResult, bootstrap: Bootstrap) -> str:
    lines = []
    if bootstrap.fitted_share is not None:
        lines.append(
            f"In {bootstrap.fitted_share:.1%} of {counted(bootstrap.used, 'resample')}, "
            "the graph can be fitted."
        )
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
    return "\n".join(lines)


def _mlt(graph: FitResult | PathPoint) -> str:
    return span(graph.mlt_lower, graph.mlt_upper)
