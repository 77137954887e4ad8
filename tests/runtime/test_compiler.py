import gc

import numba
import numpy as np
import pytest

from ggmcat.runtime.jit import TESTED_NUMBA

if not numba.__version__.startswith(TESTED_NUMBA):
    pytest.skip("numba's own compiler is in use", allow_module_level=True)

from numba.core import errors, targetconfig

from ggmcat.runtime import compiler


def kernel_of(function, **options):
    return compiler.Kernel(function, {}, options)


def has_machine_code(kernel):
    [result] = kernel.overloads.values()
    return bool(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def test_only_the_outermost_kernel_becomes_machine_code():
    inner = kernel_of(lambda n: np.ones(n))
    middle = kernel_of(lambda n: inner(n)[1:])
    outer = kernel_of(lambda n: len(inner(n)) + len(middle(n)))
    assert outer(4) == 7
    assert has_machine_code(outer)
    assert not has_machine_code(middle.as_callee) and not has_machine_code(inner.as_callee)
    # Python may still call a kernel that has served as a callee.
    assert middle(3).tolist() == [1, 1]


def test_a_callee_is_compiled_once_whatever_constants_it_is_given():
    inner = kernel_of(lambda span, flag: span[1] - span[0] + flag)
    assert kernel_of(lambda n: inner((0, n), True) + inner((n, 7), False))(3) == 8
    assert len(inner.as_callee.overloads) == 1


def test_an_error_raised_in_a_callee_reaches_python():
    def check(n):
        if n < 0:
            raise ValueError("negative")

    inner = kernel_of(check)
    with pytest.raises(ValueError, match="negative"):
        kernel_of(lambda n: inner(n))(-1)


def test_numba_compares_options_by_our_quick_rule(monkeypatch):
    seen, enter = [], targetconfig.ConfigStack.enter
    monkeypatch.setattr(
        targetconfig.ConfigStack, "enter", lambda *given: seen.append(given[1]) or enter(*given)
    )
    kernel_of(lambda: 1, fastmath=True)()
    kernel_of(lambda: 2, fastmath=True)()
    kernel_of(lambda: 3, fastmath=False)()
    first, second, third = (flags for flags in seen if isinstance(flags, compiler._Flags))
    assert first == second != third


def test_garbage_is_collected_again_after_a_failed_compilation():
    with pytest.raises(errors.TypingError):
        kernel_of(lambda n: n + "text")(1)
    assert gc.isenabled()
