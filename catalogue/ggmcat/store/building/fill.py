"""Filling a new catalogue file, in steps that survive an interruption."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Table

from ggmcat.degrees.monodromy import count_solutions
from ggmcat.degrees.product import Stored
from ggmcat.graphs.enumeration import Classes, graph_classes, next_classes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import adjacency_of
from ggmcat.invariants.batch import Batch
from ggmcat.invariants.columns import column_values
from ggmcat.io.duck import Connection
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.store.building import schema
from ggmcat.store.building.wishart_tables import wishart_rows
from ggmcat.store.identity import stored_degrees
from ggmcat.store.loading import Columns, insert
from ggmcat.thresholds.ten_vertices import Witness
from ggmcat.thresholds.weak.samples import zero_completions

GRAPH_TABLES = [schema.graphs, schema.witnesses, schema.weak_samples]
WISHART_TABLES = [schema.wishart_priors, schema.wishart_ratios, schema.iris_graphs]

_COUNTS_PER_COMMIT = 64  # some seconds of work on 8 vertices
_GRAPHS_PER_PIECE = 8192
_GRAPHS_PER_COMMIT = 122_880  # one of DuckDB's row groups, which it writes once, compressed


def fill_ml_degrees(connection: Connection, vertices: int, workers: Workers) -> None:
    """Count the solutions for each factor that `ggmcat_ml_degrees` lacks, in order."""
    factors = []
    for order in range(4, vertices + 1):
        batch = Batch(order, graph_classes(order), {})
        is_factor = batch.is_prime & (batch.degrees.max(axis=0) < order - 1)
        factors += [Graph(order, code) for code in batch.codes[is_factor].tolist()]
    committed, counts = _row_count(connection, schema.ml_degrees), []
    for done, count in enumerate(workers.map(count_solutions, factors[committed:]), committed + 1):
        counts.append(count or 0)
        if len(counts) == _COUNTS_PER_COMMIT or done == len(factors):
            columns = {
                "graph6": [graph.graph6 for graph in factors[committed:done]],
                "vertices": [graph.order for graph in factors[committed:done]],
                "ml_degree": np.ma.masked_equal(counts, 0),
            }
            insert(connection, schema.ml_degrees.name, [columns])
            committed, counts = done, []
        progress("Counting ML degrees", done, len(factors))


def fill_graphs(connection: Connection, max_vertices: int, workers: Workers) -> None:
    """Add the rows that `graphs` lacks. It is filled in order, so its length says which."""
    done = _row_count(connection, schema.graphs)
    levels = list(_levels(max_vertices, workers))
    total = sum(len(classes.codes) for classes in levels)
    progress("Computing columns", done, total)
    waiting, piece_columns = [], partial(_piece_columns, stored_degrees(connection, "new"))
    for result in workers.map(piece_columns, _pieces(levels, done)):
        waiting.append(result)
        done += len(result[0]["graph6"])
        progress("Computing columns", done, total)
        if done % _GRAPHS_PER_COMMIT == 0 or done == total:
            connection.begin()
            for table, pieces in zip(GRAPH_TABLES, zip(*waiting, strict=True), strict=True):
                insert(connection, table.name, pieces)
            connection.commit()
            waiting = []


def fill_wishart(connection: Connection, vertices: int, workers: Workers) -> None:
    if not _row_count(connection, schema.wishart_priors):
        connection.begin()
        for table, columns in wishart_rows(vertices, workers):
            insert(connection, table.name, [columns])
        connection.commit()


def _row_count(connection: Connection, table: Table) -> int:
    return connection.execute(f"SELECT count(*) FROM {table.name}").fetchall()[0][0]


def _levels(max_vertices: int, workers: Workers) -> Iterator[Classes]:
    """The classes on 1, 2, … vertices."""

    def mapper(order: int, function: Callable[[Any], Any], pieces: list[Any]) -> Iterator[Any]:
        for done, result in enumerate(workers.map(function, pieces), 1):
            progress(f"Enumerating {order} vertices", done, len(pieces))
            yield result

    codes = graph_classes(0)
    for order in range(1, max_vertices + 1):
        classes = next_classes(order, codes, partial(mapper, order))
        codes = classes.codes
        yield classes


def _pieces(levels: list[Classes], skipped: int) -> Iterator[tuple[int, Classes]]:
    """Slices of each level after the first `skipped` graphs. None straddles two row groups."""
    position = 0
    for order, classes in enumerate(levels, 1):
        start = max(skipped - position, 0)
        while start < len(classes.codes):
            end = start + _GRAPHS_PER_PIECE - (position + start) % _GRAPHS_PER_PIECE
            yield order, classes.take(slice(start, end))
            start = end
        position += len(classes.codes)


def _piece_columns(stored: Stored, piece: tuple[int, Classes]) -> tuple[Columns, ...]:
    order, classes = piece
    batch = Batch(order, classes.codes, stored, classes)
    values = column_values(batch)
    names, (_, found) = values["graph6"], batch.exact_thresholds
    return values, witness_columns(names, found), _weak_sample_columns(names, batch)


def _weak_sample_columns(graph6_of_batch: Any, batch: Batch) -> Columns:
    rows: list[tuple[str, str, str | None]] = []
    for places, data, completions in batch.weak_samples:
        plain = zero_completions(adjacency_of(batch.rows[places]), data)
        for place, sample, completion, zeros in zip(places, data, completions, plain, strict=True):
            text = None if np.array_equal(completion, zeros) else json.dumps(completion.tolist())
            rows.append((graph6_of_batch[place], json.dumps(sample.tolist()), text))
    if len(rows) < np.count_nonzero(batch.needs_sample):  # other graphs' weak_mlt rests on them
        raise GgmcatError("No sample was found for a maximal graph, so weak_mlt is not proved.")
    rows.sort()
    return {name: [row[k] for row in rows] for k, name in enumerate(schema.weak_samples.c.keys())}


def witness_columns(graph6_of_batch: Any, found: list[Witness]) -> Columns:
    """The rows of the table `witnesses` for one batch of graphs."""
    return {
        "graph6": [str(graph6_of_batch[witness.graph]) for witness in found],
        "circuit": [Graph.from_adjacency(witness.circuit).graph6 for witness in found],
        "data": [json.dumps(witness.data.tolist()) for witness in found],
    }
