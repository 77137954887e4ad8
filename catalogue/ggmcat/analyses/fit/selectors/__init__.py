"""The ways from a sample to a graph, which `fit`, its bootstrap and `simulate` share.

Other packages may import: `choice`, `penalised`, `selector`, `stepwise`.
"""
