"""Where compiled kernels are kept. A cache that is read-only, full or damaged costs only time."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching

from pratfall.storage import cache_folder

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (pratfall[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PLUMBING = {"pratfall", "pratfall.errors", "pratfall.progress", "pratfall.storage"}  # they shape no result


class _Place:
    """By content. numba sees edits to a function's own file only, yet it inlines from others."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._digest, self._line = source_digest(function.__module__), function.__code__.co_firstlineno
        self._folder = cache_folder() / "kernels" / self._digest

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> "_Place":
        return cls(function)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Packing(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Place,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Packing

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # damage raises a dozen kinds, by which byte is wrong
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # it reads the index too, which may be damaged and read-only
            super().save_overload(signature, compiled)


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
    return [name for name in found if name not in _PLUMBING and _source(name)]
