"""The graphical lasso: its public functions, its path, and its two methods.

Other packages may import: `estimates`, `path`, `stretches`.
"""
