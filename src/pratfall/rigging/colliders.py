"""Fits one collider to the skin of one segment of a normalised humanoid."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Box, Capsule, Vector

FLESH = 0.018  # m by which skin may stand outside its collider, as flesh gives under load
TOES_IN_BOX = 0.45  # share of the toes' length: the rest bends, so the foot rolls over the ball


class Part(NamedTuple):
    points: Floats  # (vertex, 3)
    origin: Floats  # its joint
    end: Floats  # the next joint along: the toes' for a foot, the head's for the neck


def as_vector(values: ArrayLike) -> Vector:
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


def _box(low: Floats, high: Floats) -> Box:
    return Box(as_vector((low + high) / 2), as_vector((high - low) / 2))


def _trunk(part: Part) -> Capsule:
    """Lies across the body, so that a person on their back does not roll like a log."""
    low, high = part.points.min(0), part.points.max(0)
    radius = (high[2] - low[2] - FLESH) / 2
    middle, reach = (low + high) / 2, max((high[0] - low[0] - FLESH) / 2 - radius, 0.01)
    return Capsule(as_vector((-reach, *middle[1:])), as_vector((reach, *middle[1:])), float(radius))


def _chest(part: Part) -> Box:
    """Kept inside the ribs at the sides, since a box's corners would hold the arms out."""
    low, high = part.points.min(0), part.points.max(0)
    low[1] = part.origin[1]
    ribs = part.points[part.points[:, 1] < low[1] + 0.4 * (high[1] - low[1])]
    high[0] = 0.85 * ribs[:, 0].max()
    low[0] = -high[0]
    inset = np.array([0, FLESH, FLESH])
    return _box(low + inset, high - inset)


def _head(part: Part) -> Capsule:
    skull = part.points[part.points[:, 1] > part.end[1] - 0.02]
    low, high = skull.min(0), skull.max(0)
    radius = max((high[0] - low[0]) / 2 - FLESH / 2, (high[2] - low[2]) / 2 - FLESH)
    middle, top = (low[2] + high[2]) / 2, high[1] - radius
    bottom = min(part.end[1] + 0.15 * radius, top - 0.01)
    return Capsule(as_vector((0, bottom, middle)), as_vector((0, top, middle)), float(radius))


def _limb(part: Part) -> Capsule:
    """Starts at its own joint, so that a bent knee or elbow is covered."""
    bone = part.end - part.origin
    share = (part.points - part.origin) @ bone / (bone @ bone)
    across = part.points - part.origin - share[:, None] * bone
    belly = across[(share > 0.15) & (share < 0.65)]
    shift = (belly.min(0) + belly.max(0)) / 2
    radius = float(np.percentile(np.linalg.norm(belly - shift, axis=1), 60))
    radius = min(radius, abs(part.origin[0] + shift[0]) - 0.004)  # left and right do not meet at rest
    end = part.end - bone / np.linalg.norm(bone) * radius * 0.7
    return Capsule(as_vector(part.origin + shift), as_vector(end + shift * 0.3), radius)


def _hand(part: Part) -> Box:
    """The palm and the first half of the fingers, which curl."""
    outward = np.abs(part.points[:, 0] - part.origin[0])
    knuckles = part.points[(outward > 0.5 * outward.max()) & (outward < 0.75 * outward.max())]
    low, high = knuckles.min(0), knuckles.max(0)
    low[0], high[0] = sorted((part.origin[0], part.origin[0] + np.sign(part.origin[0]) * 0.8 * outward.max()))
    low[1], high[1] = part.origin[1] - 0.16 * outward.max(), part.origin[1] + 0.1 * outward.max()
    return _box(low, high)


def _foot(part: Part) -> Box:
    sole = part.points[part.points[:, 1] < 0.6 * part.origin[1]]
    low, high = sole.min(0), sole.max(0)
    low[1], high[1] = 0.0, 0.85 * part.origin[1]
    high[2] = part.end[2] + TOES_IN_BOX * (high[2] - part.end[2])
    return _box(low, high)


FITTERS: dict[str, Callable[[Part], Capsule | Box]] = {
    "trunk": _trunk,
    "chest": _chest,
    "head": _head,
    "limb": _limb,
    "hand": _hand,
    "foot": _foot,
}
