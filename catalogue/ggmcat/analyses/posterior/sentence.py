"""The sentence that records how a posterior was found, for the methods section of a paper."""

from ggmcat.analyses.posterior.evidence import Evidence
from ggmcat.analyses.posterior.findings import Findings
from ggmcat.analyses.posterior.prior import Prior
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import counted, listed


def methods_sentence(evidence: Evidence, prior: Prior, is_fitted: bool, found: Findings) -> str:
    sample, has_ratings = evidence.sample, bool(evidence.ratings)
    model = "Gaussian copula graphical models" if has_ratings else "Gaussian graphical models"
    data = counted(sample.table_rows, "observation")
    data = f"the normal scores of {data}" if sample.recipe.correlation == "nonparanormal" else data
    data += f" of {counted(len(sample.names), 'variable')}"
    if sample.held_fixed:
        data += f", with {listed(sample.held_fixed)} held fixed by linear regression"
    if evidence.tail_factor > 1:
        data += f", each weighted by {1 / evidence.tail_factor:.2f} for heavy tails"

    on_precision = f"a G-Wishart({prior.delta:g}, I) prior on the precision matrix"
    if is_fitted:
        on_precision = (
            f"a G-Wishart({prior.delta:g}, D) prior on the precision matrix, where D is diagonal "
            f"with {prior.delta:g} times the residual variances of ggmcat's stepwise fit,"
        )
    on_graphs = f"a prior probability of {prior.edge_probability:.3g} for each edge"
    if prior.beta:
        on_graphs = f"a beta-binomial({prior.beta[0]:g}, {prior.beta[1]:g}) prior on graphs"
    origin = " (an empirical Bayes prior, fitted to the same data)" * is_fitted

    how = "by summing over every graph"
    if chains := found.chains:
        unknowns = ["the values behind the ratings"] * has_ratings
        unknowns += [counted(evidence.missing_cells, "missing cell")] * bool(evidence.missing_cells)
        imputing = f" that imputed {' and '.join(unknowns)}" * bool(unknowns)
        how = (
            f"from {chains.count} independent Markov chains of {chains.sweeps:,} sweeps (the first "
            f"{chains.burn_in:,} discarded){imputing}, which "
            f"{'converged' if found.converged else 'did not converge'}, with a Monte Carlo error "
            f"of up to {found.errors.max():.2g} in an edge's probability"
        )
    return (
        f"The posterior over {model} was computed with ggmcat {__version__} from {data} "
        f"({evidence.degrees:,.6g} degrees of freedom), with {on_precision} and "
        f"{on_graphs}{origin}, {how}."
    )
