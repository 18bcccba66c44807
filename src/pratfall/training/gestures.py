"""Random movements of the trunk and arms, which stand in for the gestures that users will play."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.model.humanoid import BONES_A_LIMB, UPPER_ARM_BONE
from pratfall.model.recording import TICK_RATE

KEY_TIMES = (0.45, 1.4)  # s between key poses
# rad. The trunk's are for each of its three bones, and the arm's are the left one's, from a T-pose.
TRUNK = ((-0.08, -0.2, -0.1), (0.28, 0.2, 0.1))
SHOULDER = ((-0.8, -1.4, -1.3), (0.3, 0.1, 0.4))  # the least and the greatest rotation vector
ELBOW = (0.1, 2.1)  # the least and the greatest bend


def gesture(standing: Records, count: int, random: np.random.Generator) -> Records:
    """So many frames to play on the upper body. `standing` is one frame, which gives the rest."""
    frames, spacing = standing.repeat(count), random.uniform(*KEY_TIMES) * TICK_RATE
    keys = np.arange(count // spacing + 3) * spacing

    def curve(low: float | Sequence[float], high: float | Sequence[float], width: int) -> Floats:
        return np.asarray(CubicSpline(keys, random.uniform(low, high, (len(keys), width)))(np.arange(count)))

    frames["rotations"][:, 1:4] = quaternions.from_rotation_vector(curve(*TRUNK, 3) * random.random())[
        :, None
    ]
    for side, mirror in enumerate(((1, 1, 1), (1, -1, -1))):
        bone = UPPER_ARM_BONE + side * BONES_A_LIMB
        frames["rotations"][:, bone] = quaternions.from_rotation_vector(curve(*SHOULDER, 3) * mirror)
        frames["rotations"][:, bone + 1] = quaternions.from_rotation_vector(
            curve(*ELBOW, 1).clip(*ELBOW) * (0, -1, 0) * mirror
        )
    frames["remaining"] = np.arange(count)[::-1]
    return frames
