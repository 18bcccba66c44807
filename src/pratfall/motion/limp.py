"""Makes any gait limp: it hurries off a sore leg, lingers on the sound one, and lurches."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp, put_quat, quat
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import SPINE_BONE
from pratfall.motion.state import AnimationRow

HASTE = 0.65  # share by which the playback rate rises while on the sore leg alone
LINGER = 0.4  # share by which the playback rate falls while on the sound leg alone
LURCH = 0.13  # rad by which the trunk leans over the sore leg as it bears weight
STOOP = 0.12  # rad by which the trunk leans forwards


@kernel
def sorest(animation: AnimationRow) -> float:
    return float(max(animation.soreness[0], animation.soreness[1]))


@kernel
def limp(animation: AnimationRow) -> None:
    """Sets the rate for the next tick, and bends the sampled pose."""
    feet, soreness = animation.feet, animation.soreness
    animation.haste, aside = 0.0, 0.0
    if soreness[0] == 0.0 and soreness[1] == 0.0:
        return
    for side in range(2):
        if feet[side].planted and not feet[1 - side].planted:
            worse = soreness[side] - soreness[1 - side]
            animation.haste = worse * (HASTE if worse > 0.0 else LINGER)
            aside = soreness[side] * (1 - 2 * side) * math.sin(math.pi * feet[1 - side].progress) ** 2
    spine, turn = animation.pose.rotations[SPINE_BONE], Vec(STOOP * sorest(animation), 0.0, -LURCH * aside)
    put_quat(spine, exp(turn) * quat(spine))
