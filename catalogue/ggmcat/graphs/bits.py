"""Kernels on sets of vertices, held as the bits of one integer."""

from typing import Any

from numba import int64
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def popcount(context: Any, mask: Any) -> Any:
    """The size of a set: one instruction, for use inside kernels."""
    return int64(int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest(context: Any, mask: Any) -> Any:
    """The first vertex of a set: one instruction, for use inside kernels."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return int64(int64), emit


@intrinsic
def bit_length(context: Any, mask: Any) -> Any:
    """One more than the last vertex of a set, or 0 if it is empty: for use inside kernels."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return int64(int64), emit
