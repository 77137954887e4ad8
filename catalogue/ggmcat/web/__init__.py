"""The explorer: a local site that shows the catalogue. It computes nothing of its own.

Other packages may import: `server`.
"""
