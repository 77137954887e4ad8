"""Reading a CSV, Excel or Parquet file as a table of cells.

Other packages may import: `dialect`, `layout`, `options`, `workbooks`, `sheets`, `square`.
"""
