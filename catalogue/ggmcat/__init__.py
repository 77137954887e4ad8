"""Every small graph, with what a statistician needs to know of it as a Gaussian graphical model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.version import __version__ as __version__

if TYPE_CHECKING:
    from ggmcat.analyses.compare.pipeline import compare
    from ggmcat.analyses.fit.estimator import GraphicalLassoMLE, NoMleWarning
    from ggmcat.analyses.fit.pipeline import fit
    from ggmcat.analyses.posterior.pipeline import posterior
    from ggmcat.analyses.simulate import simulate, stored_simulation
    from ggmcat.analyses.simulate.planning import plan
    from ggmcat.graphs.graph import Graph
    from ggmcat.io.graph_files.source import load_graph
    from ggmcat.io.progress import show_progress
    from ggmcat.lasso.estimates import graphical_lasso, graphical_lasso_path
    from ggmcat.runtime.progress import watching
    from ggmcat.store.catalogue import Catalogue, ml_degree, mlt
    from ggmcat.thresholds.bounds import UndecidedThreshold
    from ggmcat.web.server import serve
    from ggmcat.wishart.constant import log_constant
    from ggmcat.wishart.sampling.precision import sample_precision

# Loaded on first use: numba and scikit-learn each take longer to import than a whole lookup.
_HOMES = {
    "Catalogue": "store.catalogue",
    "Graph": "graphs.graph",
    "GraphicalLassoMLE": "analyses.fit.estimator",
    "NoMleWarning": "analyses.fit.estimator",
    "UndecidedThreshold": "thresholds.bounds",
    "compare": "analyses.compare.pipeline",
    "fit": "analyses.fit.pipeline",
    "graphical_lasso": "lasso.estimates",
    "graphical_lasso_path": "lasso.estimates",
    "load_graph": "io.graph_files.source",
    "log_constant": "wishart.constant",
    "ml_degree": "store.catalogue",
    "mlt": "store.catalogue",
    "plan": "analyses.simulate.planning",
    "posterior": "analyses.posterior.pipeline",
    "sample_precision": "wishart.sampling.precision",
    "serve": "web.server",
    "show_progress": "io.progress",
    "simulate": "analyses.simulate",
    "stored_simulation": "analyses.simulate",
    "watching": "runtime.progress",
}

__all__ = ["GgmcatError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ggmcat' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"ggmcat.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
