"""Kernels that load quickly from numba's cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Unprepared:
    """numba's target, whose `refresh` prepares only for running code and not for compiling it."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)

    def refresh(self) -> None:
        rtsys.initialize(self._target)


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _Unprepared(target_context))  # type: ignore[no-untyped-call]


def plain_kernel(function: _Function) -> _Function:
    """Compile as `njit(cache=True, nogil=True)` does, for a function of numbers and arrays alone.

    Before it reads its cache, numba imports all that it can compile, with scipy's linear algebra. That
    takes longer than a search. Only code that hashes, draws random numbers or calls BLAS needs it.
    """
    kernel: Any = njit(cache=True, nogil=True)(function)
    kernel._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, kernel)
