"""The graphical lasso: its path, its optimality conditions and its two methods.

Other packages may import: `estimates`, `path`, `stretches`.
"""
