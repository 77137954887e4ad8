"""The thresholds of all graphs of one order, in memory, for look-ups in a hot loop."""

from typing import NamedTuple

import numpy as np

from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.io.duck import Connection, plain_errors
from ggmcat.runtime.arrays import Ints
from ggmcat.store.identity import missing_row


class Thresholds(NamedTuple):
    order: int
    codes: Ints
    """Canonical, and sorted."""
    mlt: Ints
    """0 for a graph left undecided."""

    def of(self, codes: Ints) -> Ints:
        """The MLT of graphs in any labelling."""
        return self.mlt[self.places(canonical_codes(self.order, codes))]

    def places(self, canonical: Ints | int) -> Ints:
        """Where some canonical codes, or one, are in the table."""
        places = self.codes[:-1].searchsorted(canonical)
        if np.count_nonzero(self.codes[places] != canonical):
            raise missing_row()
        return places


def load_thresholds(connection: Connection, order: int) -> Thresholds:
    codes, thresholds = [], []
    with plain_errors():
        connection.execute(f"SELECT graph6, coalesce(mlt, 0) FROM graphs WHERE vertices = {order}")
        while records := connection.fetchmany(20_000):
            codes.append(np.array(graph6.decode([text for text, _ in records])[1]))
            thresholds.append(np.array([mlt for _, mlt in records], np.int8))
    if not codes:
        raise missing_row()
    unsorted = np.concatenate(codes)
    by_code = np.argsort(unsorted, kind="stable")  # linear, as the rows are stored in order
    return Thresholds(order, unsorted[by_code], np.concatenate(thresholds)[by_code])
