"""Reads a zip on a web server: by HTTP range where the server allows it, and else by a resumable download."""

import hashlib
import http.client
import io
import re
import time
import urllib.error
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pratfall import progress
from pratfall.errors import PratfallError

BLOCK = 2**18  # bytes
TIMEOUT, TRIES, PAUSE = 60.0, 4, 0.3  # s without a byte; for one range; s, doubled each time
NETWORK_ERRORS = (OSError, http.client.HTTPException)


@contextmanager
def remote_zip(url: str, scratch: Path) -> Iterator[zipfile.ZipFile]:
    """`scratch` is a folder for the whole file, if that is needed. It is kept until the block succeeds."""
    if not re.match(r"https?://", url):
        raise PratfallError(f"the address must start with http:// or https://, not {url!r}")
    whole = scratch / f".{hashlib.sha256(url.encode()).hexdigest()[:16]}.zip"
    try:
        size = None if whole.exists() else _size_if_ranged(url)
        if size is None and not whole.exists():
            _download(url, whole)
        with zipfile.ZipFile(
            whole if size is None else io.BufferedReader(_Ranged(url, size), BLOCK)
        ) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        whole.unlink(missing_ok=True)
        raise PratfallError(f"{url}: not a sound zip file: {error}") from None
    except (*NETWORK_ERRORS, ValueError) as error:
        raise PratfallError(
            f"{url}: {error}. Run the command again to go on from where it stopped."
        ) from None
    whole.unlink(missing_ok=True)


class _Ranged(io.RawIOBase):
    def __init__(self, url: str, size: int) -> None:
        self._url, self._size, self._place = url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._place = max((0, self._place, self._size)[whence] + offset, 0)
        return self._place

    def readinto(self, buffer: Any) -> int:
        end = min(self._place + len(buffer), self._size)
        data = _range(self._url, self._place, end) if end > self._place else b""
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)


def _open(url: str, span: str) -> Any:
    headers = {"Range": f"bytes={span}", "User-Agent": "pratfall"}
    return urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=TIMEOUT)


def _size_if_ranged(url: str) -> int | None:
    with _open(url, "0-0") as response:
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        return int(total) if response.status == 206 and total.isdecimal() else None


def _range(url: str, start: int, end: int, tries: int = TRIES) -> bytes:
    try:
        with _open(url, f"{start}-{end - 1}") as response:
            data = bytes(response.read(end - start)) if response.status == 206 else b""
        if len(data) < end - start:
            raise http.client.IncompleteRead(data, end - start - len(data))
    except NETWORK_ERRORS as error:
        refused = isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429
        if refused or tries == 1:
            raise
        time.sleep(PAUSE * 2 ** (TRIES - tries))
        return _range(url, start, end, tries - 1)
    return data


def _download(url: str, whole: Path) -> None:
    """Asks for the rest of a partial file, and starts again if the server sends it all."""
    partial = whole.with_suffix(".partial")
    whole.parent.mkdir(parents=True, exist_ok=True)
    with _open(url, f"{partial.stat().st_size if partial.exists() else 0}-") as response:
        expected, received = int(response.headers.get("Content-Length", 0)), 0
        with (
            partial.open("ab" if response.status == 206 else "wb") as file,
            progress.task(
                "Downloading the whole set, as the server sends no parts", expected or None
            ) as advance,
        ):
            while block := response.read(BLOCK):
                received += file.write(block)
                advance(len(block))
    if received < expected:
        raise http.client.IncompleteRead(b"", expected - received)
    partial.replace(whole)
