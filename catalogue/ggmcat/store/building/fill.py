"""Filling a new catalogue file, in steps that survive an interruption."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import create_mock_engine

from ggmcat.degrees.monodromy import count_solutions
from ggmcat.degrees.product import Stored
from ggmcat.graphs.enumeration import Classes, graph_classes, next_classes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import adjacency_of
from ggmcat.invariants.batch import Batch
from ggmcat.invariants.columns import column_values
from ggmcat.io.duck import Connection
from ggmcat.io.files import move_into_place
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.schema import graphs, metadata, ml_degrees, weak_samples, witnesses
from ggmcat.store.building.wishart_tables import (
    iris_graphs,
    wishart_priors,
    wishart_ratios,
    wishart_rows,
)
from ggmcat.store.degrees import stored_degrees
from ggmcat.store.loading import Columns, insert
from ggmcat.thresholds.ten_vertices import Witness
from ggmcat.thresholds.weak.samples import zero_completions

GRAPH_TABLES = [graphs.name, witnesses.name, weak_samples.name]
WISHART_TABLES = [wishart_priors.name, wishart_ratios.name, iris_graphs.name]

_COUNTS_PER_COMMIT = 64  # some seconds of work on 8 vertices
_GRAPHS_PER_PIECE = 8192
_GRAPHS_PER_COMMIT = 122_880  # one of DuckDB's row groups, which it writes once, compressed


def create_tables(connection: Connection) -> None:
    def execute(statement: Any, *_: Any, **__: Any) -> None:
        connection.execute(str(statement.compile(dialect=engine.dialect)))

    engine = create_mock_engine("duckdb://", execute)
    metadata.create_all(engine, checkfirst=False)


def fill_ml_degrees(connection: Connection, vertices: int, workers: Workers) -> None:
    """Count the solutions for each factor that `ggmcat_ml_degrees` lacks, in order."""
    factors = []
    for order in range(4, vertices + 1):
        batch = Batch(order, graph_classes(order), {})
        is_factor = batch.is_prime & (batch.degrees.max(axis=0) < order - 1)
        factors += [Graph(order, code) for code in batch.codes[is_factor].tolist()]
    committed, counts = _row_count(connection, ml_degrees.name), []
    for done, count in enumerate(workers.map(count_solutions, factors[committed:]), committed + 1):
        counts.append(count or 0)
        if len(counts) == _COUNTS_PER_COMMIT or done == len(factors):
            columns = {
                "graph6": [graph.graph6 for graph in factors[committed:done]],
                "vertices": [graph.order for graph in factors[committed:done]],
                "ml_degree": np.ma.masked_equal(counts, 0),
            }
            insert(connection, ml_degrees.name, [columns])
            committed, counts = done, []
        progress("Counting ML degrees", done, len(factors))


def fill_graphs(connection: Connection, max_vertices: int, folder: Path, workers: Workers) -> None:
    """Add the rows that `graphs` lacks. It is filled in order, so its length says which."""
    done = committed = _row_count(connection, graphs.name)
    levels = list(_levels(max_vertices, folder, workers))
    total = sum(len(classes.codes) for classes in levels)
    progress("Computing columns", done, total)
    waiting, piece_columns = [], partial(_piece_columns, stored_degrees(connection, "new"))
    for result in workers.map(piece_columns, _pieces(levels, done)):
        waiting.append(result)
        done += len(result[0]["graph6"])
        progress("Computing columns", done, total)
        if done - committed >= _GRAPHS_PER_COMMIT or done == total:
            connection.begin()
            for table, pieces in zip(GRAPH_TABLES, zip(*waiting, strict=True), strict=True):
                insert(connection, table, pieces)
            connection.commit()
            waiting, committed = [], done


def fill_wishart(connection: Connection, vertices: int, workers: Workers) -> None:
    if not _row_count(connection, wishart_priors.name):
        connection.begin()
        for table, columns in wishart_rows(vertices, workers):
            insert(connection, table.name, [columns])
        connection.commit()


def _row_count(connection: Connection, table: str) -> int:
    return connection.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0]


def _levels(max_vertices: int, folder: Path, workers: Workers) -> Iterator[Classes]:
    """The classes on 1, 2, … vertices. The last level is saved, as it is most of the work."""

    def mapper(order: int, function: Callable[[Any], Any], pieces: list[Any]) -> Iterator[Any]:
        for done, result in enumerate(workers.map(function, pieces), 1):
            progress(f"Enumerating {order} vertices", done, len(pieces))
            yield result

    codes, saved = graph_classes(0), folder / "classes.npz"
    for order in range(1, max_vertices + 1):
        if order == max_vertices and saved.exists():
            with np.load(saved) as arrays:
                classes = Classes(**arrays)
        else:
            classes = next_classes(order, codes, partial(mapper, order))
            if order == max_vertices:
                np.savez(folder / "saving.npz", **classes._asdict())
                move_into_place(folder / "saving.npz", saved)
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
    rows: list[tuple[int, str, str | None]] = []
    for places, data, completions in batch.weak_samples:
        is_plain = completions == zero_completions(adjacency_of(batch.rows[places]), data)
        texts = np.full(len(places), None)
        for index in np.flatnonzero(~is_plain.all(axis=(1, 2))):
            texts[index] = json.dumps(completions[index].tolist())
        rows += zip(places.tolist(), map(json.dumps, data.tolist()), texts, strict=True)
    if len(rows) < np.count_nonzero(batch.needs_sample):  # other graphs' weak_mlt rests on them
        raise GgmcatError("No sample was found for a maximal graph, so weak_mlt is not proved.")
    rows.sort()
    return {
        "graph6": [graph6_of_batch[place] for place, _, _ in rows],
        "data": [data for _, data, _ in rows],
        "completion": [completion for _, _, completion in rows],
    }


def witness_columns(graph6_of_batch: Any, found: list[Witness]) -> Columns:
    """The rows of the table `witnesses` for one batch of graphs."""
    return {
        "graph6": [str(graph6_of_batch[witness.graph]) for witness in found],
        "circuit": [Graph.from_adjacency(witness.circuit).graph6 for witness in found],
        "data": [json.dumps(witness.data.tolist()) for witness in found],
    }
