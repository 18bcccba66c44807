"""The user's cache folder, and writing a file so that it is whole or absent."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from pratfall.errors import PratfallError, unknown_name

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    """Where downloads and compiled kernels are kept. `PRATFALL_CACHE` overrides it."""
    return Path(os.environ.get("PRATFALL_CACHE") or platformdirs.user_cache_dir("pratfall"))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path, with the same suffix, that takes the place of `path` if the block succeeds."""
    target = Path(path)
    scratch = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise PratfallError(f"{target}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise PratfallError(f"{path}: cannot read: {error.strerror or error}") from error


def checked_suffix(path: PathLike, what: str, valid: Collection[str]) -> str:
    """The path's suffix in lower case, which must be one of the `valid` formats for a `what`."""
    if not isinstance(path, str | os.PathLike):
        raise PratfallError(f"the path of a {what} must be text or a Path, not {path!r}")
    suffix = Path(path).suffix.lower()
    if suffix not in valid:
        raise PratfallError(f"{path}: {unknown_name(f'{what} format', suffix, valid)}")
    return suffix
