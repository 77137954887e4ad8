"""From a table to a sample: its variables, its missing cells and its correlations.

Other packages may import: `iris`, `reading`, `recipe`, `sample`, `variables`.
"""
