"""Plots, in a module for each kind of result.

Other packages may import: `canvas`, `fit`, `lookup`, `network`, `simulation`, `wishart`.
"""

import os
from importlib import import_module
from importlib.util import find_spec

# A notebook names its backend to every process that it starts. matplotlib then refuses to load
# wherever that backend is not installed, although writing a file needs none.
if "matplotlib_inline" in os.environ.get("MPLBACKEND", "") and not find_spec("matplotlib_inline"):
    _backend = os.environ.pop("MPLBACKEND")
    try:
        import_module("matplotlib")
    finally:
        os.environ["MPLBACKEND"] = _backend
