"""The numbers behind the two papers' figures and tables.

Other packages may import: `approximations`, `mlt`, `wishart`.
"""
