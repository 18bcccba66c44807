"""The user's cache folder, and writing a file so that it is whole or absent."""

import codecs
import gzip
import io
import os
import uuid
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from pratfall.errors import PratfallError, unknown_name

PathLike = str | os.PathLike[str]

MOST_UNPACKED_BYTES = 2**30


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
    """A gzipped file is unpacked."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise PratfallError(f"{path}: cannot read: {error.strerror or error}") from error
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PratfallError(f"{path}: damaged gzip data: {error}") from None
        if len(data) > MOST_UNPACKED_BYTES:
            raise PratfallError(f"{path}: unpacks to more than {MOST_UNPACKED_BYTES} bytes")
    return data


def plain_name(path: PathLike) -> Path:
    """The path without a last `.gz`."""
    return Path(path).with_suffix("") if Path(path).suffix.lower() == ".gz" else Path(path)


def read_text(path: PathLike) -> str:
    return decoded_text(read_bytes(path))


def decoded_text(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 or Windows-1252, with any line ends."""
    try:
        text = data.decode(
            "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_writable(path: PathLike) -> None:
    """Refuse now, and not after long work, a file that could not be written."""
    target = Path(path)
    folder = next((parent for parent in target.absolute().parents if parent.exists()), target)
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        cause = "it is a folder" if target.is_dir() else f"{folder} is not a folder that can be written to"
        raise PratfallError(f"{target}: cannot write: {cause}")


def checked_suffix(path: PathLike, what: str, valid: Collection[str]) -> str:
    """The path's suffix in lower case, which must be one of the `valid` formats for a `what`."""
    if not isinstance(path, str | os.PathLike):
        raise PratfallError(f"the path of a {what} must be text or a Path, not {path!r}")
    suffix = Path(path).suffix.lower()
    if suffix not in valid:
        raise PratfallError(f"{path}: {unknown_name(f'{what} format', suffix, valid)}")
    return suffix
