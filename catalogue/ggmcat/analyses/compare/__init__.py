"""Whether the networks of some groups differ, and in which edges.

Other packages may import: `pipeline`, `result`.
"""
