"""Checks the places and fixtures that a program gives to a world."""

import math
from typing import Literal

from pratfall.errors import PratfallError, checked_flag, checked_number, checked_vector
from pratfall.model.ragdoll import Vector
from pratfall.model.scenery import Prop, Rail

FURTHEST = 10_000.0  # m from the anchor, where a float32 still resolves a millimetre
THINNEST, LONGEST = 0.005, 2000.0  # m: a prop's sides
SHORTEST_RAIL, WORLD_SIZE = 0.05, 1e12  # m


class Scenery:
    """What was added to a world by one call, for `World.remove`."""


def near_anchor(name: str, point: object, anchor: Vector) -> Vector:
    """A world point, relative to the anchor."""
    x, y, z = (given - origin for given, origin in zip(checked_vector(name, point), anchor, strict=True))
    if not math.hypot(x, y, z) <= FURTHEST:
        raise PratfallError(
            f"{name} must be within {FURTHEST:g} m of the world's anchor {anchor}, not {point}"
        )
    return x, y, z


def checked_colour(name: str, colour: object) -> Vector:
    red, green, blue = (checked_number(name, part, 0, 1) for part in checked_vector(name, colour))
    return red, green, blue


def checked_prop(
    shape: Literal["box", "ramp"],
    reach: float,
    at: object,
    size: object,
    facing: object,
    colour: object,
    seen: object,
) -> Prop:
    width, height, length = (
        checked_number("size", side, THINNEST, LONGEST) for side in checked_vector("size", size)
    )
    place, heading = (
        checked_vector("at", at, reach),
        math.remainder(checked_number("facing", facing), math.tau),
    )
    paint = Prop.colour if colour is None else checked_colour("colour", colour)
    return Prop(
        shape, place, (width, height, length), heading, paint, colour is not None, checked_flag("seen", seen)
    )


def checked_rail(reach: float, start: object, end: object, colour: object) -> Rail:
    ends = checked_vector("start", start, reach), checked_vector("end", end, reach)
    checked_number("a rail's length", math.dist(*ends), SHORTEST_RAIL, LONGEST)
    return Rail(*ends, checked_colour("colour", colour))
