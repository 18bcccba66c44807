"""What the arms and the trunk do once a stagger has been caught. It is the end of the `stagger` reflex.

Each bout draws one of a few gestures. The side that the shove came from leads it.
"""

import math

from pratfall.control.reflexes.arousal import roll
from pratfall.control.reflexes.clutch import ELBOW_AHEAD, ELBOW_OUT, HAND_ROOM
from pratfall.control.reflexes.gestures import aim_arm, bend, bend_trunk, ease, reach
from pratfall.control.state import STAGGER, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import FORWARD, LEFT, UP, Vec, clamp, dot, flat, length, sided, smoothstep, vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.rigging.rig import RigRow

GUARD, ARMS_DROPPED, WARD_OFF, HAND_ON_CHEST, HAND_ON_HEAD, HAND_ON_BACK, WINDED = range(1, 8)
BOWS = (0.0, 0.2, 0.0, -0.05, 0.12, 0.15, -0.1, 0.2)  # rad by which each bends the trunk forwards
WINDED_BOW = 0.6  # rad more, for someone who has come to a stand
STANDING = 0.5  # m/s under which someone has
RUNNING = 1.6  # m/s above which the arms are needed for the gait
TWIST = 0.85  # rad by which the trunk turns to where the shove came from
FIRMNESS = 0.6
# The directions of a left upper arm, in the chest's frame.
RAISED, AHEAD = Vec(0.2, -0.7, 0.7), Vec(0.45, -0.2, 0.85)


@kernel
def choose_gesture(control: ControlRow, toppling: Vec) -> None:
    """Once in a bout. `toppling` is in the chest's frame. A rider's hands are for the rails."""
    if control.settling.gesture == 0 and not control.riding:
        control.settling.gesture = min(GUARD + int((roll(control) + 1.0) / 2.0 * WINDED), WINDED)
        behind = (abs(toppling.x) + max(toppling.z, 0.0)) / max(length(toppling), 0.01)
        control.settling.turn = -math.copysign(clamp(behind, 0.1, 1.0), toppling.x)


@kernel
def settle(control: ControlRow, rig: RigRow, share: float) -> None:
    gesture, turn = control.settling.gesture, control.settling.turn
    speed = length(flat(vec(control.tracking.expected_velocity))) / rig.slowness
    share = control.settling.share = share * (gesture != 0) * (1.0 - smoothstep(speed - RUNNING))
    if share == 0.0:
        return
    side = int(turn < 0.0)
    standing = 1.0 - smoothstep(speed / STANDING)
    stoop = WINDED_BOW * standing * (gesture == WINDED)
    bend_trunk(control, Vec(BOWS[gesture] + stoop, TWIST * turn * (gesture != WINDED), 0.0) * share)
    for index in range(UPPER_ARM, THIGH):  # an arm that the gesture does not need drops
        ease(control.parts[index], quat(control.parts[index].posed), share, FIRMNESS)
    if gesture == WARD_OFF:
        aim_arm(control, side, sided(AHEAD, side), 0.9, share, FIRMNESS)
    elif gesture == HAND_ON_CHEST:
        _lay_hand(control, rig, 1 - side, CHEST, FORWARD, ELBOW_OUT, share)
    elif gesture == HAND_ON_HEAD:
        bend(control.parts[HEAD], LEFT * (0.25 * share))
        _lay_hand(control, rig, 1 - side, HEAD, Vec(0.8, 0.3, 0.5), ELBOW_AHEAD, share)
    elif gesture == HAND_ON_BACK:
        _lay_hand(control, rig, side, PELVIS + 1, Vec(0.8, 0.0, -0.6), Vec(1.0, 0.0, -0.6), share)
    for each in range(2):
        quirk = control.reflexes[STAGGER].quirks[each]
        if gesture == GUARD:
            aim_arm(
                control, each, sided(RAISED + UP * (0.15 * quirk), each), 2.2 + 0.2 * quirk, share, FIRMNESS
            )
        elif gesture == WINDED:
            _lay_hand(
                control, rig, each, THIGH + each * SEGMENTS_A_LIMB, FORWARD, ELBOW_OUT, share * standing
            )


@kernel
def _lay_hand(
    control: ControlRow, rig: RigRow, side: int, index: int, way: Vec, elbow: Vec, share: float
) -> None:
    """On that part's collider, `way` from its middle. Both directions are as for a left hand."""
    part, segment, way = control.parts[index], rig.segments[index], sided(way, side)
    depth = segment.radius + HAND_ROOM * rig.size
    for axis in range(3):
        depth += abs(dot(way, vec(segment.half_axes[axis])))
    point = vec(part.position) + rotate(quat(part.rotation), vec(segment.middle) + way * depth)
    reach(control, rig, side, point, elbow, share, FIRMNESS)
