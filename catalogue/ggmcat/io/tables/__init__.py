"""Reading a CSV, Excel or Parquet file as a sheet of cells, or as a square matrix.

Other packages may import: `cells`, `dialect`, `file_options`, `layout`, `numbers`, `parquet`, `sheets`,
`sources`, `square`, `workbooks`.
"""
