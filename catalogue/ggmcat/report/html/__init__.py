"""Reports in HTML: a file to send to a colleague, and what a notebook shows.

Other packages may import: `rendering`.
"""
