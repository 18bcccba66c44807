"""The `kernel` decorator: numba compilation, cached by content, with progress on the first run."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from pratfall import progress
from pratfall.maths.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first call. It releases the GIL, and division by zero gives inf or NaN.

    It cannot make an array, which spares it counting references to those that it is given.
    """
    return _compiled(function, _nrt=False)


def allocating(function: Function) -> Function:
    """A kernel that makes arrays for its own use."""
    return _compiled(function, _nrt=True)


def _compiled(function: Function, **options: bool | str) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """For kernels' use only. numba cannot return a named tuple that holds a row, but it can paste one in."""
    return cast(Function, numba.njit(inline="always")(function))


class _CompileProgress(event.Listener):  # type: ignore[misc]
    """Shows a task while one of our kernels, with all that it calls, is being compiled."""

    def __init__(self) -> None:
        self._depth = 0
        self._task = ExitStack()
        self._advance: progress.Advance | None = None

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if self._depth == 0 and (function.__module__ or "").startswith("pratfall."):
            title = f"Compiling {function.__name__.strip('_')} (first run only)"
            self._advance = self._task.enter_context(progress.task(title))
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._advance:
            self._advance(1)
        if self._depth == 0:
            self._advance = None
            self._task.close()


event.register("numba:compile", _CompileProgress())
