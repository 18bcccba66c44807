"""With the ground far off, the arms circle and the legs run."""

import math

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import ease
from pratfall.control.reflexes.windmill import circle_arm
from pratfall.control.state import FALL, FLAIL, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_x, exp
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import GRAVITY
from pratfall.rigging.rig import RigRow

FAR_OFF = 0.4  # s until the feet would land
ARM_RATE, LEG_RATE = 10.0, 8.0  # rad/s


@kernel
def flail(control: ControlRow, rig: RigRow) -> None:
    reflex = control.reflexes[FLAIL]
    weight = arouse(control, FLAIL, 1.0 * (control.mode == FALL and is_far_from_ground(control, rig)))
    if weight == 0.0:
        return
    for side in range(2):
        quirk, first = reflex.quirks[side], THIGH + side * SEGMENTS_A_LIMB
        circle_arm(control, side, reflex.clock * (ARM_RATE + 1.5 * quirk) + 2.0 * side, 1.0, 0.8, weight, 0.7)
        phase = reflex.clock * (LEG_RATE + reflex.quirks[0]) + math.pi * side
        hip = Vec(-0.5 - 0.65 * math.sin(phase), 0.0, 0.18 * (1 - 2 * side))
        ease(control.parts[first], exp(hip), weight, 0.3)
        ease(control.parts[first + 1], about_x(0.9 + 0.7 * math.cos(phase)), weight, 0.2)


@kernel
def is_far_from_ground(control: ControlRow, rig: RigRow) -> bool:
    drop = 0.5 * GRAVITY * FAR_OFF**2 - control.velocity[1] * FAR_OFF
    return bool(control.centre[1] - control.floor > rig.size + max(drop, 0.3))
