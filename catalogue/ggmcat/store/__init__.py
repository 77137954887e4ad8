"""The catalogue file: opening, looking up, querying and verifying it. Also the files of runs.

Other packages may import: `building`, `catalogue`, `checking`, `entries`, `identity`, `runs`,
`sql`.
"""
