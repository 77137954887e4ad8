"""Plots, in a module for each kind of result.

Other packages may import: `canvas`, `centrality`, `lookup`, `network`, `penalties`, `registry`,
`simulation`, `wishart`.
"""
