"""Who to tell that a kernel is being compiled. Importing this does not load numba."""

from collections.abc import Callable

before_compiling: list[Callable[[], None]] = []
"""Each is called once, when a kernel is next found not to be on disk."""
