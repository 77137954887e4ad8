"""The maximum likelihood threshold (MLT): the fewest samples at which a graph's MLE exists.

Other packages may import: `any_size`, `bounds`, `many`, `obstructions`, `peeling`, `rigidity`,
`ten_vertices`, `weak`.
"""
