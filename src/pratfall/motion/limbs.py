"""Two-bone IK: a limb of two bones with a hinge between them."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.quaternions import about
from pratfall.maths.rotations import Quat, arc, exp, put_quat, rotate
from pratfall.maths.vectors import Vec, clamp, cross, dot, length, unit, vec

SHORTEST = 0.25  # of a limb's straight length


@kernel
def hinge_bend(upper: float, lower: float, span: float) -> float:
    """Radians from straight at which bones of those lengths come nearest to that span: the law of cosines."""
    cosine = (span * span - upper * upper - lower * lower) / (2.0 * upper * lower + 1e-30)
    return math.acos(clamp(cosine, -1.0, 1.0))


@kernel
def solve_limb(
    upper: Vec, lower: Vec, hinge: Vec, aim: Vec, axis: Vec, shortest: float, longest: float
) -> tuple[Quat, float]:
    """The upper bone's rotation and the bend about `hinge` that put the limb's end nearest `aim`.

    The bones and the hinge are as they lie at rest. The hinge is turned towards `axis`, and the limb's span
    stays between the shares `shortest` and `longest` of its straight length.
    """
    first, second = length(upper), length(lower)
    bend = hinge_bend(
        first, second, clamp(length(aim), shortest * (first + second), longest * (first + second))
    )
    along = unit(aim)
    swing = arc(upper + rotate(exp(hinge * bend), lower), along)
    now = rotate(swing, hinge)
    return exp(along * math.atan2(dot(cross(now, axis), along), dot(now, axis))) * swing, bend


def two_bones(
    bones: Floats, hinge: Floats, aim: Floats, axes: Floats, longest: float, shortest: float = SHORTEST
) -> tuple[Floats, Floats]:
    """`solve_limb` for each frame of a clip: the upper bone's rotation, and the lower's from it."""
    rest, goals = np.array([*bones, hinge], float), np.empty((len(aim), 2, 3))
    goals[:, 0], goals[:, 1] = aim, axes
    turns, bends = np.empty((len(aim), 4)), np.empty(len(aim))
    _solve_frames(rest, goals, float(shortest), float(longest), turns, bends)
    return turns, about(hinge, bends)


@kernel
def _solve_frames(
    rest: Floats, goals: Floats, shortest: float, longest: float, turns: Floats, bends: Floats
) -> None:
    upper, lower, hinge = vec(rest[0]), vec(rest[1]), vec(rest[2])
    for frame in range(len(goals)):
        aim, axis = vec(goals[frame, 0]), vec(goals[frame, 1])
        turn, bends[frame] = solve_limb(upper, lower, hinge, aim, axis, shortest, longest)
        put_quat(turns[frame], turn)
