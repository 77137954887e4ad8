"""What in a table cannot be an observation or a variable, judged from its numbers and labels.

Other packages may import: `dependence`, `identifiers`, `missing_codes`, `outliers`, `profile`,
`summaries`, `text`.
"""
