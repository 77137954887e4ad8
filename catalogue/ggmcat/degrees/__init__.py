"""The ML degree: how many complex solutions the likelihood equations have for generic data.

Other packages may import: `batch`, `monodromy`, `product`.
"""
