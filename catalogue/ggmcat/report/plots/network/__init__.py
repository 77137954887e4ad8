"""Drawing a graph: where its vertices and their names go, and the marks on the page.

Lengths are in units of the names' font size, so a layout in which nothing overlaps can be drawn at
any size.

Other packages may import: `drawing`, `keys`, `placement`, `shapes`.
"""
