"""Someone who is cold hunches, hugs their ribs and trembles in bursts."""

import math

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import bend, bend_trunk, reach
from pratfall.control.state import SHIVER, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import Vec, put_vec, smoothstep, vec
from pratfall.model.humanoid import CHEST, HEAD, SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.rigging.rig import RigRow

RATE = 50.0  # rad/s of the tremor's cycle: people shiver at about 8 Hz
BURST_RATE = 3.5  # rad/s of the cycle in which the tremor grows and fades
TREMOR = 1.3  # rad/s that the tremor adds to a joint's goal spin, at its peak
HUNCH = 0.14  # rad by which the trunk and the head bend forwards
ELBOW_OUT = Vec(0.7, -1.0, 0.1)  # the way that a left elbow points
HAND_ROOM = 0.05  # m from the front of the chest to the palms


@kernel
def shiver(control: ControlRow, rig: RigRow) -> None:
    weight = arouse(control, SHIVER, smoothstep(3.0 * control.chill) * (control.mode == UPRIGHT))
    if weight == 0.0:
        return
    reflex, chest, ribs = control.reflexes[SHIVER], control.parts[CHEST], rig.segments[CHEST]
    bend_trunk(control, Vec(HUNCH * weight, 0.0, 0.0))
    bend(control.parts[HEAD], Vec(HUNCH * weight, 0.0, 0.0))
    for side in range(2):
        front = ribs.middle[2] + ribs.half_axes[2, 2] + HAND_ROOM
        hold = Vec(0.05 * (2 * side - 1), ribs.middle[1] * (1.1 - 0.75 * side), front)
        reach(
            control,
            rig,
            side,
            vec(chest.position) + rotate(quat(chest.rotation), hold),
            ELBOW_OUT,
            weight,
            0.5,
        )
    burst = 0.65 + 0.35 * math.sin(reflex.clock * BURST_RATE * (1.0 + 0.2 * reflex.quirks[0]))
    tremor = Vec(0.3, 1.0, 0.3) * (TREMOR * weight * control.chill * burst * math.sin(reflex.clock * RATE))
    for index in (CHEST, HEAD, UPPER_ARM, UPPER_ARM + SEGMENTS_A_LIMB):
        put_vec(control.parts[index].goal_spin, vec(control.parts[index].goal_spin) + tremor)
