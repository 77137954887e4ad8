"""The graphical lasso of a small problem, by regressions within cliques.

Other packages may import: `active_set`, `guesses`, `solver`.
"""
