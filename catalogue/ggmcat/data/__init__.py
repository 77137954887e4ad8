"""From a table to a sample: its variables, its missing cells and its correlations.

Other packages may import: `checks`, `correlations`, `given_graph`, `given_matrix`, `groups`,
`iris`, `left_out`, `reading`, `recipe`, `remarks`, `resampling`, `sample`, `variables`.
"""
