"""The thresholds of all graphs of one order, in memory, for look-ups in a hot loop."""

import numpy as np

from ggmcat.graphs import graph6
from ggmcat.io.duck import Connection, plain_errors
from ggmcat.runtime.arrays import Ints
from ggmcat.store.identity import missing_row


class MltIndex:
    """`codes` holds the canonical codes, sorted, and `mlt` each one's MLT, or 0 if undecided."""

    def __init__(self, connection: Connection, order: int) -> None:
        sql = f"SELECT graph6, coalesce(mlt, 0) FROM graphs WHERE vertices = {order}"
        codes, thresholds = [], []
        with plain_errors():
            connection.execute(sql)
            while records := connection.fetchmany(20_000):
                codes.append(np.array(graph6.decode([text for text, _ in records])[1]))
                thresholds.append(np.array([mlt for _, mlt in records], np.int8))
        if not codes:
            raise missing_row()
        unsorted = np.concatenate(codes)
        by_code = np.argsort(unsorted, kind="stable")  # linear, as the rows are stored in order
        self.order = order
        self.codes, self.mlt = unsorted[by_code], np.concatenate(thresholds)[by_code]

    def places(self, canonical: Ints | int) -> Ints:
        """Where some canonical codes, or one, are in `codes`."""
        places = self.codes[:-1].searchsorted(canonical)
        if np.count_nonzero(self.codes[places] != canonical):
            raise missing_row()
        return places
