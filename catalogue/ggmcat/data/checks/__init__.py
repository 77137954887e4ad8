"""What in a table cannot be an observation or a variable, judged from its numbers and labels.

Other packages may import: `codes`, `dependence`, `identifiers`, `profile`, `summaries`, `text`.
"""
