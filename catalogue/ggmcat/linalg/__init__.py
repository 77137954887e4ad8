"""Linear algebra on symmetric matrices. Every Cholesky factor and log determinant comes from here.

Other packages may import:

- `covariance`, which checks a covariance matrix and rescales it;
- `cholesky`, the compiled route, for small matrices inside kernels;
- `dense`, the route through LAPACK, and `lapack`, by which a kernel reaches it;
- `sparse`, for large matrices with many zeros, and `sparse_factor` where their inverse is needed.
"""
