"""What is worn in place of something that cannot be shown."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from pratfall.model.look import Look, Worn
from pratfall.model.wire import item_field, item_id
from pratfall.wardrobe.catalogue import catalogue, find_item, item_of
from pratfall.wardrobe.entry import slot_rules
from pratfall.wardrobe.words import listed_word


def named(worn: Worn) -> Worn:
    """Its item may have become known since it was decoded."""
    return replace(worn, item=item_id(*item_field(worn.item))) if worn.item.startswith("#") else worn


def is_here(worn: Worn) -> bool:
    return worn.item in catalogue() and find_item(worn.item).entry.slot == worn.slot


def wearable(
    look: Look, shows: Callable[[Worn], bool] = is_here, words: Iterable[str] = (), home: str | None = None
) -> Look:
    """Each item that does not show becomes its slot's default. Text with a listed word is dropped.

    With a `home`, another's item of the same id has no say.
    """
    outfit: dict[tuple[str, str], Worn] = {}
    for worn in map(named, look.outfit):
        item = worn.item if shows(worn) else find_item(slot_rules(worn.slot)["default"]).entry.id
        known = (
            item_of(home, item) if home and ":" in item else find_item(item) if item in catalogue() else None
        )
        takes_pattern = known is None or known.entry.patterned
        text = "" if worn.text and listed_word(worn.text, words) else worn.text
        shown = replace(worn, item=item, pattern=worn.pattern if takes_pattern else "plain", text=text)
        outfit.setdefault((worn.slot, item), shown)
    return replace(look, outfit=tuple(outfit.values()))
