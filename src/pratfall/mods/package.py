"""A package: the items of one mod, in a zip that is named by its hash. It is never unpacked on to a disk."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pratfall.errors import PratfallError
from pratfall.formats.toml import blaming, converted
from pratfall.storage import read_bytes
from pratfall.wardrobe.catalogue import Item
from pratfall.wardrobe.garment import ENTRY, FILES, garment_of, read_contents, read_entry

VERSION = 1
SUFFIX = ".pfwear"
MANIFEST = "package.json"
MOST_ITEMS = 64
MOST_BYTES = 2**27  # of a package, both packed and unpacked
LARGEST_FILE = 2**24  # bytes of one file in it, unpacked
DATE = (1980, 1, 1, 0, 0, 0)

Files = Mapping[str, bytes]


class _Manifest(Struct):
    version: int
    mod: Annotated[str, Meta(pattern=r"^[a-z0-9_]{1,32}\Z")]
    items: Annotated[
        list[Annotated[str, Meta(pattern=r"^[a-z0-9_]{1,48}\Z")]], Meta(min_length=1, max_length=MOST_ITEMS)
    ]


@dataclass(frozen=True, eq=False)
class Package:
    data: bytes
    mod: str
    files: dict[str, Files]  # by each item's id

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def item(self, name: str) -> Item:
        with blaming(name):
            contents = read_contents(self.files[name])
            return Item(contents.entry, garment_of(contents))


def checked_hash(text: object) -> str:
    if not isinstance(text, str) or not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise PratfallError(f"a package's hash is 64 hex digits, not {text!r}")
    return text.lower()


def open_package(path: Path) -> Package:
    """Its file, or else a folder that is an item's or holds some, packed as it would be."""
    if path.is_dir():
        return packed([path])
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise PratfallError(f"{path}: a package has at most {MOST_BYTES} bytes")
    data = read_bytes(path)
    with blaming(str(path)):
        return unpacked(data)


def packed(folders: Sequence[Path]) -> Package:
    """The same files give the same bytes."""
    items: dict[str, Files] = {}
    for folder in folders:
        if not (
            found := [folder]
            if (folder / ENTRY).is_file()
            else [each.parent for each in folder.glob(f"*/{ENTRY}")]
        ):
            raise PratfallError(f"{folder}: neither it nor a folder in it has an {ENTRY}")
        for home in found:
            files = {name: read_bytes(home / name) for name in FILES}
            with blaming(str(home)):
                if items.setdefault(name := read_entry(files[ENTRY]).id, files) is not files:
                    raise PratfallError(f"two items are {name}")
    if len(mods := {name.rpartition(":")[0] for name in items}) != 1 or "" in mods:
        raise PratfallError(
            f"the ids in a package must all start with one mod's name and a colon: {', '.join(items)}"
        )
    names = {name.rpartition("/")[2]: files for name, files in sorted(items.items())}
    members = {MANIFEST: msgspec.json.encode(_Manifest(VERSION, mods.pop(), list(names)))}
    members |= {f"{name}/{file}": files[file] for name, files in names.items() for file in FILES}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:  # stored, since compressors differ
        for name, content in members.items():
            (member := zipfile.ZipInfo(name, DATE)).create_system = 3
            archive.writestr(member, content)
    return unpacked(data.getvalue())


def unpacked(data: bytes) -> Package:
    members = _members(data)
    try:
        manifest = converted(msgspec.json.decode(members.pop(MANIFEST, b""), type=dict), _Manifest, VERSION)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise PratfallError(f"its {MANIFEST} is missing or damaged: {error}") from None
    if odd := members.keys() ^ {f"{name}/{file}" for name in manifest.items for file in FILES}:
        fault = "holds" if min(odd) in members else "lacks"
        raise PratfallError(f"it {fault} {min(odd)!r}: it must hold just its items' files")
    items: dict[str, Files] = {
        f"{manifest.mod}:wear/{name}": {file: members[f"{name}/{file}"] for file in FILES}
        for name in manifest.items
    }
    for name, files in items.items():
        with blaming(name):
            if (stated := read_entry(files[ENTRY]).id) != name:
                raise PratfallError(f"its entry says that it is {stated}")
    return Package(data, manifest.mod, items)


def _members(data: bytes) -> dict[str, bytes]:
    try:
        if len(data) > MOST_BYTES or data.count(b"PK\1\2") > 100 * MOST_ITEMS:  # each member has that mark
            raise PratfallError("it is too large")
        archive = zipfile.ZipFile(io.BytesIO(data))
        sizes = [each.file_size for each in archive.infolist()]
        if sum(sizes) > MOST_BYTES or max(sizes, default=0) > LARGEST_FILE:
            raise PratfallError(
                f"it unpacks to over {MOST_BYTES} bytes, or one of its files to over {LARGEST_FILE}"
            )
        if len(set(archive.namelist())) < len(sizes):
            raise PratfallError("two of its files have the same name")
        if any(
            each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            for each in archive.infolist()
        ):
            raise PratfallError("its files must be stored or deflated")
        return {each.filename: archive.open(each).read(each.file_size + 1) for each in archive.infolist()}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise PratfallError(f"not a package, or a damaged one: {error}") from None
