"""The manual's examples run, and what it shows is what they print."""

import doctest
import pkgutil
import re
import runpy
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import ggmcat
from ggmcat.graphs.forms.names import WELL_KNOWN

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"(?ms)^```(python|console)\n(.*?)^```", text_of(page))


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=page_name)
def test_examples(page, run, tmp_path, monkeypatch):
    for folder in ("examples", "db/queries"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in blocks(page):
        if language == "python":
            exec(block, namespace)
            continue
        for example in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command, comments=True)
            outcome = run(*arguments)
            assert (program, outcome.exit_code) == ("ggmcat", 0), outcome.stderr
            printed = " ".join((outcome.stdout + outcome.stderr).split())
            for line in shown.splitlines():
                if line.strip() not in ("…", "..."):
                    assert " ".join(line.split()) in printed, command


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text_of(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_column_tables_are_current():
    script = runpy.run_path(ROOT / "scripts" / "column_table.py")
    page = text_of(ROOT / script["PAGE"])
    assert script["with_tables"](page) == page, "Run python scripts/column_table.py"
    assert all(f"<!-- table {name} -->" in page for name in script["metadata"].tables)


def test_every_name_is_documented():
    page = text_of(ROOT / "docs" / "commands" / "lookup.md")
    assert all(f"`{name}`" in page for name in WELL_KNOWN)


def test_docstring_examples(catalogue):
    modules = [import_module(m.name) for m in pkgutil.walk_packages(ggmcat.__path__, "ggmcat.")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
