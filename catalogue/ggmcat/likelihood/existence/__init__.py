"""Whether the maximum likelihood estimate exists for one sample, with a checked proof.

Other packages may import: `certificates`, `decision`, `stacks`.
"""
