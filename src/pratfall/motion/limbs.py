"""Two-bone IK over whole clips."""

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, between, multiply, normalised, rotate

SHORTEST = 0.25  # of a limb's straight length


def two_bones(
    bones: Floats, hinge: Floats, aim: Floats, axes: Floats, longest: float
) -> tuple[Floats, Floats]:
    """The upper bone's rotation in the world and the lower's from it, which put the limb's end nearest `aim`.

    `bones` and `hinge` are at rest. The hinge is turned towards `axes`, and the limb is never straighter than
    the share `longest` of its length.
    """
    upper, lower = np.linalg.norm(bones, axis=1)
    reach = np.linalg.norm(aim, axis=1).clip(SHORTEST * (upper + lower), longest * (upper + lower))
    bend = about(hinge, np.arccos((reach**2 - upper**2 - lower**2) / (2 * upper * lower)))
    swing = between(bones[0] + rotate(bend, bones[1]), aim)
    along, now = normalised(aim), rotate(swing, hinge)
    twist = np.arctan2((np.cross(now, axes) * along).sum(1), (now * axes).sum(1))
    return multiply(about(along, twist), swing), bend
