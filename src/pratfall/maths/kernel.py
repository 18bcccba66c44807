"""The `kernel` decorator: numba compilation, cached by content."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from pratfall.maths.compiler.dispatcher import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first call. It releases the GIL, and division by zero gives inf or NaN.

    It cannot make an array, which spares it counting references to those that it is given.
    """
    return cast(Function, Kernel(function, allocates=False))


def allocating(function: Function) -> Function:
    """A kernel that makes arrays for its own use."""
    return cast(Function, Kernel(function, allocates=True))


def inlined(function: Function) -> Function:
    """For kernels' use only. numba cannot return a named tuple that holds a row, but it can paste one in."""
    return cast(Function, numba.njit(inline="always")(function))
