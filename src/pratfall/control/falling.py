"""A body that has lost its balance gives way by degrees: first the legs, and the rest once it has landed."""

import math

from pratfall.control.gains import Gains
from pratfall.control.reflexes.gestures import ease, in_chest
from pratfall.control.state import DOWN, ControlRow
from pratfall.control.wounds import can_stand, is_aching
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_x, exp, quat
from pratfall.maths.vectors import UP, ZERO, Vec, clamp, flat, put_vec, smoothstep, unit, vec
from pratfall.model.humanoid import CHEST, HANDS, HEAD, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.rigging.rig import RigRow

GIVING_TIME = 0.12  # s over which the legs stop standing
LANDED_HEIGHT = 0.45  # m of the chest over the floor, on the reference body, under which it may have landed
LANDED_SPEED = 1.5  # m/s, downwards and over the ground, under which a body that low has landed
PROPPED_HEIGHT = 0.34  # m of the chest over the floor, above which a hand on the floor may prop it up
HAND_DOWN = 0.12  # m from the floor within which a hand is on it
HOLDING_TIME = 0.3  # s for which someone who is down holds themselves up
LANDED_TONE = 0.3  # muscle tone just after landing
ACHING_TONE = 0.3  # muscle tone of someone who is down and in pain
LYING_TONE = 0.06  # muscle tone of someone who is down and not in pain
FADING = 1.2  # muscle tone lost each second while falling or senseless
LYING_FADING = 0.3  # muscle tone lost each second while down and conscious
SETTLING_TIME = 0.5  # s over which a landed body's joints give up their goals and only damp
RESTING_ARMS, RESTING_LEGS = 0.04, 0.1  # firmness. With more, a hand would hang in the air.
RESTING_NECK = 1.0  # firmness. With less, a head that was held clear would then drop on the ground.
SPRAWLING_SPEED = 3.2  # m/s over the ground. From 1 m/s under this, a forward fall is on to the knees.
PLUNGING_SPEED = 5.5  # m/s downwards, likewise, since nobody takes a long drop on the knees
KNEELING_HIP, KNEELING_KNEE = 0.9, 0.9  # rad more of bend, in a fall on to the knees
UNEVEN = 0.16  # rad by which the leading leg is more drawn up, at least
DIVE_TIME = 0.17  # s for which the head's fall is foreseen
LEVEL_TRUNK = 0.1  # m of the head over the pelvis at which a dive begins
DIVE_DEPTH = 0.3  # m by which the head sinks from there until the dive is at its fullest
STILL_TIME = 3.0  # s after which someone who cannot get up goes slack


@kernel
def give_way(control: ControlRow, rig: RigRow, gains: Gains) -> None:
    """The goals under the reflexes, for a body that is falling or down."""
    lean = flat(vec(control.parts[CHEST].centre) - vec(control.parts[THIGH + 1].centre))
    put_vec(control.toppling, unit(lean + flat(vec(control.velocity)) * 0.2))
    low = control.parts[CHEST].centre[1] - control.floor < LANDED_HEIGHT * rig.size
    low |= control.landed > 0.0 or control.calm > 0.0  # a large head may prop the chest up
    propped = is_propped(control, rig)
    landed = (
        low and not propped and control.velocity[1] > -LANDED_SPEED and flat_speed(control) < LANDED_SPEED
    )
    control.landed = control.landed + TICK if landed else 0.0
    fading = LYING_FADING if control.mode == DOWN and not control.injuries.senseless else FADING
    control.tone += clamp(
        _wanted_tone(control) - control.tone, -fading * TICK, 1.0 * (control.draining == 0.0)
    )
    # Once down, a joint stays where it is and only damps.
    resting = 1.0 if control.mode == DOWN and not propped else smoothstep(control.landed / SETTLING_TIME)
    share, forwards = smoothstep(control.clock / GIVING_TIME), smoothstep(0.5 + 2.0 * ground_way(control).z)
    kneeling = forwards * _kneeling_share(control, rig)
    for index in (PELVIS + 1, CHEST):
        control.parts[index].firmness = gains.spine_firmness
    for side in range(2):
        outwards, first = 1 - 2 * side, THIGH + side * SEGMENTS_A_LIMB
        uneven = outwards * math.copysign(UNEVEN * (1.0 + abs(control.habit)), control.habit)
        hip = gains.hip_backwards + (gains.hip_forwards - gains.hip_backwards) * forwards
        knee = gains.knee_backwards + (gains.knee_forwards - gains.knee_backwards) * forwards
        hip, knee = hip + KNEELING_HIP * kneeling, knee + KNEELING_KNEE * kneeling
        ease(control.parts[first], exp(Vec(-hip - uneven, 0.0, 0.12 * outwards)), share, gains.hip_firmness)
        ease(control.parts[first + 1], about_x(max(knee + 2.0 * uneven, 0.1)), share, gains.knee_firmness)
        ease(control.parts[first + 2], about_x(0.3 * forwards), share, 0.05)
    for index in range(1, SEGMENT_COUNT):
        part = control.parts[index]
        put_vec(part.goal_spin, ZERO)
        if HEAD <= index < THIGH:
            ease(part, quat(part.local), resting, RESTING_NECK if index == HEAD else RESTING_ARMS)
        else:
            ease(part, quat(part.local), resting, RESTING_LEGS)


@kernel
def is_propped(control: ControlRow, rig: RigRow) -> bool:
    """On the hands and knees, or sitting with a hand down. Someone who is fit gets up from there at once."""
    hand = min(control.parts[HANDS[0]].centre[1], control.parts[HANDS[1]].centre[1]) - control.floor
    raised = control.parts[CHEST].centre[1] - control.floor > PROPPED_HEIGHT * max(rig.size, rig.lever)
    fit = can_stand(control) and control.draining == 0.0 and control.injuries.stun == 0.0
    return bool(
        raised
        and hand < HAND_DOWN * rig.size
        and fit
        and (control.mode != DOWN or control.clock < HOLDING_TIME)
    )


@kernel
def head_first(control: ControlRow, rig: RigRow) -> float:
    """From 0 to 1, as the head is about to be level with the pelvis, and then under it."""
    head, pelvis = control.parts[HEAD], control.parts[PELVIS]
    sinking = pelvis.velocity[1] - head.velocity[1]
    above = head.centre[1] - pelvis.centre[1] - sinking * DIVE_TIME * rig.slowness
    return smoothstep((LEVEL_TRUNK - above / rig.size) / DIVE_DEPTH)


@kernel
def ground_way(control: ControlRow) -> Vec:
    """The side of the chest that will meet the ground, as a direction in its frame."""
    return in_chest(control, unit(vec(control.toppling) * 0.9 - UP))


@kernel
def flat_speed(control: ControlRow) -> float:
    return float((control.velocity[0] ** 2 + control.velocity[2] ** 2) ** 0.5)


@kernel
def _kneeling_share(control: ControlRow, rig: RigRow) -> float:
    slow = smoothstep(SPRAWLING_SPEED - flat_speed(control) / rig.slowness)
    return slow * smoothstep(PLUNGING_SPEED + control.velocity[1] / rig.slowness) * (control.landed == 0.0)


@kernel
def _wanted_tone(control: ControlRow) -> float:
    if control.injuries.senseless:
        return 0.0
    if control.mode != DOWN:
        return LANDED_TONE if control.landed > 0.0 else 1.0
    if is_aching(control):
        return ACHING_TONE
    return LYING_TONE if control.clock < STILL_TIME else 0.0
