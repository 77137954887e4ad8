"""numba's compiler, spared the work that it would repeat. That halves the wait on a first run.

numba optimises every kernel and turns it into machine code, and then does both again inside each
kernel that calls it. Here only the outermost kernel, which Python calls, takes those two steps.

This overrides private parts of numba, so `jit` imports it only on the releases in `TESTED_NUMBA`.
Keep a new release in that list only if all the tests pass on it.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from llvmlite.binding import Linkage
from numba.core import caching, codegen, compiler, registry
from numba.core.types.misc import unliteral


def njit(function: Any, *, cache: bool, allocates: bool, inline: bool, **options: Any) -> "Kernel":
    """Like `numba.njit`. `jit` explains `allocates` and `inline`."""
    options["forceinline"] = inline
    options["no_cfunc_wrapper"] = True  # no kernel is passed around as a C function
    if not allocates:
        options["_nrt"] = False  # numba's runtime, which counts the references to each array
    kernel = Kernel(function, {}, options)
    if cache:
        kernel._cache = _ForgivingCache(function)
    return kernel


class _ForgivingCache(caching.FunctionCache):
    """If its files are damaged or its disk is full, it is emptied and the kernel is compiled."""

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """numba reads and writes each kernel inside this block."""
        try:
            yield
        except Exception:  # unpickling a damaged file can raise almost anything
            with suppress(OSError):
                self.flush()


class Kernel(registry.CPUDispatcher):
    """A compiled function. A kernel that calls it gets a second copy, which has no machine code."""

    def __init__(self, function: Any, types: dict[str, Any], options: dict[str, Any]) -> None:
        """numba passes these three when it unpickles a kernel. `types` fixes those of variables."""
        super().__init__(function, types, options | {"nopython": True}, _Compiler)

    @cached_property
    def as_callee(self) -> Any:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _Callee(self.py_func, self.locals, options, _CalleeCompiler)

    @property
    def _numba_type_(self) -> Any:
        return self.as_callee._numba_type_


class _Callee(registry.CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile once more for each constant that a caller passes, such as 0."""
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)


class _Flags(compiler.Flags):
    """numba compares its options at each operator that it meets, and its own way is slow."""

    def copy(self) -> Any:
        """numba compiles its own `min` or `np.empty` once for each copy that differs."""
        shared = super().copy()
        shared.no_cpython_wrapper = shared.release_gil = False  # these concern only the wrapper
        return shared

    def __hash__(self) -> int:
        return 0  # there are few distinct sets of options, so comparing them all is quickest

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, compiler.Flags) and bool(self._values == other._values)


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.flags = _Flags(self.state.flags)
        # Compiling makes millions of objects that live on, so collections would find little.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()

    # Python stores its call stack in small blocks, and makes a system call whenever the stack
    # grows into a new one. numba's deep recursion can do that a million times. Declaring a large
    # frame here makes Python allocate one block that is large enough for all of it.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=2**16)


class _CalleeCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _CalleeLibrary(codegen.JITCodeLibrary):
    """Code that is only ever linked into a caller's, and is optimised there."""

    def _optimize_final_module(self) -> None:
        if not hasattr(self, "_shared_module"):
            return super()._optimize_final_module()
        # Callers link the shared module, and may inline and drop its functions. Those of the final
        # module are declared to exist elsewhere, so LLVM makes no machine code for them.
        self._shared_module = self._final_module.clone()
        for shared, final in zip(
            self._shared_module.functions, self._final_module.functions, strict=True
        ):
            if not shared.is_declaration:
                final.linkage = Linkage.available_externally
                if shared.linkage == Linkage.external:
                    shared.linkage = Linkage.linkonce_odr
