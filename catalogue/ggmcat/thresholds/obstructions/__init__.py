"""Subgraphs with a semidefinite stress, which bound the MLT from below.

Other packages may import: `search`, `witness`.
"""
