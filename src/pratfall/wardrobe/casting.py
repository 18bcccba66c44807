"""Draws a plausible look: a body, its colouring and what it wears."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from pratfall.assets.tables import table
from pratfall.body.shape import face_slider_count
from pratfall.errors import PratfallError
from pratfall.model.look import SHAPE_TRAITS, BodyTraits, Colouring, Look, Worn
from pratfall.wardrobe.catalogue import colour_range, find_item
from pratfall.wardrobe.dice import Dice, odds_at

# Item ids, alone or each with a tint or tints. Another look's outfit also serves.
Outfit: TypeAlias = Sequence[str | Worn] | Mapping[str, str | Sequence[str]]


def draw_look(dice: Dice, traits: Mapping[str, float], outfit: Outfit | None = None) -> Look:
    """`traits` and `outfit` are kept and the rest is drawn. An outfit without hair gets the drawn hair."""
    street = table("wardrobe", "street")
    tone = dice.spread("tone", street["colouring"]["tone"])
    body = _body(dice, traits, tone)
    colouring = _colouring(dice, body, tone)
    drawn = {slot: _item(dice, slot, body.feminine, tone) for slot in street["outfit"]}
    wishes = _wishes(list(drawn.values()) if outfit is None else outfit)
    if all(wish.slot != "hair" for wish in wishes):
        wishes += _wishes([drawn["hair"]])
    return Look(body, colouring, tuple(_tinted(dice, wish, colouring) for wish in wishes))


def _body(dice: Dice, traits: Mapping[str, float], tone: float) -> BodyTraits:
    street = table("wardrobe", "street")
    spreads, heights = street["body"], street["body"]["height"]
    drawn = {name: round(dice.spread(name, spreads[name]), 3) for name in (*SHAPE_TRAITS, "age")}
    main = dice.weighted("ancestry", odds_at(street["ancestry"], tone))
    face = (dice.normal(f"face {k}", 0, spreads["face_deviation"]) for k in range(face_slider_count()))
    body = BodyTraits(
        **{**drawn, **traits},
        ancestry=tuple(
            1.0 if name == main else round(dice.share(name) ** 3 / 2, 3) for name in street["ancestry"]
        ),
        face=tuple(round(value, 2) for value in face),
    )
    if "height" in traits:
        return body
    mean = float(np.interp(body.feminine, (0, 1), heights["means"]))
    return replace(body, height=round(dice.normal("height", mean, heights["deviation"]), 3))


def _colouring(dice: Dice, body: BodyTraits, tone: float) -> Colouring:
    street = table("wardrobe", "street")
    spreads = street["colouring"]
    hair = dice.weighted("hair colour", odds_at(street["hair_colour"], tone))
    if body.age > dice.spread("greying", spreads["greying_age"]):
        hair = dice.pick("grey", spreads["grey"])
    stubble = dice.spread("stubble", spreads["stubble"]) if body.feminine < 0.3 else 0.0
    eyes = dice.weighted("eyes", odds_at(street["eyes"], tone))
    return Colouring(round(tone, 3), round(dice.share("undertone"), 3), eyes, hair, round(stubble, 3))


def _item(dice: Dice, slot: str, feminine: float, tone: float) -> str:
    street = table("wardrobe", "street")
    odds, by_tone = odds_at(street["outfit"][slot], feminine), odds_at(street["hair_by_tone"], tone)
    return dice.weighted(slot, {name: odd * by_tone.get(name, 1) for name, odd in odds.items()})


def _wishes(outfit: Outfit) -> list[Worn]:
    """What was asked for, with only the tints that were named."""
    if isinstance(outfit, Mapping):
        return [_worn(name, (tints,) if isinstance(tints, str) else tints) for name, tints in outfit.items()]
    if not isinstance(outfit, list | tuple):
        raise PratfallError(f"outfit must be a list of item ids, or a dict from id to tints, not {outfit!r}")
    return [entry if isinstance(entry, Worn) else _worn(entry, ()) for entry in outfit]


def _worn(name: str, tints: Sequence[str]) -> Worn:
    if not isinstance(tints, list | tuple):
        raise PratfallError(f"the tints of {name} must be a colour's name or a list of them, not {tints!r}")
    return Worn(find_item(name).slot, name, tuple(tints))


def _tinted(dice: Dice, wish: Worn, colouring: Colouring) -> Worn:
    drawn = [
        colouring.hair if name == "hair" else dice.pick(f"{wish.slot} tint {index}", colour_range(name))
        for index, name in enumerate(find_item(wish.item).tints)
    ]
    return replace(wish, tints=(*wish.tints, *drawn[len(wish.tints) :]))
