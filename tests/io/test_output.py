import io
import json

from ggmcat.io.output import print_json


def test_json_keeps_its_names_where_the_output_is_ascii(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", errors="backslashreplace")
    monkeypatch.setattr("sys.stdout", stream)
    print_json({"variables": ["größe", "质量"]})
    stream.flush()
    assert json.loads(stream.buffer.getvalue()) == {"variables": ["größe", "质量"]}
