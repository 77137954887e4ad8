"""The graphical lasso at any size, one column at a time.

Other packages may import: `solver`.
"""
