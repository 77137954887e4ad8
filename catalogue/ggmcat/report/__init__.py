"""What a result says and how it looks.

Other packages may import: `compare`, `failing_table`, `fit`, `lookup`, `media`, `plan`, `plots`,
`posterior`, `reasons`, `reproduction`, `simulation`, `wishart`.
"""
