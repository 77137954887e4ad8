"""The catalogue file: opening, looking up, querying and verifying it. Also the files of runs.

Other packages may import: `building`, `catalogue`, `identity`, `lookup`, `runs`, `sql`, `verify`.
"""
