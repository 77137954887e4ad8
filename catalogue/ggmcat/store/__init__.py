"""The catalogue file (schema, build, lookup, SQL, verify) and the files of stored runs.

Other packages may import: `build`, `catalogue`, `identity`, `lookup`, `runs`, `sql`, `verify`.
"""
