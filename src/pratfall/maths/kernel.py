"""The `kernel` decorator: numba compilation, cached by content, with progress on the first run."""

import hashlib
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from pratfall import progress
from pratfall.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (pratfall[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first call. It releases the GIL, and division by zero gives inf or NaN.

    It cannot make an array, which spares it counting references to those that it is given.
    """
    return _compiled(function, _nrt=False)


def allocating(function: Function) -> Function:
    """A kernel that makes arrays for its own use."""
    return _compiled(function, _nrt=True)


def _compiled(function: Function, **options: bool | str) -> Function:
    # numba notices edits to a function's own file only, yet it inlines callees and constants from others.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder() / "kernels" / source_digest(function.__module__))
    try:
        options |= {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def inlined(function: Function) -> Function:
    """For kernels' use only. numba cannot return a named tuple that holds a row, but it can paste one in."""
    return cast(Function, numba.njit(inline="always")(function))


@cache
def source_digest(module: str) -> str:
    """A hash of a module of ours and of all that it imports from us, to key what it computes."""
    seen, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in seen:
            seen.add(name)
            waiting += _imports(name)
    return hashlib.sha256("".join(_source(name) for name in sorted(seen)).encode()).hexdigest()[:16]


@cache
def _source(module: str) -> str:
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            return path.read_text(encoding="utf-8")
    return ""


@cache
def _imports(module: str) -> list[str]:
    found = []
    for package, names in _IMPORT.findall(_source(module)):
        found += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in found if _source(name)]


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
