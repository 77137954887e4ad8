"""Numerical integration, for the prime graphs whose constant has no closed form.

Other packages may import: `annealing`, `coordinates`, `cover`, `fourier`, `integrand`.
"""
