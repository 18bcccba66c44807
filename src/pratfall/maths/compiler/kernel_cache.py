"""Where compiled kernels are kept. A cache that is read-only, full or damaged costs only time.

Each is one file, named by what it was made from, so that processes share the cache with no lock.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba.core import serialize

from pratfall.storage import cache_folder

Kept = TypeVar("Kept")


def load(name: str, rebuild: Callable[..., Kept]) -> Kept | None:
    try:
        # zlib's checksum finds damage, on which LLVM would crash.
        parts = pickle.loads(zlib.decompress((cache_folder() / "kernels" / name).read_bytes()))
    except (OSError, zlib.error):
        return None
    return rebuild(*parts)


def save(name: str, parts: tuple[Any, ...]) -> None:
    """A file that is cut short, or that two processes write at once, fails its checksum and is made again."""
    with suppress(OSError):
        (folder := cache_folder() / "kernels").mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(zlib.compress(serialize.dumps(parts), 0))
