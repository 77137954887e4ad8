"""Refuse a Python that ggmcat cannot be installed on, and say why.

make runs this before it makes .venv, and hatchling before any build. `requires-python` is not
enough: it gives no reason, uv ignores its upper bound, and an old pip first tries the dependencies.
This file must run on old Pythons too.
"""

import sys

OLDEST, NEWEST = (3, 11), (3, 14)


def check(version: "tuple[int, ...]") -> None:
    if version < OLDEST:
        reason = "networkx and python-calamine need a newer one"
    elif version > NEWEST:
        reason = "DuckDB 1.x, clevercsv and chardetng-py have no wheels for it"
    else:
        return
    oldest, newest, this = (f"{major}.{minor}" for major, minor in (OLDEST, NEWEST, version))
    sys.exit(
        f"ggmcat needs Python {oldest} to {newest}. This is {this}, and {reason}.\n"
        f"Use another, as in `make catalogue PYTHON=python{newest}`, or make your virtual "
        f"environment with python{newest}."
    )


def get_metadata_hook() -> type:
    """hatchling calls this, and pyproject.toml points it here."""
    from hatchling.metadata.plugin.interface import MetadataHookInterface

    class PythonCheck(MetadataHookInterface):
        def update(self, metadata: dict) -> None:
            check(sys.version_info[:2])

    return PythonCheck


if __name__ == "__main__":
    check(sys.version_info[:2])
    print("Using Python " + sys.version.split()[0])
