"""A user's SQL: what it may do, the graph functions that it may call, and the SQLAlchemy engine.

Other packages may import: `engine`, `functions`, `query`.
"""
