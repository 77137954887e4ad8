"""From a table to a sample: its variables, its missing cells and its correlations.

Other packages may import: `correlations`, `iris`, `reading`, `recipe`, `sample`, `variables`.
"""
