"""From a table with a column of groups to a comparison of their networks."""

from dataclasses import asdict, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ggmcat.analyses.compare.permutations import Units, permutation_test
from ggmcat.analyses.compare.result import LEVEL, Comparison, Difference, Group
from ggmcat.analyses.fit.refit import edges_of
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.analyses.fit.sentence import correlations_phrase
from ggmcat.analyses.presentation import REPORT_SUFFIXES, title_for
from ggmcat.data.correlations.result import Correlations
from ggmcat.data.reading import DataLike, TableOptions, checked_options, read_data
from ggmcat.data.sample.design import are_people
from ggmcat.data.sample.independence import FEWEST_COMPARED, on_dependent_rows
from ggmcat.data.sample.latent import latent_draws
from ggmcat.data.sample.missing_cells import usable_rows
from ggmcat.data.sample.preparation import Sample, on_dependence, sample_of_usable
from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.sample.remarks import on_shapes
from ggmcat.data.table.variables import Table
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.networks import NETWORK_SUFFIXES
from ggmcat.io.tables.numbers import spelled
from ggmcat.likelihood.mle import mle_on_graph
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.plain import plain
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import counted, listed, named, option, quoted, without_advice

MAX_GROUPS = 20
MAX_VARIABLES = 300
_FEWEST_PEOPLE = 4  # with fewer in each of two groups, no permutation could reach the 5% level
_DRAWS = 10  # of the values that gaps and ratings hide
_POWER = 0.8


def compare(
    data: DataLike,
    by: str,
    *,
    permutations: int = 2000,
    gamma: float = 0.5,
    correlation: str = "pearson",
    missing: str = "auto",
    out: PathLike | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    **reading: Unpack[TableOptions],
) -> Comparison:
    """Test whether groups have the same partial correlations, and find those that differ.

    Parameters
    ----------
    data : a path or a data frame, with a row for each observation.
    by : the column that names each row's group.
    permutations, seed : how often the rows are dealt out to the groups again, and the random seed.
    gamma, correlation, missing, out, report, **reading : as in `fit`. Each group has its
        own means, scales and regression on what is held fixed.

    Returns
    -------
    Comparison : a p-value for the whole network, an adjusted one for each pair, and each group's
        partial correlations on one common graph.
    """
    whole_number(permutations, option("permutations"), 19, 10**6)
    selector, seed = Selector(gamma=gamma), whole_number(seed, option("seed"))
    check_output(out, data, suffixes=NETWORK_SUFFIXES)
    check_output(report, data, suffixes=REPORT_SUFFIXES)
    options, by = checked_options(reading), str(by)
    table, recipe = _table(data, by, Recipe(correlation=correlation, missing=missing), options)
    codes, labels = _groups_in(table, by)
    samples = [
        _sample(table.of_rows(codes == k), recipe, bool(options.get("gaussian")), name, by)
        for k, name in enumerate(labels)
    ]

    pooled, rng = _pooled(samples), np.random.default_rng(seed)
    choice = selector.select(pooled, rng)
    assert choice.adjacency is not None and choice.precision is not None
    draws = _DRAWS if pooled.estimate else 1
    scores = np.hstack([latent_draws(sample, choice.precision, draws, rng) for sample in samples])
    units = _units(samples, labels)
    test = permutation_test(scores, choice, units, permutations, seed)

    # A pair whose sign differs between the groups may cancel out in the pooled rows.
    pairs, differs = np.triu_indices(len(table.names), 1), np.triu(test.adjusted <= LEVEL, 1)
    graph = Graph.from_adjacency(choice.adjacency | differs | differs.T, table.names)
    groups = tuple(
        _group(name, sample, graph) for name, sample in zip(labels, samples, strict=True)
    )
    partials = {group.name: {(e.a, e.b): e.refitted for e in group.edges} for group in groups}
    differences = []
    for i, j in np.transpose(pairs)[np.lexsort([-test.statistics[pairs], test.adjusted[pairs]])]:
        a, b = table.names[i], table.names[j]
        values = {name: edges.get((a, b), 0.0) for name, edges in partials.items()}
        differences.append(Difference(a, b, values, float(test.adjusted[i, j])))

    variances = sorted(np.median(1 / s.pair_rows(choice.precision)[pairs]) for s in samples)
    notes = [*table.notes, *on_shapes(table.values, table.names, recipe)]
    notes += [
        f"In {quoted(g.name)}: {without_advice(n)}"
        for g, s in zip(groups, samples, strict=True)
        for n in s.notes
    ]
    settings = {"permutations": permutations, "gamma": gamma, "seed": seed, "version": __version__}
    result = Comparison(
        by=by,
        variables=table.names,
        rows=len(table.values),
        left_out=table.left_out,
        held_fixed=samples[0].held_fixed,
        missing_cells=int(np.isnan(table.values).sum()),
        groups=groups,
        graph6=graph.graph6,
        p_value=test.p_value,
        differences=tuple(differences),
        detectable=float((test.critical**0.5 + ndtri(_POWER)) * sum(variances[-2:]) ** 0.5),
        settings=plain(settings | asdict(recipe) | options),
        methods=_methods(pooled, groups, by, permutations, len(units.groups) < len(units.of_rows)),
        notes=tuple(notes),
    )
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report, title_for(data))
    return result


