"""The user's cache folder, reading files as people save them, and writing them whole or not at all."""

import gzip
import io
import logging
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from pratfall.errors import PratfallError, unknown_name

PathLike = str | os.PathLike[str]

LARGEST_FILE = 2**32  # bytes, which is also a GLB's own limit
LARGEST_STREAM = 2**28  # bytes, of what has no size until it is read

_waiting: ContextVar[list[tuple[Path, Path]] | None] = ContextVar("waiting", default=None)
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)
_watcher: ContextVar[Callable[[Path], None] | None] = ContextVar("watcher", default=None)

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it takes an empty file for a damaged one


def cache_folder() -> Path:
    """Where downloads and compiled kernels are kept. `PRATFALL_CACHE` overrides it."""
    return Path(os.environ.get("PRATFALL_CACHE") or platformdirs.user_cache_dir("pratfall"))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path, with the same suffix, that takes the place of `path` if the block succeeds."""
    given = Path(path)
    _refuse_input(given)
    with ExitStack() as cleaning, _writing(given):
        target = Path(os.path.realpath(given))  # a link stays one
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a folder" if target.is_dir() else "it is not a plain file")
        scratch = target.parent / f".{uuid.uuid4().hex}{given.suffix}"
        cleaning.callback(_discard, scratch)
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())  # some disks say only now that they are full
        with suppress(OSError):
            shutil.copymode(target, scratch)
        if (waiting := _waiting.get()) is None:
            scratch.replace(target)
        else:
            waiting.append((scratch, target))
            cleaning.pop_all()


@contextmanager
def together() -> Iterator[None]:
    """The files of the block take their places at its end. None does if one cannot be written."""
    waiting: list[tuple[Path, Path]] = []
    token = _waiting.set(waiting)
    try:
        yield
        for scratch, target in waiting:
            with _writing(target):
                scratch.replace(target)
    finally:
        _waiting.reset(token)
        for scratch, _ in waiting:
            _discard(scratch)


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """In this block, or a function that it decorates, a file that has been read cannot be written."""
    token = _inputs.set(set() if (outer := _inputs.get()) is None else outer)
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def watching_inputs(watcher: Callable[[Path], None] | None) -> Iterator[None]:
    """In this block, `watcher` is told of each file before it is read or looked for."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def note_input(path: Path) -> None:
    """Of a file whose content or absence shapes the result."""
    if (watcher := _watcher.get()) and not path.is_relative_to(cache_folder()):
        watcher(path.absolute())


def stored_bytes(path: Path) -> bytes:
    """As they are on the disk."""
    note_input(path)
    if (inputs := _inputs.get()) is not None and not path.is_relative_to(cache_folder()):
        inputs.add(path)
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe or a device, which may never end
        if size > LARGEST_FILE or len(data := file.read(size or LARGEST_STREAM + 1)) > (
            size or LARGEST_STREAM
        ):
            raise OSError(0, f"it is larger than {(LARGEST_FILE if size else LARGEST_STREAM) >> 20} MiB")
    return data


def read_bytes(path: PathLike) -> bytes:
    """A gzipped file is unpacked."""
    try:
        data = stored_bytes(Path(path))
    except (OSError, ValueError) as error:
        raise PratfallError(f"{path}: cannot read: {getattr(error, 'strerror', None) or error}") from error
    if data.startswith(b"\x1f\x8b"):
        most = most_unpacked(len(data))
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PratfallError(f"{path}: damaged gzip data: {error}") from None
        if len(data) > most:
            raise PratfallError(f"{path}: it unpacks to more than {most >> 20} MiB")
    return data


def most_unpacked(packed: int) -> int:
    """The bytes that so many may unpack to. Real files are well within this, and a bomb is not."""
    return min(2**26 + 50 * packed, 2**30)


def plain_name(path: PathLike) -> Path:
    """Its name as text whatever the locale, without a last `.gz`. It is for naming, and not to open."""
    name = Path(name_as_text(Path(path)))
    return Path(path).parent / (name.stem if name.suffix.lower() == ".gz" else name)


def name_as_text(path: Path) -> str:
    """Python keeps the bytes of a name that the locale cannot read as surrogates, which no file can hold."""
    return decoded_text(path.name.encode("utf-8", "surrogateescape"))


def read_text(path: PathLike) -> str:
    return decoded_text(read_bytes(path))


def decoded_text(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 or Windows-1252, with any line ends."""
    # Here, as they take a tenth of a second. ftfy's codec also takes the five bytes that Windows-1252 lacks.
    import ftfy.bad_codecs  # noqa: F401
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "sloppy-windows-1252"]).unicode_markup
    return io.StringIO(text, newline=None).read()


def check_writable(path: PathLike) -> None:
    """Refuse now, and not after long work, a file that could not be written."""
    _refuse_input(target := Path(path))
    folder = next((parent for parent in target.absolute().parents if parent.exists()), target)
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        cause = "it is a folder" if target.is_dir() else f"{folder} is not a folder that can be written to"
        raise PratfallError(f"{target}: cannot write: {cause}")


def checked_suffix(path: PathLike, what: str, valid: Collection[str]) -> str:
    """The path's suffix in lower case, which must be one of the `valid` formats for a `what`."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise PratfallError(f"the path of a {what} must be text or a Path, not {path!r}")
    suffix = Path(path).suffix.lower()
    if suffix not in valid:
        raise PratfallError(f"{path}: {unknown_name(f'{what} format', suffix, valid)}")
    return suffix


def _refuse_input(target: Path) -> None:
    for each in _inputs.get() or ():
        with suppress(OSError, ValueError):
            if target.samefile(each):
                raise PratfallError(f"{target}: the output would replace the input")


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PratfallError(f"{target}: cannot write: {error.strerror or error}") from error


def _discard(scratch: Path) -> None:
    with suppress(OSError):
        scratch.unlink()
