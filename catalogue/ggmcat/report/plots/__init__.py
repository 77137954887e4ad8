"""Plots, in a module for each kind of result.

Other packages may import: `canvas`, `lookup`, `penalties`, `registry`, `simulation`, `wishart`.
"""
