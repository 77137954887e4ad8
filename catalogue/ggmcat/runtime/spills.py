"""The folders to which DuckDB spills a query that is too large for memory."""

import os
import shutil
from pathlib import Path
from tempfile import gettempdir

_PREFIX = f"ggmcat-{os.urandom(8).hex()}-"


def spill_folder() -> str:
    """A new name. DuckDB makes the folder if it needs it, and removes it when it shuts down."""
    return os.path.join(gettempdir(), _PREFIX + os.urandom(8).hex())


def remove_spills() -> None:
    """For a process that is about to exit without waiting for DuckDB to shut down."""
    for folder in Path(gettempdir()).glob(_PREFIX + "*"):
        shutil.rmtree(folder, ignore_errors=True)