def _table(data: DataLike, by: str, recipe: Recipe, options: Any) -> tuple[Table, Recipe]:
    """The usable rows. The column of groups is read as if its groups were to be held fixed."""
    if options.get("covariance"):
        raise GgmcatError("A comparison permutes rows, so it needs the table and not its matrix.")
    within = [by, *options.get("within", ())]
    table = read_data(data, recipe.correlation != "pearson", **options | {"within": within})
    assert isinstance(table, Table)
    if not 2 <= len(table.names) <= MAX_VARIABLES:
        raise GgmcatError(
            f"A comparison takes 2 to {MAX_VARIABLES} variables, not {len(table.names):,}; choose "
            f"them with {option('columns')}."
        )
    if by not in table.within:
        raise GgmcatError(f"{option('by')} needs the name of one column, and not a pattern.")
    table, recipe = usable_rows(table, recipe)
    return replace(table, within=table.within[1:]), recipe


def _groups_in(table: Table, by: str) -> tuple[Ints, list[str]]:
    codes, labels = pd.factorize(table.beside[by], sort=True)
    names, sizes = [spelled(label) for label in labels.tolist()], np.bincount(codes)
    if not 2 <= len(names) <= MAX_GROUPS:
        found = listed([*map(quoted, names)], 4) or "it is empty"
        raise GgmcatError(
            f"{quoted(by)} has {counted(len(names), 'group')}: {found}. "
            f"A comparison takes 2 to {MAX_GROUPS}. Name another column, or choose some groups "
            f"with {option('where')}; to hold many groups fixed, give fit {option('within', [by])}."
        )
    if small := np.array(names)[sizes < FEWEST_COMPARED].tolist():
        raise GgmcatError(
            f"Too small to compare: {named(small)} in {quoted(by)}, with under {FEWEST_COMPARED} "
            f"rows. Merge such groups, or choose the others with {option('where')}."
        )
    return codes, names


def _sample(table: Table, recipe: Recipe, gaussian: bool, name: str, by: str) -> Sample:
    try:
        sample = sample_of_usable(replace(table, notes=()), recipe, gaussian)
        on_dependence(sample, stops=True)
        on_dependent_rows(sample, stops=True)
    except GgmcatError as error:
        raise GgmcatError(f"In the group {quoted(name)} of {quoted(by)}: {error}") from None
    return sample


def _pooled(samples: list[Sample]) -> Sample:
    """One sample of all the groups, each standardised by itself."""
    weights = [sample.rows - 1 for sample in samples]
    R = np.average([sample.correlations for sample in samples], axis=0, weights=weights)
    factor = np.average([sample.tail_factor for sample in samples], weights=weights)
    rows, estimate = sum(weights) + 1, None
    values = np.vstack([sample.values for sample in samples if sample.values is not None])
    if found := [sample.estimate for sample in samples if sample.estimate]:
        shares = np.sum([each.pair_rows() * each.tail_factor for each in samples], axis=0) / rows
        noise = np.mean([each.noise for each in found], axis=0)
        estimate = Correlations(R, shares * len(values), noise, converged=True)
    return replace(
        samples[0],
        rows=rows,
        effective_samples=sum(sample.effective_samples for sample in samples),
        moments=R,
        correlations=R,
        values=values,
        estimate=estimate,
        tail_factor=float(factor),
    )


def _units(samples: list[Sample], names: list[str]) -> Units:
    """Rows, or else whole people. Someone who is in several groups only swaps those."""
    tables = [sample.table for sample in samples if sample.table]
    groups = np.arange(len(tables)).repeat([len(table.values) for table in tables])
    left = np.array([sample.rows - 1 for sample in samples])  # the samples of each group
    keys = [np.concatenate([table.beside[key] for table in tables]) for key in tables[0].within]
    if not keys or not are_people(people := pd.MultiIndex.from_arrays(keys).factorize()[0]):
        inflation = (1 / left).sum() / (1 / np.bincount(groups)).sum()
        return Units(np.arange(len(groups)), groups, np.zeros(len(groups), int), inflation)
    cells, of_rows = np.unique(people * len(tables) + groups, return_inverse=True)
    person, groups = np.divmod(cells, len(tables))
    if small := np.array(names)[np.bincount(groups) < _FEWEST_PEOPLE].tolist():
        raise GgmcatError(
            f"Too small to compare: {named(small)}, with under {_FEWEST_PEOPLE} people."
        )
    # A person's own mean goes wherever they do, so only the covariates count.
    inflation = (1 / left).sum() / (1 / np.bincount(groups, np.bincount(of_rows) - 1)).sum()
    return Units(of_rows, groups, np.where(np.bincount(person)[person] > 1, person, -1), inflation)


def _group(name: str, sample: Sample, graph: Graph) -> Group:
    fitted = mle_on_graph(sample.correlations, graph.adjacency())
    return Group(name, sample.table_rows, edges_of(graph, fitted, sample, None, None))


def _methods(pooled: Sample, groups: tuple[Group, ...], by: str, count: int, people: bool) -> str:
    sizes = listed([f"{group.name}: {group.rows:,} observations" for group in groups], MAX_GROUPS)
    held = f", with {listed(pooled.held_fixed)} held fixed" if pooled.held_fixed else ""
    return (
        f"Gaussian graphical models of {len(pooled.names)} variables were compared between the "
        f"groups of {by} ({sizes}) with ggmcat {__version__}, from each group's "
        f"{correlations_phrase(pooled)}{held}; each observation's influence on each partial "
        "correlation was computed from one pooled model, and the groups' means were compared by "
        f"Welch's statistic in {count:,} permutations of {'people' if people else 'observations'}, "
        "with the largest statistics and their sum combined, and p-values adjusted for all "
        "pairs; each group's partial correlations were estimated by maximum likelihood on one "
        "common graph."
    )
