"""While the feet catch the body, the arms go out and the trunk bends and gives. They settle slowly."""

import math

from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, bend_trunk, in_chest
from pratfall.control.state import STAGGER, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, capped, clamp, flat, length, smoothstep, vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS
from pratfall.model.recording import TICK

LEAST_ALARM, FULL_ALARM = 0.06, 0.3  # m
LOOSE_NECK = 0.4
WARINESS = 0.4  # share of the gesture that outlasts a stagger
SETTLING_TIME = 2.2  # s over which that share fades
HUNCH = 0.3  # rad by which the trunk bends forwards as the stagger settles
ELBOW = 1.15  # rad by which the elbows are bent
FLEXING = 0.4  # rad by which the elbows swing either way from that
FLEXING_RATE = 8.0  # rad/s of that swing's cycle
CROUCH_DEPTH = 0.07  # m
DROPPING_SPEED = 1.5  # m/s downwards, above which the trunk bows for the landing
STRAIGHT_DOWN = 0.9  # m/s over the ground, under which a drop counts as straight down


@kernel
def wary_crouch(control: ControlRow) -> float:
    """Metres by which the hips sink in a stagger, and stay down while it settles."""
    return CROUCH_DEPTH * smoothstep(control.reflexes[STAGGER].weight / WARINESS)


@kernel
def stagger(control: ControlRow, gains: Gains) -> None:
    dropping = smoothstep(-control.velocity[1] / DROPPING_SPEED - 1.0) * (control.mode == UPRIGHT)
    if dropping > 0.0:  # one who drops straight down would else land on the heels, and topple back
        dropping *= 1.0 - smoothstep(length(flat(vec(control.velocity))) / STRAIGHT_DOWN)
        bend_trunk(control, Vec(gains.landing_bow * dropping, 0.0, 0.0))
    urge = smoothstep((control.alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM)) * (control.mode == UPRIGHT)
    reflex = control.reflexes[STAGGER]
    reflex.hold = max(reflex.hold - TICK, urge * SETTLING_TIME) * (control.mode == UPRIGHT)
    weight = arouse(control, STAGGER, max(urge, WARINESS * smoothstep(reflex.hold / SETTLING_TIME)))
    if weight == 0.0:
        return
    toppling = capped(in_chest(control, vec(control.toppling)), 0.5)
    control.parts[HEAD].firmness = 1.0 + (LOOSE_NECK - 1.0) * weight
    for index in (PELVIS + 1, CHEST):
        control.parts[index].firmness = 1.0 + (gains.spine_firmness - 1.0) * weight
    bow = toppling.z * gains.bend_ahead + HUNCH * (1.0 - urge)
    bend_trunk(control, Vec(bow, 0.0, -toppling.x * gains.bend_aside) * weight)
    for side in range(2):
        outwards, quirk = 1 - 2 * side, reflex.quirks[side]
        # The arm away from the fall rises further, and both come forward.
        height = clamp(gains.arm_height - gains.arm_rise * toppling.x * outwards + 0.12 * quirk, -1.0, 0.4)
        ahead = gains.arm_ahead + gains.arm_throw * toppling.z - 0.15 * quirk
        direction = Vec(0.75 * outwards, height, max(ahead, -0.1))
        elbow = (
            ELBOW + 0.25 * quirk + FLEXING * urge * math.sin(reflex.clock * FLEXING_RATE + 2.0 * side + quirk)
        )
        aim_arm(control, side, direction, elbow, weight, gains.arm_firmness)
