"""The posterior probability of each graph and of each edge, by an exact sum or by Markov chains.

Other packages may import: `pipeline`, `result`.
"""
