"""A rider, or anyone who is losing their balance, takes hold of a rail in reach and pulls on it."""

import math

from pratfall.control.gains import Gains
from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import (
    ELBOW_DOWN,
    arm_length,
    bend,
    in_chest,
    palm_of,
    reach,
    shoulder_of,
)
from pratfall.control.state import FALL, GRAB, GRABBED, LOST_GRIP, UPRIGHT, ControlRow
from pratfall.control.wounds import can_use_arm
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards, outwards
from pratfall.maths.rotations import quat, rotate, unrotate
from pratfall.maths.vectors import (
    LEFT,
    Vec,
    capped,
    clamp,
    dot,
    flat,
    length,
    put_vec,
    sided,
    vec,
)
from pratfall.model.humanoid import HANDS
from pratfall.model.recording import TICK
from pratfall.motion.terrain import OutlookRow
from pratfall.rigging.rig import RigRow

LEAST_ALARM = 0.1  # m
CLOSING = 0.07  # m from the rail at which the hand closes on it
SLIPPED = 0.16  # m from the rail at which the hand has lost it
REGRIP_TIME = 0.7  # s
EASY_DROP = 0.12  # m below the shoulder at which a hand prefers to hold
STRETCH = 0.06  # m beyond the arm's length at which a rail still counts as in reach
FURTHEST_BACK = -0.2  # m of a hold from the shoulder, where forwards is positive
FURTHEST_ACROSS = -0.3  # m of a hold from the shoulder, where outwards is positive
HOLLOW = Vec(0.0, -0.034, 0.0)  # m, in a left hand
MOST_TWIST = 1.2  # rad
GRIP_SHARE = 8.5  # 1/m: the force that a hand can hold, over the elbow's greatest torque


@kernel
def grab(
    control: ControlRow,
    rig: RigRow,
    outlook: OutlookRow,
    rails: Floats,
    fixed: int,
    gains: Gains,
) -> None:
    """`rails` is (rail, 2, 3). The first `fixed` are in the world's frame, the rest in their vehicles'."""
    grip, reflex = control.grip, control.reflexes[GRAB]
    reflex.hold = max(reflex.hold - TICK, 0.0)
    needy = control.braced or (control.stumbling and control.alarm > LEAST_ALARM)
    keen = (
        (needy or (control.mode == FALL and control.landed == 0.0)) and reflex.hold == 0.0 and len(rails) > 0
    )
    if keen and not grip.holding:
        keen = _choose(control, rig, outlook, rails, fixed)
    weight = arouse(control, GRAB, 1.0 * (keen and can_use_arm(control, grip.side)))
    if weight == 0.0:
        grip.holding = False
        return
    frame = outlook.on_deck if grip.carried else outlook.in_world
    wrist = HANDS[grip.side]
    point = inwards(frame, vec(grip.point))
    along = inwards(frame, vec(grip.further)) - point
    point = point - rotate(quat(control.parts[wrist].rotation), vec(grip.hollow))
    gap = length(palm_of(control, rig, grip.side) - point)
    if grip.holding and gap > SLIPPED:
        control.events, reflex.hold = control.events | LOST_GRIP, REGRIP_TIME
    elif not grip.holding and keen and weight == 1.0 and gap < CLOSING:
        control.events |= GRABBED
    grip.holding = keen and weight == 1.0 and gap < (SLIPPED if grip.holding else CLOSING)
    # Aiming the held hand the way that the body is going pulls the body back.
    pull = vec(control.stray) * gains.pull_offset + flat(vec(control.velocity)) * gains.pull_speed
    pull = capped(pull, 0.45) * (1.0 * grip.holding * (control.mode == UPRIGHT))
    reach(
        control, rig, grip.side, point + pull, ELBOW_DOWN, weight, gains.arm_firmness if grip.holding else 1.0
    )
    # The knuckles, which run along z, turn to lie along the rail: thumb up, or else palm down.
    along = unrotate(quat(control.parts[wrist - 1].rotation), along)
    thumb = along * math.copysign(1.0, along.z - along.y)
    bend(
        control.parts[wrist], LEFT * (weight * clamp(math.atan2(-thumb.y, thumb.z), -MOST_TWIST, MOST_TWIST))
    )


@kernel
def _choose(control: ControlRow, rig: RigRow, outlook: OutlookRow, rails: Floats, fixed: int) -> bool:
    """Sets the grip's hand and point. A hand that is already on its way keeps its turn."""
    grip, best = control.grip, math.inf
    reaching, hand = control.reflexes[GRAB].weight > 0.0, grip.side
    for count in range(fixed + grip.last_rail - grip.first_rail):
        carried = count >= fixed
        frame, rail = (
            outlook.on_deck if carried else outlook.in_world,
            rails[count + carried * (grip.first_rail - fixed)],
        )
        start, end = inwards(frame, vec(rail[0])), inwards(frame, vec(rail[1]))
        for side in range(2):
            shoulder, run = shoulder_of(control, side), end - start
            easy = shoulder - Vec(0.0, EASY_DROP, 0.0)
            point = start + run * clamp(dot(easy - start, run) / dot(run, run), 0.0, 1.0)
            own = in_chest(control, point - shoulder)
            within = own.z > FURTHEST_BACK and own.x * (1 - 2 * side) > FURTHEST_ACROSS
            free = can_use_arm(control, side) and (side == hand or not reaching)
            if within and free and length(own) < min(arm_length(rig) + STRETCH, best):
                best, grip.side, grip.carried = length(own), side, carried
                put_vec(grip.point, outwards(frame, point))
                put_vec(grip.further, outwards(frame, point + run))
                put_vec(grip.hollow, sided(HOLLOW, side))
    return best < math.inf
