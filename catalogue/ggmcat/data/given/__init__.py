"""What a user gives beside the table, matched to its variables.

Other packages may import: `graph`, `groups`.
"""
