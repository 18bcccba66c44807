"""Which package each mod is, and which items it has."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock
from msgspec import Meta, Struct

from pratfall.errors import PratfallError
from pratfall.formats.toml import blaming, converted
from pratfall.model.look import SLOTS
from pratfall.model.wire import learn_id
from pratfall.storage import check_writable, read_text, replacing

VERSION = 1


class Locked(Struct, frozen=True):
    hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    items: dict[str, str]  # the slot of each id


class _File(Struct):
    version: int
    mods: dict[str, Locked]


def read_lockfile(path: Path) -> dict[str, Locked]:
    """By mod. Looks that are decoded from now on have its items by name."""
    if not path.exists():
        return {}
    text = read_text(path)
    with blaming(str(path)):
        try:
            mods = converted(msgspec.json.decode(text, type=dict), _File, VERSION).mods
        except (msgspec.MsgspecError, RecursionError) as error:
            raise PratfallError(f"not a lockfile: {error}") from None
        _learn(mods)
    return mods


def lock(path: Path, mod: str, locked: Locked) -> None:
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.busy")):
        _learn(mods := read_lockfile(path) | {mod: locked})
        with replacing(path) as scratch:
            scratch.write_bytes(
                msgspec.json.format(msgspec.json.encode(_File(VERSION, dict(sorted(mods.items()))))) + b"\n"
            )


def _learn(mods: Mapping[str, Locked]) -> None:
    for mod, locked in mods.items():
        for name, slot in locked.items.items():
            if not name.startswith(f"{mod}:wear/") or slot not in SLOTS:
                raise PratfallError(f"{name!r} in the slot {slot!r} cannot be an item of the mod {mod!r}")
            learn_id(name)
