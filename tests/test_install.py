"""What pyproject.toml promises. scripts/check_wheel.sh tries a real install."""

import re
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_a_python_outside_the_declared_range_is_refused_with_the_reason():
    check = runpy.run_path(str(ROOT / "scripts/check_python.py"))["check"]
    oldest, too_new = map(
        int, re.fullmatch(r">=3\.(\d+),<3\.(\d+)", PROJECT["requires-python"]).groups()
    )
    check((3, oldest))
    check((3, too_new - 1))
    for minor, reason in (oldest - 1, "need a newer one"), (too_new, "no wheels"):
        with pytest.raises(SystemExit, match=rf"This is 3\.{minor}, .*{reason}"):
            check((3, minor))


def test_the_packages_that_are_imported_are_those_that_are_declared():
    graph = grimp.build_graph("ggmcat", include_external_packages=True, cache_dir=None)
    modules = {name.split(".")[0] for name in graph.modules} - {"ggmcat", *sys.stdlib_module_names}
    homes = packages_distributions()
    imported = {homes[module][0].lower().replace("_", "-") for module in modules}
    declared = {re.match(r"[\w-]+", line)[0] for line in PROJECT["dependencies"]}
    # pyreadstat is imported in a process of its own, and the extra `dask` brings distributed.
    assert imported | {"pyreadstat"} == declared | {"distributed"}
