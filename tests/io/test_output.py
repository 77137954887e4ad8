import io
import json

from ggmcat.io.output import Format, print_json, print_rows
from ggmcat.io.rows import Rows


def test_json_keeps_its_names_where_the_output_is_ascii(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", errors="backslashreplace")
    monkeypatch.setattr("sys.stdout", stream)
    print_json({"variables": ["größe", "质量"]})
    stream.flush()
    assert json.loads(stream.buffer.getvalue()) == {"variables": ["größe", "质量"]}


def test_a_table_lines_up_wide_letters_numbers_and_cells_of_two_lines(capsys):
    print_rows(Rows(["name", "mlt"], [("质量", 12), ("two\nlines", None)]), Format.table)
    lines = ["name   mlt", "──────────", "质量    12", "two      –", "lines     "]
    assert capsys.readouterr().out.splitlines() == lines
