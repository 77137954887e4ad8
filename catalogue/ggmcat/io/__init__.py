"""Bytes in and out: tables, graph files, exported rows and the terminal. It holds no statistics.

Other packages may import: `duck`, `export`, `files`, `graph_files`, `networks`, `output`,
`progress`, `rows`, `tables`.
"""
