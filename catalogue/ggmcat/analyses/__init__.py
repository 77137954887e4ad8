"""The maths joined to the catalogue, in a package for each question that a user asks.

Other packages may import: `compare`, `fit`, `posterior`, `presentation`, `reproduce`,
`simulate`.
"""
