"""The one decorator through which ggmcat uses numba."""

import hashlib
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, overload

import numba
from numba.core import event

from ggmcat.runtime import notices
from ggmcat.runtime.errors import GgmcatError

Function = TypeVar("Function", bound=Callable[..., Any])

TESTED_NUMBA = ("0.61.", "0.68.")
"""The releases on which `compiler` has passed its tests. On any other it is not even imported."""

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^(?:from|import) (ggmcat[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)

_FASTMATH = {
    "strict": False,
    "fused": {"contract", "nsz"},
    "reordered": {"contract", "nsz", "reassoc"},
}


class _Announcer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        while notices.before_compiling:
            notices.before_compiling.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


if notices.before_compiling:  # only the command line asks, so no other program gains a listener
    event.register("numba:compile", _Announcer())

if numba.config.DISABLE_JIT:  # some kernels are written in LLVM's instructions, not in Python
    raise GgmcatError("ggmcat cannot run without numba's compiler; unset NUMBA_DISABLE_JIT.")


@overload
def jit(function: Function, /) -> Function: ...
@overload
def jit(**options: Any) -> Callable[[Function], Function]: ...
def jit(
    function: Any = None, /, *, allocates: bool = True, inline: bool = False, **options: Any
) -> Any:
    """Compile a kernel on first use, release the GIL in it and keep its machine code on disk.

    `_numba_options` lists the options. These two only gain speed, and need our own compiler:

    allocates : False if the kernel makes and returns no array. numba then counts no references,
        which can cost more than a small kernel's work.
    inline : copies the kernel into each of its callers.
    """
    if function is None:
        return partial(jit, allocates=allocates, inline=inline, **options)
    # numba names its cache files after the function and watches only the function's own file.
    # With the digest in the name, an edit to a callee in another file is a cache miss too.
    function.__qualname__ += "_" + source_digest(function.__module__)
    if numba.__version__.startswith(TESTED_NUMBA):
        from ggmcat.runtime.compiler import njit

        decorator = partial(njit, function, allocates=allocates, inline=inline)
    else:
        decorator = partial(numba.njit, function)
    try:
        return decorator(cache=True, **_numba_options(**options))
    except RuntimeError:  # With no writable folder, each process compiles for itself.
        return decorator(cache=False, **_numba_options(**options))


def _numba_options(
    *, arithmetic: str = "strict", assume_no_nan: bool = False, brief: bool = False
) -> dict[str, Any]:
    """numba's public options for ours.

    arithmetic : "strict" rounds as written, "fused" may join a product to a sum, and "reordered"
        may also add in any order, so that a sum can use vector instructions.
    assume_no_nan : lets `min` and `max` become one instruction. No check may rely on NaN there.
    brief : it runs for microseconds, so it keeps the GIL, which takes longer to hand over.
    """
    fastmath: Any = _FASTMATH[arithmetic]
    return {
        "nogil": not brief,
        "error_model": "numpy",
        "fastmath": {*(fastmath or ()), "nnan"} if assume_no_nan else fastmath,
    }


@cache
def interpreted(kernel: Any, callees: tuple[Any, ...] | None = None) -> Callable[..., Any]:
    """A kernel as plain Python, which spares a small job the wait for its compilation.

    The kernels that it calls become plain Python too: all of them, or only the `callees` given.
    """
    function = getattr(kernel, "py_func", kernel)
    scope = dict(function.__globals__)
    for name in function.__code__.co_names:
        if hasattr(scope.get(name), "py_func") and (callees is None or scope[name] in callees):
            scope[name] = interpreted(scope[name], callees)
    return FunctionType(function.__code__, scope, argdefs=function.__defaults__)


@cache
def source_digest(module: str) -> str:
    """A digest of a module's source and of all the ggmcat source that it imports."""
    pending = [module, "ggmcat.runtime.compiler"]  # which `jit` imports only when it is called
    seen = set(pending)
    while pending:
        fresh = set(_imports(pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return hashlib.sha256(b"".join(map(_source, sorted(seen)))).hexdigest()[:12]


def _imports(module: str) -> list[str]:
    """What may be modules in a module's top-level imports from ggmcat."""
    found = []
    for parent, names in _IMPORT.findall(_source(module)):
        found += [parent, *(parent + b"." + name for name in re.findall(rb"\w+", names))]
    return [name.decode() for name in found]


@cache
def _source(module: str) -> bytes:
    """The text of a module or of a package's `__init__.py`; empty if the name is neither."""
    place = _SOURCE_ROOT.joinpath(*module.split("."))
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""
