"""The files that lie with a model, in its folder or its zip. Nothing outside them is ever opened."""

import io
import posixpath
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pratfall.errors import PratfallError
from pratfall.formats.toml import blaming
from pratfall.storage import most_unpacked, name_as_text, note_input, stored_bytes

NAME_ENCODINGS = ("utf-8", "cp932", "gbk", "big5", "cp949")
UTF8_NAME = 0x800  # a flag of a zip's member


class Folder(Protocol):
    def read(self, name: str) -> bytes:
        """Letter case and the kind of slash do not count. Failing the whole name, its last part is tried."""


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/").strip()).lower()


def _missing(name: str) -> PratfallError:
    return PratfallError(f"it names {name!r}, which is not in its folder")


def named_alike(path: Path) -> Iterator[Path]:
    """What its folder holds under its name, in any letter case."""
    wanted = _plain(name_as_text(path))
    return (each for each in sorted(path.parent.iterdir()) if _plain(name_as_text(each)) == wanted)


def file_beside(owner: Path, name: str) -> Path:
    with blaming(str(owner)):
        return DiskFolder(owner.parent).find(name)


class DiskFolder:
    def __init__(self, path: Path) -> None:
        self._given, self._path = path, path.resolve()

    def read(self, name: str) -> bytes:
        try:
            return stored_bytes(self.find(name))
        except OSError as error:
            raise PratfallError(f"cannot read {name!r}: {error.strerror}") from None

    def find(self, name: str) -> Path:
        parts = posixpath.normpath(name.replace("\\", "/").replace("\0", "").strip()).split("/")
        for tried in (parts, parts[-1:]):
            with suppress(OSError, ValueError, RuntimeError):
                if (path := self._found(tried).resolve()).is_relative_to(self._path) and path.is_file():
                    return path
        raise _missing(name)

    def _found(self, parts: list[str]) -> Path:
        if {"", ".."} & set(parts):
            raise ValueError(parts)
        path = self._given
        note_input(path.joinpath(*parts))
        for part in parts:
            path = path / part if (path / part).exists() else next(named_alike(path / part), path / part)
        note_input(path)
        return path


class ZipFolder:
    """Its names are relative to its model, which is the largest member with one of the `suffixes`."""

    def __init__(self, data: bytes, suffixes: Collection[str], encoding: str | None) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise PratfallError(f"not a zip, or a damaged one: {error}") from None
        self._encodings, self._unpacked = NAME_ENCODINGS if encoding is None else (encoding,), 0
        self._most = most_unpacked(len(data))
        files = [each for each in self._zip.infolist() if not each.filename.startswith("__MACOSX")]
        self.models = [each for each in files if Path(each.filename).suffix.lower() in suffixes]
        if not self.models:
            raise PratfallError(f"it holds no model. Valid: {', '.join(suffixes)}.")
        self._model = max(self.models, key=lambda each: each.file_size)
        self.model_name = self._names(self._model)[0]
        # A zip does not say how its names are encoded, so each answers to every reading of it.
        self._members = {_plain(name): each for each in files[::-1] for name in self._names(each)}
        self._by_last_part = {posixpath.basename(name): each for name, each in self._members.items()}

    def model(self) -> bytes:
        return self._unpack(self._model)

    def read(self, name: str) -> bytes:
        homes = (posixpath.dirname(_plain(each)) for each in self._names(self._model))
        found = [self._members.get(posixpath.normpath(posixpath.join(home, _plain(name)))) for home in homes]
        member = next(filter(None, found), self._by_last_part.get(posixpath.basename(_plain(name))))
        if member is None:
            raise _missing(name)
        return self._unpack(member)

    def _names(self, member: zipfile.ZipInfo) -> list[str]:
        names = []
        for encoding in () if member.flag_bits & UTF8_NAME else self._encodings:
            with suppress(UnicodeError):
                names.append(member.orig_filename.encode("cp437").decode(encoding))
        return names or [member.filename]

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        self._unpacked += member.file_size
        if self._unpacked > self._most:
            raise PratfallError(f"it unpacks to more than {self._most >> 20} MiB")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
            raise PratfallError(f"cannot unpack {self._names(member)[0]!r}: {error}") from None
