"""How the fingers are held, since no motion moves them."""

from functools import lru_cache

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.humanoid import POSE_BONES, SIDES
from pratfall.model.skeleton import Skeleton

# A relaxed hand: rad at each finger's three joints.
FINGER_CURLS = {
    "Index": (0.2, 0.4, 0.2),
    "Middle": (0.3, 0.5, 0.25),
    "Ring": (0.35, 0.55, 0.3),
    "Little": (0.4, 0.6, 0.3),
}
FINGER_JOINTS = ("Proximal", "Intermediate", "Distal")


@lru_cache(maxsize=256)
def posed_bones(skeleton: Skeleton) -> tuple[Ints, Floats]:
    """The bones that a take moves: POSE_BONES, then the fingers. And the fingers' constant rotations."""
    bones, curls = [skeleton.humanoid[name] for name in POSE_BONES], []
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        for finger, angles in FINGER_CURLS.items():
            for joint, angle in zip(FINGER_JOINTS, angles, strict=True):
                if side + finger + joint in skeleton.humanoid:
                    bones.append(skeleton.humanoid[side + finger + joint])
                    curls.append(sign * angle)
    return np.array(bones), quaternions.about((0, 0, 1), curls)
