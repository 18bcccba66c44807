"""The items that can be worn: our own, and those that a program has added.

Two games' mods may give one id to different items, so each is kept under its home, the folder of its `Mods`.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from pratfall.assets.licences import asset_credit
from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name
from pratfall.model.credit import Credit
from pratfall.model.look import Worn
from pratfall.model.wire import learn_id
from pratfall.wardrobe.entry import Entry, entry_from
from pratfall.wardrobe.garment import Garment
from pratfall.wardrobe.palette import colour_range, find_colour
from pratfall.wardrobe.words import listed_word

DESIGN_FILES = ("tops", "outerwear", "legs", "feet", "hair", "headwear", "extras")
OUR_PROVENANCE = {"source": "Pratfall's catalogue", "author": "Pratfall", "licence": "Apache-2.0"}


@dataclass(frozen=True, eq=False)
class Item:
    entry: Entry
    source: Garment | Mapping[str, Any]  # one of ours has a design, from which it is built when first drawn
    home: str = ""


_by_home: dict[tuple[str, str], Item] = {}  # and by id
_preferred: ContextVar[tuple[str, ...]] = ContextVar("preferred homes", default=())


@cache
def catalogue() -> dict[str, Item]:
    items = {}
    for file in DESIGN_FILES:
        for name, fields in table("wardrobe.designs", file).items():
            entry = {key: value for key, value in fields.items() if key != "design"}
            entry |= {"id": f"wear/{name}", "provenance": OUR_PROVENANCE}
            items[entry["id"]] = Item(entry_from(entry), fields["design"])
    return items


def add_to_catalogue(item: Item) -> None:
    """It replaces any earlier one of that id, for people who are made from now on."""
    check_mod_id(item.entry.id)
    learn_id(item.entry.id)
    catalogue()[item.entry.id] = _by_home[item.home, item.entry.id] = item
    prefer(item.home)


def prefer(*homes: str) -> None:
    """From now on in this thread or task, an id means the item of the first of these homes that has one."""
    _preferred.set(tuple(dict.fromkeys([*homes, *_preferred.get()])))


@contextmanager
def preferring(homes: Iterable[str]) -> Iterator[None]:
    before = _preferred.get()
    prefer(*homes)
    try:
        yield
    finally:
        _preferred.set(before)


def check_mod_id(name: str) -> None:
    if ":" not in name:
        raise PratfallError(f"the id {name!r} needs a prefix, as in 'my_mod:{name}'")


def credit_of(entry: Entry) -> Credit:
    terms = entry.provenance
    parts = [f"By {terms.author}", *(f"made with {tool}" for tool in terms.generators)]
    parts += [f"fabric {terms.fabric.rpartition(' ')[0] or terms.fabric}"] * bool(terms.fabric)
    return asset_credit("item", terms.source, terms.licence, ", ".join(parts) + ".")


def find_item(name: object) -> Item:
    if not isinstance(name, str) or name not in catalogue():
        raise PratfallError(unknown_name("item", name, catalogue()))
    own = (_by_home[home, name] for home in _preferred.get() if (home, name) in _by_home)
    return next(own, catalogue()[name])


def item_of(home: str, name: str) -> Item | None:
    return _by_home.get((home, name))


def checked_item(worn: Worn) -> Item:
    """The item, if it can be worn like this."""
    item = find_item(worn.item)
    if worn.slot != item.entry.slot:
        raise PratfallError(f"{worn.item} goes in the slot {item.entry.slot}, not {worn.slot}")
    if worn.text and listed_word(worn.text):
        raise PratfallError(f"the text {worn.text!r} has a word that the filter lists")
    if worn.pattern != "plain" and not item.entry.patterned:
        raise PratfallError(f"{worn.item} takes no pattern")
    return item


def colours_of(worn: Worn, entry: Entry) -> list[str]:
    """All three, in hex. Tints that were left out take the item's defaults."""
    defaults = [colour_range(name)[0] for name in entry.tints[len(worn.tints) :]]
    return [find_colour(name, f"{entry.id} tint") for name in (*worn.tints, *defaults)]
