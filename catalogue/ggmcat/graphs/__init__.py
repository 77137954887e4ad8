"""The graph type, its text forms, canonical labelling, enumeration and decomposition.

Other packages may import: `bits`, `canonical`, `convert`, `decomposition`, `enumeration`, `graph`,
`graph6`, `matrices`, `names`, `packed`, `parse`, `reading`, `relabel`.
"""
