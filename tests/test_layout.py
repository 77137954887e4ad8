"""What import-linter does not check of the layout."""

import re
from collections import Counter
from pathlib import Path

import grimp

import ggmcat

SOURCE = Path(ggmcat.__file__).parent


def test_a_package_is_entered_only_through_the_modules_that_it_lists():
    graph, trespasses = grimp.build_graph("ggmcat", cache_dir=None), []
    for importer in graph.modules:
        for imported in graph.find_modules_directly_imported_by(importer):
            parts = imported.split(".")
            for depth in range(2, len(parts)):
                is_inside = importer.split(".")[:depth] == parts[:depth]
                listing = SOURCE.joinpath(*parts[1:depth], "__init__.py").read_text()
                if not is_inside and parts[depth] not in re.findall(r"`(\w+)`", listing):
                    trespasses.append(f"{importer} imports {imported}")
    assert not trespasses, "\n".join(trespasses)


def test_every_private_constant_of_a_module_is_used_in_it():
    idle = []
    for path in SOURCE.rglob("*.py"):
        text = path.read_text()
        uses = Counter(re.findall(r"\w+", text))
        defined = re.findall(r"^_[A-Z_]+\b", text, re.MULTILINE)
        idle += [f"{path.name}: {name}" for name in defined if uses[name] == 1]
    assert not idle
