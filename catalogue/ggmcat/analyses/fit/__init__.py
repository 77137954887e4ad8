"""From a sample to a graph, and to the maximum likelihood estimate on that graph.

Other packages may import: `centrality`, `estimator`, `pipeline`, `refit`, `result`, `selectors`,
`sentence`, `trust`.
"""
