"""The maximum likelihood threshold (MLT): rigidity, exact values, bounds and their proofs.

Other packages may import: `any_size`, `bounds`, `explain`, `floating_rank`, `many`,
`peeling`, `rigidity`, `ten_vertices`, `weak`, `witness`.
"""
