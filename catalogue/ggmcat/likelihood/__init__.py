"""Maximum likelihood on a given graph: whether the estimate exists, and what it is.

Other packages may import: `completion`, `existence`, `inference`, `mle`, `search`.
"""
