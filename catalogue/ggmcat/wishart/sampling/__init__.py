"""Markov chains for a G-Wishart matrix, on a fixed graph and together with its graph.

Other packages may import: `blocks`, `gibbs`, `graph_chain`, `imputation`, `many_graphs`,
`neighbours`, `precision`.
"""
