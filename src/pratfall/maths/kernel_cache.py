"""Where compiled kernels are kept. A cache that is read-only, full or damaged costs only time."""

import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize
from numba.core.types.containers import BaseNamedTuple, BaseTuple

from pratfall.errors import PratfallError
from pratfall.maths.digests import digest, function_digest, source_digest
from pratfall.storage import cache_folder, replacing

# A kernel reaches the operators of `Vec` and `Quat` through its arguments' types, without naming them.
_OPERATORS = "pratfall.maths.rotations"


class KernelCache:
    """Stands in for numba's own, which misses an edit to a callee in another file.

    Each specialisation is one file, named by its content, so that processes share the cache with no lock.
    """

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled
        self.cache_path = cache_folder() / "kernels"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature)
        try:
            return compiler.CompileResult._rebuild(context, *pickle.loads(path.read_bytes()))
        except Exception:  # damage raises a dozen kinds, by which byte is wrong
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            with suppress(PratfallError), replacing(self._path(signature)) as scratch:
                scratch.write_bytes(serialize.dumps(result._reduce()))

    def _path(self, signature: Any) -> Path:
        function = self._compiled.py_func
        key = digest(
            function_digest(function),
            sorted(self._compiled.targetoptions.items()),
            [_layout(argument) for argument in signature],
            source_digest(_OPERATORS),
            (sys.version, numba.__version__, self._compiled.targetctx.codegen().magic_tuple()),
        )
        return self.cache_path / f"{function.__name__}-{key}.nbc"


def _layout(argument: Any) -> object:
    """numba's name for a record has its fields and offsets, but that for a named tuple lacks its fields."""
    if isinstance(argument, BaseNamedTuple):
        return argument.instance_class, argument.fields, [_layout(each) for each in argument]
    return [_layout(each) for each in argument] if isinstance(argument, BaseTuple) else str(argument)
