"""Markov chains for a G-Wishart matrix, on a fixed graph and together with its graph.

Other packages may import: `gibbs`, `graph_chain`, `imputation`, `jumps`, `many_graphs`,
`neighbours`, `precision`.
"""
