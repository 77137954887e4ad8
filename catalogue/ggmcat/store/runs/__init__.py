"""A user's file of simulation runs, from which a run resumes, grows and is plotted again.

Other packages may import: `counts`, `file`, `labelling`.
"""
