"""Reading a file, a data frame or an array as a sheet of cells, or as a square matrix.

Errors do not name the file: the caller reads it inside `io.files.in_file`.

Other packages may import: `cells`, `columns`, `file_options`, `header`, `numbers`, `sheets`,
`sources`, `square`.
"""
