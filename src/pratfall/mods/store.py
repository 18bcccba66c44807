"""Packages by their hashes. Nothing is used or kept until its bytes have been checked against its name."""

import hashlib
import re
import time
from collections.abc import Sequence
from pathlib import Path

from pratfall.assets.remote import NETWORK_ERRORS, blocks, reason_of
from pratfall.errors import PratfallError
from pratfall.formats.toml import blaming
from pratfall.mods.package import MOST_BYTES, SUFFIX, Package, checked_hash, unpacked
from pratfall.storage import replacing

LONGEST_FETCH = 600.0  # s


class Store:
    def __init__(self, folder: Path, sources: Sequence[str]) -> None:
        self._folder, self._sources = folder, [str(folder), *sources]

    def path(self, digest: str) -> Path:
        return self._folder / (checked_hash(digest) + SUFFIX)

    def put(self, package: Package) -> None:
        with replacing(self.path(package.hash)) as scratch:
            scratch.write_bytes(package.data)

    def get(self, digest: str) -> Package:
        """From the first source that has it whole. Its own folder comes first."""
        name, failures = self.path(digest).name, []
        for source in self._sources:
            try:
                data = (
                    _download(f"{source.rstrip('/')}/{name}")
                    if re.match("(?i)https?://", source)
                    else _read(Path(source) / name)
                )
            except FileNotFoundError:
                failures.append(f"{source}: it is not there")
                continue
            except (*NETWORK_ERRORS, ValueError) as error:
                failures.append(f"{source}: {reason_of(error)}")
                continue
            if hashlib.sha256(data).hexdigest() == digest.lower():
                with blaming(name):
                    package = unpacked(data)
                if source != self._sources[0]:
                    self.put(package)
                return package
            failures.append(f"{source}: its copy does not have that hash")
        raise PratfallError(f"the package {digest} cannot be had. {'. '.join(failures)}.")


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def _download(url: str) -> bytes:
    data, deadline = bytearray(), time.monotonic() + LONGEST_FETCH
    for block in blocks(url):
        data += block
        if len(data) > MOST_BYTES or time.monotonic() > deadline:
            raise ValueError("it sends too much, or too slowly")
    return bytes(data)
