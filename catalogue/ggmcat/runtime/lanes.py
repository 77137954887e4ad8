"""Eight numbers that a kernel treats as one, so that each operation is a vector instruction.

Our loops are often only a few dozen numbers long, and the compiler's own vector loops spend
most of that on setting up and on leftovers. Lanes have `+`, `-`, `*`, `/`, `abs`, `min` and `max`,
with each other or with a float. Rows that are read this way are padded to a whole number of lanes.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ggmcat.runtime.arrays import Floats

LANES = 8

Lanes = Any


def padded_zeros(rows: int, length: int) -> Floats:
    """Rows of at least this length, each starting on a 64-byte line of the processor's cache.

    A row takes an odd number of lines. With a power of two, the entries of a column would all be
    cached in the same few places, and would keep pushing each other out.
    """
    length = (-(-length // LANES) | 1) * LANES
    memory = np.zeros(rows * length + LANES)
    return memory[-memory.ctypes.data % 64 // 8 :][: rows * length].reshape(rows, length)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")  # as numba types them
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)  # as LLVM does
_FLAGS = ("contract", "nsz")  # the arithmetic that `jit` calls "fused"


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(places))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, cgutils.int32_t(0))
    return _shuffled(builder, first, [0] * LANES)


def _address(context: Any, builder: Any, kind: Any, matrix: Any, *index: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    wide = [builder.zext(each, cgutils.intp_t) for each in index]
    is_checked = context.enable_boundscheck
    return cgutils.get_item_pointer(context, builder, kind, array, wide, boundscheck=is_checked)


def _lanes_address(builder: Any, address: Any, row: Any, column: Any) -> Any:
    address(row, builder.add(column, column.type(LANES - 1)))  # for its check of the bounds, if any
    return builder.bitcast(address(row, column), _VECTOR.as_pointer())


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Extend a Python function of two numbers to lanes."""
    pairs = [(_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)]
    type_callable(function)(lambda _: lambda a, b: _LANES if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(
            lambda _, builder, __, values: emit(builder, *(_spread(builder, v) for v in values))
        )


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=_FLAGS)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define(operator.add, _add)
_define(operator.iadd, _add)
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FLAGS))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(max, _larger)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
type_callable(abs)(lambda _: lambda a: _LANES if a == _LANES else None)


@lower_builtin(abs, _LANES)
def _absolute(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{LANES}f64")
    return builder.call(function, values)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        for half in 4, 2, 1:
            swapped = _shuffled(builder, vector, [lane ^ half for lane in range(LANES)])
            vector = combine(builder, vector, swapped)
        return builder.extract_element(vector, cgutils.int32_t(0))

    return intrinsic(lambda context, lanes: (types.float64(_LANES), emit))


total = _reduction(_add)
largest = _reduction(_larger)
zeros: Any = intrinsic(lambda context: (_LANES(), lambda *_: _VECTOR(None)))


def _reader(read: Callable[..., Any], result: Callable[[Any], Any] = lambda matrix: _LANES) -> Any:
    """A kernel's function of a matrix, a row and a column. `read` gets the entries' addresses."""

    def typed(context: Any, matrix: Any, row: Any, column: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = partial(_address, context, builder, matrix, values[0])
            return read(builder, address, *values[1:])

        return result(matrix)(matrix, row, column), emit

    return intrinsic(typed)


@_reader
def load(builder: Any, address: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`."""
    return builder.load(_lanes_address(builder, address, row, column), align=8)


@partial(_reader, result=lambda matrix: types.UniTuple(matrix.dtype, LANES))
def indices(builder: Any, address: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]` as a tuple, for `pick`."""
    entries = [address(row, builder.add(column, column.type(lane))) for lane in range(LANES)]
    return cgutils.pack_array(builder, list(map(builder.load, entries)))


@_reader
def repeated(builder: Any, address: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every lane, with no test for a negative index."""
    return _spread(builder, builder.load(address(row, column)))


@_reader
def load_down(builder: Any, address: Any, row: Any, column: Any) -> Any:
    """`matrix[row : row + LANES, column]`."""
    rows = (builder.add(row, row.type(lane)) for lane in range(LANES))
    return _gathered(builder, [address(each, column) for each in rows])


@_reader
def pick(builder: Any, address: Any, row: Any, columns: Any) -> Any:
    """`matrix[row, columns]`."""
    return _gathered(builder, [address(row, j) for j in cgutils.unpack_tuple(builder, columns)])


def _gathered(builder: Any, addresses: list[Any]) -> Any:
    vector = _VECTOR(None)
    for lane, address in enumerate(addresses):
        vector = builder.insert_element(vector, builder.load(address), cgutils.int32_t(lane))
    return vector


def _typed_store(context: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = partial(_address, context, builder, matrix, values[0])
        builder.store(values[3], _lanes_address(builder, address, *values[1:3]), align=8)

    return types.none(matrix, row, column, lanes), emit


store: Any = intrinsic(_typed_store)
"""`matrix[row, column : column + LANES] = lanes`."""
