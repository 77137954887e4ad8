import numpy as np
import pytest

from ggmcat.graphs import relabel
from ggmcat.graphs.canonical import canonical_codes, symmetries
from ggmcat.graphs.graph6 import encode
from ggmcat.graphs.packed import rows_of


def test_all_labelled_graphs_on_five_vertices_fall_into_34_classes():
    classes, _ = relabel.classes_of(rows_of(5, np.arange(1024)).astype(np.int32))
    assert len(classes) == 34  # OEIS A000088


@pytest.mark.parametrize("order", [2, 7, 10])
def test_each_graph_keeps_its_class(order):
    codes = np.random.default_rng(order).integers(2 ** (order * (order - 1) // 2), size=800)
    classes, place = relabel.classes_of(rows_of(order, codes).astype(np.int32))
    assert np.array_equal(classes[place], canonical_codes(order, codes))
    assert relabel.distinct_graph6(order, codes.tolist()) == encode(order, classes.tolist())


@pytest.mark.parametrize("order", range(1, 12))
def test_the_refinement_settles_most_graphs_as_nauty_does(order):
    a, b = np.random.default_rng(order).integers(2 ** (order * (order - 1) // 2), size=(2, 500))
    codes = np.concatenate([a, a & b, a | b])
    found = relabel.labelled(rows_of(order, codes)).T
    is_settled = found[:, 1] > 0
    expected = np.column_stack([canonical_codes(order, codes), symmetries(order, codes)])
    assert is_settled.mean() > 0.5
    assert np.array_equal(found[is_settled], expected[is_settled])


def test_a_nauty_that_labels_otherwise_decides_every_graph(monkeypatch):
    def by_complements(order, codes):
        return canonical_codes(order, codes ^ 1023) ^ 1023

    monkeypatch.setattr(relabel, "canonical_codes", by_complements)
    monkeypatch.setattr(relabel, "_agrees_with_nauty", relabel._agrees_with_nauty.__wrapped__)
    classes, place = relabel.classes_of(rows_of(5, np.arange(1024)))
    assert np.array_equal(classes[place], by_complements(5, np.arange(1024)))
