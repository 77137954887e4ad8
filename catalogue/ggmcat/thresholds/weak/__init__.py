"""The weak MLT: the fewest samples at which a graph's MLE exists with positive probability.

Other packages may import: `explain`, `maximal`, `samples`, `search`.
"""
