"""nauty's first step, compiled for many graphs at once. It is ten times as fast as a call to nauty.

nauty splits the vertices into ordered cells, until all those of a cell have as many neighbours in
each cell. Its canonical form keeps the order of these cells. For nine graphs in ten, a cell holds
only twins, which can be swapped at will, and so the cells give that form and all the symmetries.

McKay (1981), Practical graph isomorphism, Algorithm 2.5.
"""

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit


def refined(rows: Ints) -> Ints:
    """Three rows: each graph's code in the order of its cells, its automorphisms and its orbits.

    The number of automorphisms is 0 unless each cell holds only twins.
    """
    found, scratch = np.empty((3, len(rows)), np.int64), np.zeros((3, rows.shape[1]), np.int64)
    refine_each(np.ascontiguousarray(rows, np.int64), found, scratch)
    return found


@jit(allocates=False)
def refine_each(rows: Ints, found: Ints, scratch: Ints) -> None:
    cells, ranked, by_count = scratch[0], scratch[1], scratch[2]
    for graph in range(len(rows)):
        neighbours = rows[graph]
        _refine(neighbours, cells, by_count)
        place, automorphisms, orbits = 0, 1, 0
        while place < len(neighbours):
            cell = rest = cells[place]
            first, orbits = lowest(cell), orbits + 1
            while rest:
                ranked[place] = vertex = lowest(rest)
                differences = (neighbours[vertex] ^ neighbours[first]) & ~(1 << vertex | 1 << first)
                automorphisms *= 0 if differences else popcount(rest)
                place, rest = place + 1, rest & rest - 1
        code = 0
        for j in range(len(neighbours)):
            for i in range(j):
                code = code << 1 | neighbours[ranked[j]] >> ranked[i] & 1
        found[0, graph], found[1, graph], found[2, graph] = code, automorphisms, orbits


@jit(allocates=False, inline=True)
def _refine(neighbours: Ints, cells: Ints, by_count: Ints) -> None:
    """Make `cells[k]` the cell that starts at place k. Every choice here is the one nauty makes.

    The bitmasks `active` and `large` hold the places of the cells that have yet to split the
    others, and of those with several vertices. The search for an active one starts at `hint`.
    """
    cells[0] = (1 << len(neighbours)) - 1
    active, large, hint = 1, int(len(neighbours) > 1), 0
    while active and large:
        place = lowest(active >> hint << hint or active)
        active ^= 1 << place
        splitter, unsplit = cells[place], large
        is_single = popcount(splitter) == 1
        while unsplit:
            start, unsplit = lowest(unsplit), unsplit & unsplit - 1
            counts, rest = 0, cells[start]
            while rest:
                # The neighbours of a single vertex come first, and otherwise the lowest counts.
                count = popcount(neighbours[lowest(rest)] & splitter) ^ is_single
                by_count[count] |= rest & -rest
                counts, rest = counts | 1 << count, rest & rest - 1
            was_active, place, largest = active >> start & 1, start, start
            while counts:
                count, counts = lowest(counts), counts & counts - 1
                cells[place], by_count[count] = by_count[count], 0
                size = popcount(cells[place])
                active, large = active | 1 << place, large & ~(1 << place) | (size > 1) << place
                largest = place if size > popcount(cells[largest]) else largest
                hint = place if size == 1 and place > start else hint
                place += size
            if not was_active:  # then the largest part would split nothing that the others do not
                active ^= 1 << largest
                hint = start if is_single and largest == start + 1 else hint
