"""The bits of a look on the wire, and the numbers that stand for names. docs/looks.md has the layout."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pratfall.errors import PratfallError, unknown_name

VERSION = 1
MOST_BYTES = 160  # of one look
OWN_BITS = 8  # in the number of one of our own items
MOD_BITS = 40  # in the number of a mod's item
_UNKNOWN = re.compile(r"#([0-9a-f]{2}|[0-9a-f]{10})")

Field = tuple[int, int]  # a value and its bits

_mod_ids: dict[int, str] = {}


@cache
def names(kind: str) -> list[str]:
    return list(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[kind])


def number_of(kind: str, name: str) -> int:
    if name not in names(kind):
        raise PratfallError(unknown_name(kind.removesuffix("s"), name, names(kind)))
    return names(kind).index(name)


def name_of(kind: str, number: int) -> str:
    """One that a later release has added is the first."""
    return names(kind)[number if number < len(names(kind)) else 0]


def item_field(item: str) -> Field:
    """A mod's item goes by the start of its id's hash. So does any other id that we have no number for."""
    if found := _UNKNOWN.fullmatch(item):
        return int(found[1], 16), 4 * len(found[1])
    if item.startswith("wear/") and item[5:] in names("items"):
        return names("items").index(item[5:]), OWN_BITS
    return int.from_bytes(hashlib.sha256(item.encode(errors="replace")).digest()[: MOD_BITS // 8]), MOD_BITS


def item_id(number: int, bits: int) -> str:
    """One that this process has not heard of is `#` and its number, which goes back on the wire unchanged."""
    if bits == OWN_BITS and number < len(names("items")):
        return "wear/" + names("items")[number]
    unknown = _numbered(number, bits)
    return _mod_ids.get(number, unknown) if bits == MOD_BITS else unknown


def unaided_id(item: str) -> str:
    """What a reader that knows no mods calls it."""
    number, bits = item_field(item)
    return _numbered(number, bits) if bits == MOD_BITS else item


def _numbered(number: int, bits: int) -> str:
    return f"#{number:0{bits // 4}x}"


def learn_id(item: str) -> None:
    if (other := _mod_ids.setdefault(item_field(item)[0], item)) != item:
        raise PratfallError(f"{item} and {other} have the same number on the wire: rename one")


def packed(fields: Iterable[Field]) -> bytes:
    """The first field is in the highest bits. Zeros fill the last byte."""
    bits = "".join(f"{value:0{count}b}" for value, count in fields)
    return (int(bits, 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)


class Bits:
    def __init__(self, data: bytes) -> None:
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int) -> int:
        if count > self._left:
            raise PratfallError("it is cut short")
        self._left -= count
        taken, self._value = divmod(self._value, 1 << self._left)
        return taken

    def finish(self) -> None:
        if self._left >= 8 or self._value:
            raise PratfallError("there is more after its end")
