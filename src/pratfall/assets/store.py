"""The cache of arrays that are slow to work out, such as those parsed from the body data.

Each entry is one zip file, so it appears whole or not at all, and its checksums reveal damage.
"""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from pratfall import progress
from pratfall.errors import PratfallError
from pratfall.maths.digests import digest
from pratfall.storage import cache_folder, replacing

Arrays = dict[str, NDArray[Any]]
Files = Mapping[str, bytes]
POLL_INTERVAL = 0.2  # s


def cached_arrays(archive: Path, title: str, label: str, parse: Callable[[Files], Arrays]) -> Arrays:
    """`parse` of the files in an installed zip, worked out once. `label` must change when `parse` does."""
    folder = cache_folder().absolute() / "assets"
    with _installed(archive, title) as opened:
        key = f"{archive.stem}-{digest(label, [(each.filename, each.CRC) for each in opened.infolist()])}"
    if (arrays := _read_arrays(path := folder / f"{key}.npz")) is not None:
        return arrays
    try:
        with progress.showing(), _locked(folder / f"{key}.lock", title):
            if (arrays := _read_arrays(path)) is None:
                with progress.task(f"Preparing the {title} (first run only)"):
                    with _installed(archive, title) as opened:
                        files = {name: opened.read(name) for name in opened.namelist()}
                    _write_arrays(path, arrays := parse(files))
    except OSError as error:
        raise PratfallError(
            f"{folder}: cannot write the cache: {error.strerror or error}. Set PRATFALL_CACHE to move it."
        ) from error
    return arrays


def remembered(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """For what is quick enough to work out again if the cache cannot be written."""
    if (arrays := _read_arrays(path)) is None:
        arrays = compute()
        with suppress(PratfallError):
            _write_arrays(path, arrays)
    return arrays


@contextmanager
def _installed(archive: Path, title: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as opened:
            yield opened
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise PratfallError(
            f"{archive}: cannot read the {title}: {error}. Install Pratfall again."
        ) from error


@contextmanager
def _locked(path: Path, title: str) -> Iterator[None]:
    """The system drops this lock when its holder dies, so an interrupted run blocks nobody."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    if not _acquired(lock):
        with progress.task(f"Waiting for another process to prepare the {title}") as advance:
            while not _acquired(lock):
                advance(0)
    try:
        yield
    finally:
        lock.release()


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=POLL_INTERVAL)
    except Timeout:
        return False
    return True


def _write_archive(path: Path, files: Files) -> None:
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.comment = str(len(files)).encode()


def _read_archive(path: Path) -> Files | None:
    """None if it is absent or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
            # No checksum covers the directory, where damage can hide entries.
            return files if int(archive.comment) == len(files) else None
    except Exception:  # zipfile raises a dozen kinds, by which byte is wrong
        return None


def _read_arrays(path: Path) -> Arrays | None:
    files = _read_archive(path)
    if files is None:
        return None
    return {name.removesuffix(".npy"): np.load(io.BytesIO(content)) for name, content in files.items()}


def _write_arrays(path: Path, arrays: Arrays) -> None:
    _write_archive(path, {f"{name}.npy": _packed(array) for name, array in arrays.items()})


def _packed(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
