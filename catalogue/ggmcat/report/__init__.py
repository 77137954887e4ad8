"""What a result says and how it looks.

Other packages may import: `fit`, `lookup`, `media`, `plan`, `plots`, `posterior`, `reproduction`,
`simulation`, `wishart`.
"""
