"""Reads a zip on a web server: by HTTP range where the server allows it, and else by a resumable download."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fsspec.spec import AbstractBufferedFile

from pratfall import progress
from pratfall.assets.remote import BLOCK, NETWORK_ERRORS, blocks, reason_of, size_if_ranged
from pratfall.errors import PratfallError


@contextmanager
def remote_zip(url: str, scratch: Path) -> Iterator[zipfile.ZipFile]:
    """`scratch` is a folder for the whole file, if that is needed. It is kept until the block succeeds."""
    if not re.match(r"https?://", url):
        raise PratfallError(f"the address must start with http:// or https://, not {url!r}")
    whole = scratch / f".{hashlib.sha256(url.encode()).hexdigest()[:16]}.zip"
    try:
        size = None if whole.exists() else size_if_ranged(url)
        if size is None and not whole.exists():
            _download(url, whole)
        with zipfile.ZipFile(
            whole if size is None else _Ranged(None, url, block_size=BLOCK, size=size)
        ) as archive:
            yield archive
    except NETWORK_ERRORS as error:
        raise PratfallError(
            f"{url}: {reason_of(error)}. Run the command again to go on from where it stopped."
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        whole.unlink(missing_ok=True)
        raise PratfallError(f"{url}: not a sound zip file: {error}") from None
    whole.unlink(missing_ok=True)


class _Ranged(AbstractBufferedFile):  # type: ignore[misc]
    """fsspec's own HTTP file needs aiohttp, and would not try again."""

    def _fetch_range(self, start: int, end: int) -> bytes:
        return b"".join(blocks(self.path, start, min(end, self.size)))


def _download(url: str, whole: Path) -> None:
    """Goes on from a partial file."""
    partial, sizes = whole.with_suffix(".partial"), list[int]()
    whole.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("ab") as file, ExitStack() as showing:
        start, advance = file.tell(), None
        for block in blocks(url, start, sized=sizes.append):
            advance = advance or showing.enter_context(
                progress.task(
                    "Downloading the whole set, as the server sends no parts",
                    sizes[0] - start if sizes else None,
                )
            )
            advance(file.write(block))
    partial.replace(whole)
