"""Maximum likelihood on a given graph: whether the estimate exists, and what it is.

Other packages may import: `cholesky`, `completion`, `covariance`, `existence`, `inference`,
`lapack`, `mle`, `panels`, `search`.
"""
