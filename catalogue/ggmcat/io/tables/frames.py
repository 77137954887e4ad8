"""The files that store a data frame: SPSS's, Stata's and Parquet."""

import glob
import json
from pathlib import Path

import pandas as pd

from ggmcat.io.duck import connect, literal, plain_errors
from ggmcat.runtime.errors import GgmcatError


def read_frame(path: Path, source: str) -> pd.DataFrame:
    """The columns. Labelled answers keep their codes, and declared missing values are NaN."""
    path.stat()  # so that an absent file gets the same message in every format
    suffix = path.suffix.lower()
    if suffix not in (".sav", ".zsav", ".dta"):
        return _parquet_frame(path, source)
    import pyreadstat

    try:
        return (pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav)(str(path))[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise GgmcatError(f"Cannot read {source}: {error}. Export it as CSV.") from None


def _parquet_frame(path: Path, source: str) -> pd.DataFrame:
    """A file or a folder of parts. The columns that pandas saved as its index are that again."""
    parts = sorted(path.glob("**/[!._]*.parquet")) if path.is_dir() else [path]
    if not parts:
        raise GgmcatError(f"Cannot read {source}: it is a folder without Parquet files.")
    patterns = [glob.escape(str(part.resolve())) for part in parts]
    is_partitioned = path not in (parts[0], parts[0].parent)
    with plain_errors(), connect() as connection:
        frame = connection.read_parquet(patterns, hive_partitioning=is_partitioned).df()
        first = literal(patterns[0])
        query = f"SELECT value FROM parquet_kv_metadata({first}) WHERE key = 'pandas'"
        metadata = connection.sql(query).fetchone()
        saved = set(connection.sql(f"SELECT name FROM parquet_schema({first})").df()["name"])
    # DuckDB ignores letter case, and so calls X "X_1" if there is also an x.
    frame.columns = [name if name in saved else name.removesuffix("_1") for name in frame.columns]
    index = json.loads(metadata[0])["index_columns"] if metadata else []
    stored = [name for name in index if isinstance(name, str)]  # a plain count is only described
    return frame.set_index(stored) if stored else frame
