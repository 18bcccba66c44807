"""Draws outfits whose items, colours and patterns go together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name
from pratfall.model.look import BodyTraits, Colouring, Look, Worn
from pratfall.wardrobe.catalogue import find_item
from pratfall.wardrobe.draws import Dice, odds_at
from pratfall.wardrobe.outfits import worn_as
from pratfall.wardrobe.palette import colour_range

# The first of these to draw a bright colour keeps it.
PROMINENCE = ("top_outer", "top_inner", "legs", "accessory", "hat", "back", "feet", "hands", "face", "hair")


def drawn_grooming(dice: Dice, look: Look) -> list[Worn]:
    """Hair, and perhaps a beard."""
    street, feminine = table("wardrobe", "street"), look.body.feminine
    by_tone = odds_at(street["hair_by_tone"], look.colouring.tone)
    odds = {name: odd * by_tone.get(name, 1) for name, odd in odds_at(street["hair"], feminine).items()}
    names = dice.weighted("hair", odds), dice.weighted("beard", odds_at(street["beard"], feminine))
    return [worn_as(f"wear/{name}", {}) for name in names if name != "none"]


def drawn_outfit(dice: Dice, body: BodyTraits, theme: str) -> list[Worn]:
    tables = table("wardrobe", "themes")
    if not isinstance(theme, str) or theme not in tables["themes"]:
        raise PratfallError(unknown_name("theme", theme, tables["themes"]))
    style = tables["styles"][dice.weighted("style", tables["themes"][theme])]
    outfit: list[Worn] = []
    for slot, choices in style["slots"].items():
        after = [style.get("after", {}).get(worn.item.removeprefix("wear/"), {}) for worn in outfit]
        choices = next((each[slot] for each in after if slot in each), choices)
        name = dice.weighted(slot, odds_at(_rows(choices), body.feminine))
        if name != "none":
            patterns = (
                tables["patterns"].get(name) if all(worn.pattern == "plain" for worn in outfit) else None
            )
            options = {"pattern": dice.weighted(f"{slot} pattern", patterns)} if patterns else {}
            uniform = (
                {"tints": style["tints"][name], "pattern": "plain"} if name in style.get("tints", {}) else {}
            )
            outfit.append(worn_as(f"wear/{name}", options | uniform))
    return outfit


def _rows(choices: Mapping[str, Any]) -> dict[str, Sequence[float]]:
    return {name: odds if isinstance(odds, list) else [odds] for name, odds in choices.items()}


def tinted(dice: Dice, wishes: Sequence[Worn], colouring: Colouring) -> tuple[Worn, ...]:
    """Draws the tints that were not named. No two items share a main colour if that can be helped."""
    neutrals, mains, outfit = table("wardrobe", "palette")["neutrals"], list[str](), []
    for wish in sorted(wishes, key=lambda wish: PROMINENCE.index(wish.slot)):
        tints = list(wish.tints)
        for index, name in list(enumerate(find_item(wish.item).entry.tints))[len(tints) :]:
            choices = [colouring.hair] if name == "hair" else colour_range(name)
            if index == 0 and any(main not in neutrals for main in mains):
                choices = [each for each in choices if each in neutrals] or choices
            choices = [each for each in choices if each not in (tints if index else mains[:2])] or choices
            tints.append(dice.pick(f"{wish.slot} tint {index}", choices))
        mains.append(tints[0])
        outfit.append(replace(wish, tints=tuple(tints)))
    return tuple(outfit)
