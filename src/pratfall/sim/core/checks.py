"""Checks the places, rows and fixtures that a program gives to a world."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError, checked_flag, checked_number, checked_vector
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Vector
from pratfall.model.scenery import Prop, Rail

FURTHEST = 10_000.0  # m from the anchor, where a float32 still resolves a millimetre
THINNEST, LONGEST = 0.005, 2000.0  # m: a prop's sides
MOST_FRICTION = 2.0
SHORTEST_RAIL = 0.05  # m
WORLD_SIZE = 1e12  # m: the largest coordinate that is accepted
SLOWEST_WALK, FASTEST_COMMAND = 0.05, 100.0  # m/s

Triple = Sequence[float] | Floats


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


def checked_finish(friction: object, bounce: object, prefix: str = "") -> tuple[float, float]:
    return (
        checked_number(f"{prefix}friction", friction, 0, MOST_FRICTION),
        checked_number(f"{prefix}bounce", bounce, 0, 1),
    )


def checked_prop(
    shape: Literal["box", "ramp"],
    reach: float,
    at: object,
    size: object,
    facing: object,
    colour: object,
    seen: object,
    friction: object,
    bounce: object,
) -> Prop:
    width, height, length = (
        checked_number("size", side, THINNEST, LONGEST) for side in checked_vector("size", size)
    )
    place, heading = (
        checked_vector("at", at, reach),
        math.remainder(checked_number("facing", facing), math.tau),
    )
    paint = Prop.colour if colour is None else checked_colour("colour", colour)
    flags = colour is not None, checked_flag("seen", seen)
    return Prop(
        shape, place, (width, height, length), heading, paint, *flags, *checked_finish(friction, bounce)
    )


def checked_rail(reach: float, start: object, end: object, colour: object) -> Rail:
    ends = checked_vector("start", start, reach), checked_vector("end", end, reach)
    checked_number("a rail's length", math.dist(*ends), SHORTEST_RAIL, LONGEST)
    return Rail(*ends, checked_colour("colour", colour))


def checked_table(name: str, values: object, columns: int | None) -> Floats:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if (
        array.ndim != 2
        or not array.size
        or columns not in (None, array.shape[1])
        or not (np.abs(array) < WORLD_SIZE).all()
    ):
        raise PratfallError(f"{name} must be rows of {columns or 'equally many'} finite numbers")
    return array


def checked_rows(name: str, values: ArrayLike, shape: tuple[int, ...], low: float, high: float) -> Floats:
    """One row may stand for all."""
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "iuf" or (
            given.shape not in (shape, shape[1:]) and (given.size or shape[0])
        ):
            raise ValueError
    except ValueError:
        one = f"{shape[1]} numbers" if shape[1:] else "a number"
        raise PratfallError(
            f"{name} must be {one}, or {shape[0]} rows of that, one for each member"
        ) from None
    if not (fit := (given >= low) & (given <= high)).all():
        raise PratfallError(f"{name} must be from {low:g} to {high:g}, not {given[~fit].flat[0]:g}")
    return np.broadcast_to(given, shape).astype(float) if shape[0] else np.zeros(shape)


def checked_places(name: str, values: ArrayLike, count: int, anchor: ArrayLike) -> Floats:
    """From the anchor."""
    places = checked_rows(name, values, (count, 3), -WORLD_SIZE, WORLD_SIZE) - np.asarray(anchor)
    if (far := np.linalg.norm(places, axis=1) > FURTHEST).any():
        raise PratfallError(f"{name}[{far.argmax()}] must be within {FURTHEST:g} m of the anchor")
    return np.asarray(places)
