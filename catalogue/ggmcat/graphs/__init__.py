"""The graph type, the forms that it is read from, canonical labels, enumeration and decomposition.

Other packages may import: `bits`, `canonical`, `cliques`, `codes`, `convert`, `decomposition`,
`edits`, `enumeration`, `forms`, `graph`, `graph6`, `minors`, `packed`, `relabel`, `subgraphs`.
"""
