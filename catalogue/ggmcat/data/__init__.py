"""From a file to a `table` of variables, and from that to a `sample` with its `correlations`.

Other packages may import: `correlations`, `given`, `iris`, `reading`, `sample`, `table`.
"""
