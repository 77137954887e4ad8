"""The command line: one thin module a command.

Other packages may import: `app`.
"""
