"""Rewrite the tables of columns in docs/schema.md from their definitions. Run it in the clone."""

import re
from pathlib import Path

from ggmcat.store.building.schema import metadata

PAGE = Path("docs", "schema.md")


def with_tables(page: str) -> str:
    """The page, with each table's description between the comments that name it."""
    return re.sub(r"(?s)(<!-- table (\w+) -->\n).*?(<!-- end -->)", _filled, page)


def _filled(match: re.Match[str]) -> str:
    table = metadata.tables[match[2]]
    lines = [str(table.comment), "", "| Column | Type | Meaning |", "|---|---|---|"]
    for column in table.columns:
        kind = "INTEGER[]" if column.type.python_type is list else column.type
        lines.append(f"| `{column.name}` | {kind} | {column.comment} |")
    return match[1] + "\n".join(lines) + "\n" + match[3]


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    print(f"Described {len(metadata.tables)} tables in {PAGE}")
