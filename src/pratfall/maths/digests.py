"""Hashes of our own code, which key what it has computed in the cache."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (pratfall[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# A docstring or a comment, or else a string, which may hold what looks like one.
_PROSE = re.compile(
    r'''(?:\A|(?<=:\n)) *""".*?"""|#[^\n]*|(?P<string>(?P<quote>"""|"|')(?:\\.|.)*?(?P=quote))''', re.DOTALL
)
# These shape no result.
_PLUMBING = {"pratfall", *(f"pratfall.{name}" for name in ("errors", "progress", "storage", "maths.kernel"))}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def source_digest(module: str) -> str:
    """Of a module of ours and of all that it imports from us. Comments do not count."""
    seen, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in seen:
            seen.add(name)
            waiting += _imports(name)
    return digest(*(_source(name) for name in sorted(seen)))


@cache
def function_digest(function: Callable[..., Any]) -> str:
    """Of a kernel's bytecode, and of every constant and kernel that it names. Comments do not count."""
    codes = list(_codes(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    named = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return digest(
        function.__module__,
        function.__qualname__,
        [_bytecode(code, function.__doc__) for code in codes],
        [(name, _described(value, names)) for name, value in named if _plain(value) is not function],
        _described((function.__defaults__, *enclosed), names),
    )


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _bytecode(code: CodeType, docstring: str | None) -> object:
    constants = [None if each is docstring or isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_argcount, code.co_names, code.co_varnames, _described(tuple(constants), [])


def _plain(value: object) -> object:
    """A kernel's Python function, or any other value as it is."""
    return value if isinstance(value, ModuleType) else getattr(value, "py_func", value)


def _described(value: Any, attributes: list[str]) -> object:
    """All that numba freezes into the code of a kernel that names `value`, and perhaps its `attributes`."""
    if isinstance(value, ModuleType):
        ours = vars(value) if value.__name__.startswith("pratfall.") else {}
        return value.__name__, [(name, _described(ours[name], [])) for name in attributes if name in ours]
    if hasattr(value, "py_func"):
        return function_digest(value.py_func), sorted(value.targetoptions.items())
    if isinstance(value, type | FunctionType):
        members = getattr(value, "_fields", None), getattr(value, "__members__", None)
        return value.__module__, value.__qualname__, members, getattr(value, "_field_defaults", None)
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, tuple):
        return _described(type(value), []), [_described(each, attributes) for each in value]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


@cache
def _source(module: str) -> str:
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            return without_prose(path.read_text(encoding="utf-8"))
    return ""


def without_prose(source: str) -> str:
    """`ast` would take half a second of every start."""
    code = _PROSE.sub(lambda found: found["string"] or "", source)
    return "\n".join(line.rstrip() for line in code.splitlines() if line.strip())


@cache
def _imports(module: str) -> list[str]:
    found = []
    for package, names in _IMPORT.findall(_source(module)):
        found += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in found if name not in _PLUMBING and _source(name)]
