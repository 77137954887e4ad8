"""The posterior probability of each graph and of each edge.

Other packages may import: `pipeline`.
"""
