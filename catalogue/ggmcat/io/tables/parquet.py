"""The columns of a Parquet file."""

import glob
from pathlib import Path

import pandas as pd

from ggmcat.io.duck import connect, literal, plain_errors
from ggmcat.io.files import PathLike


def parquet_frame(path: PathLike) -> pd.DataFrame:
    """The file's columns, under their own names."""
    pattern = glob.escape(str(Path(path).resolve(strict=True)))
    with plain_errors(), connect() as connection:
        frame = connection.read_parquet(pattern, hive_partitioning=False).df()
        # DuckDB ignores letter case, and so renames X if there is also an x.
        schema = connection.sql(
            f"SELECT name, num_children FROM parquet_schema({literal(pattern)})"
        )
        names, nested = [], 0
        for name, children in schema.fetchall()[1:]:
            names += [] if nested else [name]
            nested += (children or 0) - bool(nested)
    return frame.set_axis(names, axis=1)
