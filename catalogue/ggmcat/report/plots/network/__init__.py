"""Drawing a graph: where its vertices and their names go, and the marks on the page.

Lengths are in units of the names' font size.

Other packages may import: `drawing`, `keys`, `placement`, `shapes`.
"""
