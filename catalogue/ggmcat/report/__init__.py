"""What a result says and how it looks.

Other packages may import: `compare`, `failing_table`, `fit`, `html`, `lookup`, `plan`, `plots`,
`posterior`, `reasons`, `reproduction`, `simulation`, `wishart`.
"""
