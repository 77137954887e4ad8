"""The forms in which users give a graph: names, graph6, edge lists, matrices and networkx graphs.

Each is read into a `Reading`, from which a `Graph` is made. Nothing here opens a file.

Other packages may import: `interpretation`, `matrices`, `names`, `objects`, `parse`.
"""
