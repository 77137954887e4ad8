"""Which columns of a sheet are variables, and which of its rows are observations.

Nothing is left out on its name alone, and where two readings are plausible, an error asks.

Other packages may import: `kinds`, `left_out`, `profile`, `variables`.
"""
