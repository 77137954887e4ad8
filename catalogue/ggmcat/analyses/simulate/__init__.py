"""Simulation: how often the selected graph can be fitted or is right, and the rows that takes.

Other packages may import `grid`, `planning`, `plausible_rows` and the names below.
"""

from ggmcat.analyses.simulate.pipeline import simulate, stored_simulation
from ggmcat.analyses.simulate.result import Simulation

__all__ = ["Simulation", "simulate", "stored_simulation"]
