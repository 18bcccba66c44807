"""While the feet catch the body, the arms go out and the trunk bends and gives. They settle slowly."""

import math

from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, bend_trunk, in_chest
from pratfall.control.reflexes.lurch import lurch_elbow, lurch_share
from pratfall.control.reflexes.settle import choose_gesture, settle
from pratfall.control.state import STAGGER, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import log, quat
from pratfall.maths.vectors import Vec, capped, clamp, flat, length, smoothstep, vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.rigging.rig import RigRow

LEAST_ALARM, FULL_ALARM = 0.06, 0.3  # m
LOOSE_NECK = 0.4
WARINESS = 0.3  # share of the reflex that outlasts a stagger
SETTLING_TIME = 3.0  # s over which that share fades
HURRIED = 1.3  # m/s at which it fades twice as fast, since a gait needs the arms and straighter knees
SETTLED_URGE = 0.9  # under which a body that has been caught begins to settle
GESTURE_TIME = 0.8  # s, near the end of the settling, over which it leaves its gesture
ELBOW, STRAIGHTEST = 1.0, 0.55  # rad by which the elbows are bent, as a rule and at least
WAVERING, FLEXING = 0.6, 0.5  # by which an arm's height and its elbow swing either way
WAVERING_RATE = 6.0  # rad/s of that swing's cycle
FURTHEST_BACK, LOWEST_ARM = -0.6, -1.15  # of the upper arm's direction
HEIGHT_QUIRK, LEAD_QUIRK, ELBOW_QUIRK = 0.5, 0.45, 0.4  # by which an arm differs between bouts
SHOULDER_SWING = 0.3  # rad by which the trunk twists, for each rad between the thighs
COUNTERSWING = 0.8  # of an arm's lead, for each rad by which the other side's thigh is further ahead
CROUCH_DEPTH = 0.04  # m
DROPPING_SPEED = 1.5  # m/s downwards, above which the trunk bows for the landing
STRAIGHT_DOWN = 0.9  # m/s over the ground, under which a drop counts as straight down


@kernel
def wary_crouch(control: ControlRow) -> float:
    """Metres by which the hips sink in a stagger. Some stay down while they settle, and some straighten."""
    reflex = control.reflexes[STAGGER]
    return CROUCH_DEPTH * smoothstep(reflex.weight / (WARINESS * (2.2 + reflex.quirks[1])))


@kernel
def stagger(control: ControlRow, rig: RigRow, gains: Gains) -> None:
    dropping = smoothstep(-control.velocity[1] / DROPPING_SPEED - 1.0) * (control.mode == UPRIGHT)
    if dropping > 0.0:  # one who drops straight down would else land on the heels, and topple back
        dropping *= 1.0 - smoothstep(length(flat(vec(control.velocity))) / STRAIGHT_DOWN)
        bend_trunk(control, Vec(gains.landing_bow * dropping, 0.0, 0.0))
    urge = smoothstep((control.alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM)) * (control.mode == UPRIGHT)
    urge = max(urge, lurch_share(control))
    reflex = control.reflexes[STAGGER]
    hurry = 1.0 + length(flat(vec(control.tracking.expected_velocity))) / (HURRIED * rig.slowness)
    reflex.hold = max(reflex.hold - TICK * hurry, urge * SETTLING_TIME) * (control.mode == UPRIGHT)
    weight = arouse(control, STAGGER, max(urge, WARINESS * smoothstep(reflex.hold / SETTLING_TIME)))
    if weight == 0.0:
        control.settling.gesture, control.settling.share = 0, 0.0
        return
    toppling = capped(in_chest(control, vec(control.toppling)), 0.5)
    control.parts[HEAD].firmness = 1.0 + (LOOSE_NECK - 1.0) * weight
    for index in (PELVIS + 1, CHEST):
        control.parts[index].firmness = 1.0 + (gains.spine_firmness - 1.0) * weight
    left, right = control.parts[THIGH], control.parts[THIGH + SEGMENTS_A_LIMB]
    stride = log(quat(left.local)).x - log(quat(right.local)).x  # rad by which the right thigh is ahead
    twist = SHOULDER_SWING * (reflex.quirks[0] - stride) * lurch_share(control)
    bend_trunk(control, Vec(toppling.z * gains.bend_ahead, twist, -toppling.x * gains.bend_aside) * weight)
    for side in range(2):
        _throw_arm(control, side, toppling, stride, urge, gains)
    if urge == 1.0 and control.stumbling:
        choose_gesture(control, toppling)
    lasting = smoothstep(reflex.hold / GESTURE_TIME - 0.8 + 0.5 * reflex.quirks[0])
    lasting *= min(2.0 * weight / WARINESS, 1.0)
    settle(control, rig, lasting * (1.0 - smoothstep(urge / SETTLED_URGE)))


@kernel
def _throw_arm(
    control: ControlRow, side: int, toppling: Vec, stride: float, urge: float, gains: Gains
) -> None:
    """The arm away from the fall rises further. Each swings against its own leg, and wavers."""
    reflex = control.reflexes[STAGGER]
    outwards, own, other = 1 - 2 * side, reflex.quirks[side], reflex.quirks[1 - side]
    waver = urge * math.sin(reflex.clock * WAVERING_RATE * (1.0 + 0.3 * other) + 3.0 * own)
    rise = gains.arm_rise * -toppling.x * outwards + HEIGHT_QUIRK * own + WAVERING * waver
    ahead = gains.arm_ahead + gains.arm_throw * toppling.z - LEAD_QUIRK * other * outwards
    ahead = max(ahead + COUNTERSWING * stride * outwards, FURTHEST_BACK)
    direction = Vec(0.85 * outwards, clamp(gains.arm_height + rise, LOWEST_ARM, 0.4), ahead)
    elbow = ELBOW + lurch_elbow(control) + ELBOW_QUIRK * math.sin(5.0 * own) + FLEXING * waver
    aim_arm(control, side, direction, max(elbow, STRAIGHTEST), reflex.weight, gains.arm_firmness)
