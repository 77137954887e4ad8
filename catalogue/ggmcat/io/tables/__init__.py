"""Reading a file, a data frame or an array as a sheet of cells, or as a square matrix.

Other packages may import: `cells`, `columns`, `file_options`, `header`, `numbers`, `sheets`,
`sources`, `square`.
"""
