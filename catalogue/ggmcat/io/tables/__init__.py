"""Reading a CSV, Excel or Parquet file as a sheet of cells, or as a square matrix.

Other packages may import: `dialect`, `layout`, `numbers`, `options`, `parquet`, `sheets`,
`sources`, `square`, `workbooks`.
"""
