"""Correlations of tables that are incomplete, ordinal or skewed.

Each estimator takes an array of rows × columns, with NaN for a missing cell and no constant
column, and returns `result.Correlations`.

Other packages may import: `em`, `pairwise`, `polychoric`, `ranks`, `repair`, `result`.
"""
