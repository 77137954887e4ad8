"""A Cholesky factor and an inverse of any size, for kernels: LAPACK takes the large ones.

numba's own `np.linalg` would copy each matrix, raise where it is not definite, and add seconds to
the compilation. Matrices are C-contiguous, and only their leading `size` rows and columns count.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from ggmcat.linalg.cholesky import cholesky, invert
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

_LARGEST_SMALL = 24  # up to here, calling LAPACK costs more than it saves


def _routine(name: str) -> Any:
    """scipy's LAPACK routine with arguments (uplo, n, a, lda, info), as f(matrix, size) → info."""
    # Machine code that refers to a symbol can be cached, unlike code that holds an address.
    symbol = f"ggmcat_{name}"
    binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_lapack", name))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix, integer = context.make_array(signature.args[0]), ir.IntType(32)
        matrix = matrix(context, builder, arguments[0])
        upper = ir.IntType(8)(ord("U"))  # Fortran's upper triangle is C's lower one
        size = builder.trunc(arguments[1], integer)
        stride = builder.trunc(builder.extract_value(matrix.shape, 1), integer)
        pointers = [cgutils.alloca_once_value(builder, x) for x in (upper, size, stride, size)]
        pointers.insert(2, matrix.data)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), pointers)
        return builder.load(pointers[-1])

    return intrinsic(lambda _, matrix, size: (types.int32(matrix, types.int64), emit))


_dpotrf, _dpotri = _routine("dpotrf"), _routine("dpotri")


@jit(allocates=False)
def factorise(matrix: Floats, size: int) -> bool:
    """Overwrite the lower triangle with L, where LLᵀ = matrix; False if it is not definite."""
    if size <= _LARGEST_SMALL:
        return cholesky(matrix, size)
    return _dpotrf(matrix, size) == 0 and matrix[size - 1, size - 1] > 0.0  # NaN fails too


@jit(allocates=False)
def invert_factor(factor: Floats, inverse: Floats, size: int) -> None:
    """Write (LLᵀ)⁻¹, both triangles, to `inverse`. The factor is used up."""
    if size <= _LARGEST_SMALL:
        invert(factor, inverse, size)
        return
    _dpotri(factor, size)
    for i in range(size):
        for j in range(i + 1):
            inverse[i, j] = inverse[j, i] = factor[i, j]
