"""Reads an outfit as a caller gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from pratfall.errors import PratfallError, unknown_name
from pratfall.model.look import SURFACE_STATES, Look, Worn
from pratfall.wardrobe.catalogue import find_item
from pratfall.wardrobe.palette import colour_range

# Item ids, alone or each with a tint, tints, or a dict of options. Another look's outfit also serves.
Outfit: TypeAlias = Sequence[str | Worn] | Mapping[str, str | Sequence[str] | Mapping[str, Any]]

OPTIONS = ("tints", "pattern", *SURFACE_STATES, "decal", "text")


def wishes_of(outfit: Outfit) -> list[Worn]:
    """What was asked for, with only the tints that were named."""
    if isinstance(outfit, Mapping):
        return [
            worn_as(name, how if isinstance(how, Mapping) else {"tints": how}) for name, how in outfit.items()
        ]
    if not isinstance(outfit, list | tuple):
        raise PratfallError(f"outfit must be a list of item ids, or a dict from id to tints, not {outfit!r}")
    return [entry if isinstance(entry, Worn) else worn_as(entry, {}) for entry in outfit]


def worn_as(name: str, options: Mapping[str, Any]) -> Worn:
    slot, tints = find_item(name).entry.slot, options.get("tints", ())
    for key in options:
        if key not in OPTIONS:
            raise PratfallError(unknown_name(f"option of {name}", key, OPTIONS))
    if not isinstance(tints, str | list | tuple):
        raise PratfallError(f"the tints of {name} must be a colour's name or a list of them, not {tints!r}")
    return Worn(slot, name, **{**options, "tints": (tints,) if isinstance(tints, str) else tints})


def changed_outfit(look: Look, outfit: Outfit) -> tuple[Worn, ...]:
    """Hair and a beard stay unless another is named. Tints that are left out are the defaults."""
    wishes = [_with_defaults(wish, look) for wish in wishes_of(outfit)]
    taken = {wish.slot for wish in wishes if _is_grown(wish)}
    return (*wishes, *(worn for worn in look.outfit if _is_grown(worn) and worn.slot not in taken))


def _is_grown(worn: Worn) -> bool:
    return worn.slot == "hair" or find_item(worn.item).entry.tints[0] == "hair"


def _with_defaults(wish: Worn, look: Look) -> Worn:
    ranges = find_item(wish.item).entry.tints[len(wish.tints) :]
    defaults = (look.colouring.hair if name == "hair" else colour_range(name)[0] for name in ranges)
    return replace(wish, tints=(*wish.tints, *defaults))
