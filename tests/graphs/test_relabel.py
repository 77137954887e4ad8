import numpy as np
import pytest

from ggmcat.graphs import relabel
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.graphs.packed import rows_of


def test_all_labelled_graphs_on_five_vertices_fall_into_34_classes():
    classes, _ = relabel.classes_of(rows_of(5, np.arange(1024)).astype(np.int32))
    assert len(classes) == 34  # OEIS A000088


@pytest.mark.parametrize("order", [2, 7, 10])
def test_each_graph_keeps_its_class_as_the_memo_fills_and_is_dropped(order, monkeypatch):
    monkeypatch.setattr(relabel, "_MOST_REMEMBERED", 300)
    monkeypatch.setattr(relabel, "_memos", {})
    rng = np.random.default_rng(order)
    for _ in range(4):
        codes = rng.integers(2 ** (order * (order - 1) // 2), size=200)
        classes, place = relabel.classes_of(rows_of(order, codes).astype(np.int32))
        assert np.array_equal(classes[place], canonical_codes(order, codes))
        assert max(map(len, relabel._memos.values())) <= 300
