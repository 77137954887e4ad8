"""Ranks in the rigidity matroid, which bound the MLT from above.

Other packages may import: `batch`, `columns`, `floating_rank`, `framework`, `lanczos`.
"""
