"""What makes one person's gait differ from another's on the same clips."""

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_x, about_y, blend, put_quat, quat
from pratfall.model.humanoid import BONES_A_LIMB, HEAD_BONE, UPPER_ARM_BONE
from pratfall.model.recording import TICK
from pratfall.motion.frames import FrameRow
from pratfall.motion.playback import spread_arms
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

# Share of the arms' swing that is lost; rad of the elbows, of the upper back and of the head.
LEAST, MOST = (-0.35, -0.05, -0.04, -0.05), (0.5, 0.35, 0.1, 0.16)
SLOWEST_PACE, FASTEST_PACE = 0.9, 1.7  # people walk freely at 1.34 m/s on average (Weidmann, 1993)
BACK_BONE, EASING_TIME = HEAD_BONE - 2, 0.25  # s


def draw_manners(random: np.random.Generator, count: int) -> Floats:
    return np.asarray(LEAST + random.beta(2, 2, (count, len(LEAST))) * np.subtract(MOST, LEAST))


def draw_paces(random: np.random.Generator, count: int) -> Floats:
    """In m/s on the reference body."""
    return np.asarray(SLOWEST_PACE + random.beta(3, 3, count) * (FASTEST_PACE - SLOWEST_PACE))


@kernel
def bear(animation: AnimationRow, rig: RigRow, resting: FrameRow) -> None:
    """Bends the sampled pose. The legs are left alone, since balance rests on them."""
    animation.bearing += ((not animation.whole.active) - animation.bearing) * (TICK / EASING_TIME)
    manner, share = animation.manner, animation.bearing
    calm, crook, stoop, nod = manner[0] * share, manner[1] * share, manner[2] * share, manner[3] * share
    rotations = animation.pose.rotations
    for side in range(2):
        arm = UPPER_ARM_BONE + side * BONES_A_LIMB
        hanging = spread_arms(rig, arm) * quat(resting.rotations[arm])
        put_quat(rotations[arm], blend(quat(rotations[arm]), hanging, calm))
        put_quat(rotations[arm + 1], quat(rotations[arm + 1]) * about_y(crook * (2 * side - 1)))
    put_quat(rotations[BACK_BONE], quat(rotations[BACK_BONE]) * about_x(stoop))
    put_quat(rotations[HEAD_BONE], quat(rotations[HEAD_BONE]) * about_x(nod - stoop))
