"""Maximum likelihood on a given graph: whether the estimate exists, and what it is.

Other packages may import: `mle`, which is the way to an estimate; `completion`;
`existence`; `inference`; `search`.
"""
