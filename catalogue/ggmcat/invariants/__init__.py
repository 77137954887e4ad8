"""The catalogue's columns: what each means, and how it is computed for a batch of graphs.

Other packages may import: `batch`, `colouring`, `columns`, `large`.
"""
