"""The items that can be worn, and the palette that tints them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name
from pratfall.model.look import Worn


@dataclass(frozen=True, eq=False)
class Item:
    id: str
    slot: str
    tints: tuple[str, ...]  # for each of its colours, the palette's range that suits it
    design: Mapping[str, Any]  # the rest of its entry, which its maker reads


@cache
def catalogue() -> dict[str, Item]:
    entries = table("wardrobe", "clothes")["items"] | table("wardrobe", "hair")["items"]
    return {name: Item(name, entry["slot"], tuple(entry["tints"]), entry) for name, entry in entries.items()}


def find_item(name: object) -> Item:
    if not isinstance(name, str) or name not in catalogue():
        raise PratfallError(unknown_name("item", name, catalogue()))
    return catalogue()[name]


def find_colour(name: str, what: str = "tint") -> str:
    """A palette colour as sRGB in hex."""
    colours: dict[str, str] = table("wardrobe", "palette")["colours"]
    if name not in colours:
        raise PratfallError(unknown_name(what, name, colours))
    return colours[name]


def colour_range(name: str) -> list[str]:
    return list(table("wardrobe", "palette")["ranges"][name])


def resolved(worn: Worn) -> tuple[Item, list[str]]:
    """The item and all its colours in hex. Tints that were left out take the item's defaults."""
    item = find_item(worn.item)
    if worn.slot != item.slot:
        raise PratfallError(f"{item.id} goes in the slot {item.slot}, not {worn.slot}")
    if len(worn.tints) > len(item.tints):
        raise PratfallError(f"{item.id} takes at most {len(item.tints)} tints, not {len(worn.tints)}")
    defaults = [colour_range(name)[0] for name in item.tints[len(worn.tints) :]]
    return item, [find_colour(name, f"{item.id} tint") for name in (*worn.tints, *defaults)]
