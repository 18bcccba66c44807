"""Draws a plausible look: a body, its colouring and what it wears."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pratfall.assets.tables import table
from pratfall.body.shape import face_slider_count
from pratfall.model.look import SHAPE_TRAITS, BodyTraits, Colouring, Look
from pratfall.wardrobe.draws import Dice, odds_at
from pratfall.wardrobe.outfits import Outfit, wishes_of
from pratfall.wardrobe.random_outfits import drawn_grooming, drawn_outfit, tinted


def draw_look(
    dice: Dice, traits: Mapping[str, Any], theme: str = "street", outfit: Outfit | None = None
) -> Look:
    """`traits` and `outfit` are kept and the rest is drawn. An outfit without hair gets the drawn hair."""
    tone = dice.spread("tone", table("wardrobe", "street")["colouring"]["tone"])
    body = _body(dice, traits, tone)
    look = Look(body, _colouring(dice, body, tone))
    (hair, *beard), clothes = drawn_grooming(dice, look), drawn_outfit(dice, body, theme)
    wishes = [*beard, *clothes] if outfit is None else wishes_of(outfit)
    if all(wish.slot != "hair" for wish in wishes):
        wishes.append(hair)
    return replace(look, outfit=tinted(dice, wishes, look.colouring))


def _body(dice: Dice, traits: Mapping[str, Any], tone: float) -> BodyTraits:
    street = table("wardrobe", "street")
    spreads, heights = street["body"], street["body"]["height"]
    drawn = {name: round(dice.spread(name, spreads[name]), 3) for name in (*SHAPE_TRAITS, "age")}
    main = dice.weighted("ancestry", odds_at(street["ancestry"], tone))
    face = (dice.normal(f"face {k}", 0, spreads["face_deviation"]) for k in range(face_slider_count()))
    body = BodyTraits(
        **{**drawn, "face": tuple(round(value, 2) for value in face), **traits},
        ancestry=tuple(
            1.0 if name == main else round(dice.share(name) ** 3 / 2, 3) for name in street["ancestry"]
        ),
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
    brows = float(np.clip(dice.normal("brows", 0.9 - 0.75 * body.feminine, 0.13), 0, 1))
    undertone = dice.share("undertone")
    return Colouring(round(tone, 3), round(undertone, 3), eyes, hair, round(stubble, 3), round(brows, 3))
