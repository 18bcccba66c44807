"""Fits one collider to the skin of one segment of a normalised humanoid."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Box, Capsule, as_vector

FLESH = 0.018  # m by which skin may stand outside its collider, as flesh gives under load
RIBS = 0.25  # share of the chest's height that is below the armpits
THUMB_REACH = 0.74  # share of the hand's length beyond which there are only fingers
HEAD_AXIS = np.array([0, 0.8, -0.6])
TIPS = (
    0.028  # m of the toes and fingers that their boxes leave out: they bend, and a foot rolls over its ball
)


class Part(NamedTuple):
    points: Floats  # (vertex, 3)
    origin: Floats  # its joint
    end: Floats  # the next joint along: the toes' for a foot, the head's for the neck


def _box(low: Floats, high: Floats) -> Box:
    return Box(as_vector((low + high) / 2), as_vector((high - low) / 2))


def _trunk(part: Part) -> Capsule:
    """Lies across the body, so that a person on their back does not roll like a log."""
    low, high = part.points.min(0), part.points.max(0)
    radius = (high[2] - low[2] - FLESH) / 2
    middle, reach = (low + high) / 2, max((high[0] - low[0] - FLESH) / 2 - radius, 0.01)
    return Capsule(as_vector((-reach, *middle[1:])), as_vector((reach, *middle[1:])), float(radius))


def _chest(part: Part) -> Box:
    """As wide as the ribs below the armpits, less their flesh, so that hanging arms clear it."""
    low, high = part.points.min(0), part.points.max(0)
    low[1] = part.origin[1]
    level = (part.points[:, 1] - low[1]) / (high[1] - low[1])
    ribs, shoulders = part.points[level < RIBS, 0].max(), part.points[level > 1 - RIBS, 0].max()
    high[0] = min(ribs - FLESH, 0.8 * shoulders)
    high[2] = part.points[level > RIBS, 2].max()  # a belly is left to the capsule below
    low[0] = -high[0]
    # The top edges stand clear of the sloping shoulders unless the box stops short of the neck.
    return _box(low + np.array([0, FLESH, FLESH]), high - np.array([0, 2.5 * FLESH, FLESH]))


def _head(part: Part) -> Capsule:
    """Runs from the jaw to the back of the crown, which is the long way through a head."""
    size = part.points[:, 1].max() - part.end[1]
    ahead = part.points[:, 2] - part.end[2]
    head = part.points[part.points[:, 1] > part.end[1] - np.where(ahead > 0.3 * size, size, 0.3 * size)]
    across = head @ (0, HEAD_AXIS[2], -HEAD_AXIS[1])
    middle = (across.min() + across.max()) / 2
    off_axis, along = np.hypot(head[:, 0], across - middle), head @ HEAD_AXIS
    # The ends are the shortest for which a capsule wider by the allowance would hold every point.
    allowance = 1.3 * FLESH
    radius = float(off_axis.max()) - allowance
    cap = np.sqrt((off_axis.max() - off_axis) * (off_axis.max() + off_axis))
    bottom, top = (along + cap).min(), (along - cap).max()
    centre = middle * np.array([0, HEAD_AXIS[2], -HEAD_AXIS[1]])
    jaw, crown = (as_vector(centre + HEAD_AXIS * reach) for reach in (bottom, max(top, bottom + 0.01)))
    return Capsule(jaw, crown, radius)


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
    """The palm and the fingers but for their tips. The thumb is left out."""
    outward = np.abs(part.points[:, 0] - part.origin[0])
    fingers = part.points[outward > THUMB_REACH * outward.max()]
    low, high = fingers.min(0), fingers.max(0)
    reach = np.sign(part.origin[0]) * max(outward.max() - TIPS, 0.5 * outward.max())
    low[0], high[0] = sorted((part.origin[0], part.origin[0] + reach))
    low[1], high[1] = part.origin[1] - 0.18 * outward.max(), part.origin[1] + 0.08 * outward.max()
    return _box(low, high)


def _foot(part: Part) -> Box:
    sole = part.points[part.points[:, 1] < 0.6 * part.origin[1]]
    low, high = sole.min(0), sole.max(0)
    low[1], high[1] = 0.0, 0.85 * part.origin[1]
    high[2] = max(high[2] - TIPS, (part.end[2] + high[2]) / 2)
    return _box(low, high)


FITTERS: dict[str, Callable[[Part], Capsule | Box]] = {
    "trunk": _trunk,
    "chest": _chest,
    "head": _head,
    "limb": _limb,
    "hand": _hand,
    "foot": _foot,
}
