"""The search among graphs, one edge at a time, for the best score at the MLE.

Other packages may import: `climb`, `newton`.
"""
