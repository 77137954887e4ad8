"""From a sample to a graph, and to the maximum likelihood estimate on that graph.

Other packages may import: `estimator`, `pipeline`, `result`, `selectors`, `sentence`, `trust`.
"""
