"""A hand goes to the wound that aches most, and the body stoops over it."""

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import aim_arm, bend_trunk, palm_of, reach
from pratfall.control.state import CLUTCH, RISE, ControlRow
from pratfall.control.wounds import can_use_arm, is_lost
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import Vec, unit, vec
from pratfall.model.humanoid import ARM_GROUP, HEAD_GROUP, LEG_GROUP, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.rigging.rig import RigRow

STOOP = 0.3  # rad by which the trunk bends over a wound in the trunk or an arm
LEG_STOOP = 0.22  # rad by which the trunk bends over a wound in a leg
ELBOW_OUT = Vec(1.0, -0.2, -0.2)  # the way that a left elbow points, to hold the trunk or a leg
ELBOW_AHEAD = Vec(0.3, -0.6, 1.0)  # the way that a left elbow points, to hold the head or an arm
CRADLED = Vec(0.0, -0.88, 0.45)  # the direction of a hurt arm's upper arm, in the chest's frame
CRADLE_BENDS = (0.45, 1.2)  # rad at that arm's elbow, for a wound (above the elbow, below it)
FIRMNESS = 0.45
HAND_ROOM = 0.025  # m from the skin to the middle of the hand


@kernel
def clutch(control: ControlRow, rig: RigRow) -> None:
    wounds, group = control.injuries.wounds, 0
    for other in range(len(wounds)):
        group = other if wounds[other].ache > wounds[group].ache else group
    reflex = control.reflexes[CLUTCH]
    if wounds[group].ache > 0.0:
        reflex.way = group
    weight = arouse(control, CLUTCH, 1.0 * (wounds[group].ache > 0.0 and control.mode != RISE))
    if weight == 0.0:
        return
    group = int(reflex.way)
    segment, point = _place_to_hold(control, rig, group)
    side = (group - ARM_GROUP + (group < LEG_GROUP)) % 2 if group >= ARM_GROUP else int(point.x < 0.03)
    if group < ARM_GROUP and not can_use_arm(control, side):
        side = 1 - side
    if group != HEAD_GROUP:
        bend_trunk(control, Vec((LEG_STOOP if group >= LEG_GROUP else STOOP) * weight, 0.0, 0.0))
    part = control.parts[segment]
    target = vec(part.position) + rotate(quat(part.rotation), point)
    if ARM_GROUP <= group < LEG_GROUP and not is_lost(control, group):
        # A hurt arm is cradled in front, where the other hand can get to it without jamming on the chest.
        bend = CRADLE_BENDS[int(segment > UPPER_ARM + (1 - side) * SEGMENTS_A_LIMB)]
        aim_arm(control, 1 - side, CRADLED, bend, weight, FIRMNESS)
        target = target + unit(palm_of(control, rig, side) - target) * (
            rig.segments[segment].radius + HAND_ROOM
        )
    if can_use_arm(control, side):
        elbow = ELBOW_OUT if group < HEAD_GROUP or group >= LEG_GROUP else ELBOW_AHEAD
        reach(control, rig, side, target, elbow, weight, FIRMNESS)


@kernel
def _place_to_hold(control: ControlRow, rig: RigRow, group: int) -> tuple[int, Vec]:
    """A segment and a point in its frame: the wound, or the nearest that a hand can get to it."""
    hurt, side = control.injuries.wounds[group], (group - ARM_GROUP) % 2
    point, segment = vec(hurt.point), rig.segments[hurt.segment]
    if is_lost(control, group) and group < LEG_GROUP:
        return 2, vec(rig.segments[UPPER_ARM + side * SEGMENTS_A_LIMB].anchor) + Vec(0.0, -0.05, 0.09)
    if is_lost(control, group):
        return 0, vec(rig.segments[THIGH + side * SEGMENTS_A_LIMB].anchor) + Vec(0.0, 0.0, 0.12)
    if group >= LEG_GROUP:
        thigh = THIGH + side * SEGMENTS_A_LIMB
        height = point.y if hurt.segment == thigh else -rig.thigh
        return thigh, Vec(0.03 * (1 - 2 * side), height, rig.segments[thigh].radius + HAND_ROOM)
    if group >= ARM_GROUP:
        return int(hurt.segment), Vec(point.x, 0.0, 0.0)
    front = segment.middle[2] + abs(point.z - segment.middle[2])
    return int(hurt.segment), Vec(point.x, point.y, front + HAND_ROOM)
