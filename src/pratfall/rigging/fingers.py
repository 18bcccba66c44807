"""How the fingers are held. A hand's grip runs from -1 (spread) through 0 (relaxed) to 1 (closed)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from pratfall.assets.tables import table
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.humanoid import FINGERS, POSE_BONES, SIDES
from pratfall.model.skeleton import Skeleton

SHAPES = ("spread", "relaxed", "closed")
MIRRORS = np.array([(1, 1, 1), (1, -1, -1)])  # factors for the turns of the left hand, then of the right


@lru_cache(maxsize=256)
def posed_bones(skeleton: Skeleton) -> Ints:
    """The bones that a take moves: POSE_BONES, and then the fingers."""
    return np.array([*(skeleton.humanoid[name] for name in POSE_BONES), *_fingers(skeleton)[0]])


def finger_turns(skeleton: Skeleton, grips: ArrayLike = (0.0, 0.0)) -> Floats:
    """(..., finger bone, 4), for `grips` of (..., side)."""
    _, sides, (spread, relaxed, closed) = _fingers(skeleton)
    grip = np.asarray(grips, float)[..., sides, None]
    return quaternions.from_rotation_vector(
        relaxed + np.abs(grip) * (np.where(grip < 0, spread, closed) - relaxed)
    )


@lru_cache(maxsize=256)
def _fingers(skeleton: Skeleton) -> tuple[list[int], Ints, Floats]:
    """Those bones that it has, the side of each, and their turns as (shape, bone, 3)."""
    bones, sides, turns = [], [], []
    for number, side in enumerate(SIDES):
        for finger, joints in FINGERS.items():
            shapes = (
                np.array([table("rigging", "fingers")[shape][finger] for shape in SHAPES]) * MIRRORS[number]
            )
            for index, joint in enumerate(joints):
                if (bone := skeleton.humanoid.get(side + finger + joint)) is not None:
                    bones.append(bone)
                    sides.append(number)
                    turns.append(shapes[:, index])
    return bones, np.array(sides, int), np.reshape(turns, (-1, len(SHAPES), 3)).swapaxes(0, 1)
