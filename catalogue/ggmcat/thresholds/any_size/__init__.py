"""Bounds on the MLT of one graph of any size, and the reasons for them.

Other packages may import: `explain`, `reductions`.
"""
