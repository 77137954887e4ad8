"""Simulation: how often the graph that the lasso selects can be fitted.

Other packages may import the names below.
"""

from ggmcat.analyses.simulate.pipeline import Simulation, simulate, stored_simulation

__all__ = ["Simulation", "simulate", "stored_simulation"]
