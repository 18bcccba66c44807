"""The few movements from which reflexes are made. `share` is how far one replaces the present goals."""

import math

from pratfall.control.state import ControlRow, PartRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import (
    Quat,
    about_y,
    arc,
    blend,
    exp,
    put_quat,
    quat,
    rotate,
    turn_between,
    unrotate,
)
from pratfall.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    Vec,
    capped,
    cross,
    length,
    put_vec,
    sided,
    unit,
    vec,
)
from pratfall.model.humanoid import CHEST, HANDS, PELVIS, SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.motion.limbs import solve_limb
from pratfall.rigging.rig import RigRow

LEAST_BEND, MOST_BEND = 0.2, 2.45  # rad at the elbow
HASTE = 12.0  # 1/s: goal spin for each rad that an arm has yet to turn. Damping alone would let it drift.
FASTEST = 10.0  # rad/s: the most goal spin that HASTE adds
ELBOW_DOWN = Vec(0.4, -1.0, -0.3)


@kernel
def ease(part: PartRow, goal: Quat, share: float, firmness: float) -> None:
    put_quat(part.goal, blend(quat(part.goal), goal, share))
    put_vec(part.goal_spin, vec(part.goal_spin) * (1.0 - share))
    part.firmness += (firmness - part.firmness) * share


@kernel
def bend(part: PartRow, turn: Vec) -> None:
    """Add to a goal. `turn` is in the parent's frame."""
    put_quat(part.goal, exp(turn) * quat(part.goal))


@kernel
def bend_trunk(control: ControlRow, turn: Vec) -> None:
    for index in (PELVIS + 1, CHEST):
        bend(control.parts[index], turn * 0.5)


@kernel
def in_chest(control: ControlRow, direction: Vec) -> Vec:
    return unrotate(quat(control.parts[CHEST].rotation), direction)


@kernel
def shoulder_of(control: ControlRow, side: int) -> Vec:
    return vec(control.parts[UPPER_ARM + side * SEGMENTS_A_LIMB].position)


@kernel
def arm_length(rig: RigRow) -> float:
    """From the shoulder to the middle of the palm."""
    upper, lower = _bones(rig)
    return upper + lower


@kernel
def aim_arm(
    control: ControlRow, side: int, direction: Vec, elbow: float, share: float, firmness: float
) -> None:
    """`direction` is the upper arm's, in the chest's frame. The elbow points down and back."""
    outwards = 1.0 - 2 * side
    _set_arm(control, side, _natural(outwards, direction), elbow, share, firmness)


@kernel
def reach(
    control: ControlRow, rig: RigRow, side: int, point: Vec, elbow: Vec, share: float, firmness: float
) -> None:
    """Put a palm at `point`, or as near as it goes. `elbow` is the way that a left elbow should point."""
    outwards, (upper, lower) = 1.0 - 2 * side, _bones(rig)
    aim = in_chest(control, point - shoulder_of(control, side))
    hinge, arm = cross(sided(elbow, side), aim), LEFT * outwards
    shortest, longest = _span(upper, lower, MOST_BEND), _span(upper, lower, LEAST_BEND)
    shoulder, angle = solve_limb(arm * upper, arm * lower, UP * -outwards, aim, hinge, shortest, longest)
    _set_arm(control, side, shoulder, angle, share, firmness)


@kernel
def palm_of(control: ControlRow, rig: RigRow, side: int) -> Vec:
    index = HANDS[side]
    hand = control.parts[index]
    return vec(hand.position) + rotate(quat(hand.rotation), vec(rig.segments[index].centre))


@kernel
def _bones(rig: RigRow) -> tuple[float, float]:
    elbow, wrist = rig.segments[UPPER_ARM + 1], rig.segments[UPPER_ARM + 2]
    return length(vec(elbow.anchor)), length(vec(wrist.anchor)) + length(vec(wrist.centre))


@kernel
def _span(upper: float, lower: float, elbow: float) -> float:
    """Of the arm's straight length."""
    return math.hypot(upper + lower * math.cos(elbow), lower * math.sin(elbow)) / (upper + lower)


@kernel
def _natural(outwards: float, direction: Vec) -> Quat:
    """By way of the middle of the shoulder's range, from where no direction needs much twist."""
    half_way = unit(LEFT * (0.6 * outwards) - UP * 0.7 + FORWARD * 0.3)
    return arc(half_way, direction) * arc(LEFT * outwards, half_way)


@kernel
def _set_arm(
    control: ControlRow, side: int, shoulder: Quat, elbow: float, share: float, firmness: float
) -> None:
    outwards, first = 1.0 - 2 * side, UPPER_ARM + side * SEGMENTS_A_LIMB
    ease(control.parts[first], shoulder, share, firmness)
    ease(control.parts[first + 1], about_y(-elbow * outwards), share, firmness)
    ease(control.parts[first + 2], exp(Vec(0.0, 0.0, 0.3 * outwards)), share, firmness)
    for index in (first, first + 1):
        part = control.parts[index]
        haste = capped(
            turn_between(quat(part.local), quat(part.goal)) * (HASTE * min(firmness, 1.0)), FASTEST
        )
        put_vec(part.goal_spin, vec(part.goal_spin) + haste * share)
