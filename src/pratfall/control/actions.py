"""A tracking policy's actions: how they are taken in and smoothed, and what they add to the joints' goals."""

import math

from pratfall.control.state import ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, clamp, put_vec, vec
from pratfall.model.humanoid import CHEST, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.tracking import ACTION_COUNT, ACTION_RANGES, ActionRow, LimbActionRow
from pratfall.rigging.rig import RigRow

# Where each field begins among the flat actions, and within a side's.
SPINE, _, HURRY, CROUCH, SIDES = (field[1] // 4 for field in (ActionRow.dtype.fields or {}).values())
SHOULDER, ELBOW, HIP, KNEE, ANKLE, STEP = (
    field[1] // 4 for field in (LimbActionRow.dtype.fields or {}).values()
)
ACTIONS_A_SIDE = LimbActionRow.dtype.itemsize // 4
EASING = 0.5  # share of the way to its decision that an action goes in a tick


@kernel
def decide(control: ControlRow, actions: Floats) -> None:
    for index in range(ACTION_COUNT):
        control.tracking.decided[index] = (
            0.0 if math.isnan(actions[index]) else clamp(actions[index], -1.0, 1.0)
        )


@kernel
def ease_actions(control: ControlRow) -> None:
    tracking = control.tracking
    for index in range(ACTION_COUNT):
        tracking.actions[index] += (tracking.decided[index] - tracking.actions[index]) * EASING


@kernel
def forget_actions(control: ControlRow) -> None:
    for index in range(ACTION_COUNT):
        control.tracking.decided[index] = control.tracking.actions[index] = 0.0
    for index in range(SEGMENT_COUNT):
        put_vec(control.parts[index].correction, ZERO)


@kernel
def action(control: ControlRow, index: int) -> float:
    """In rad or m."""
    return float(control.tracking.actions[index] * ACTION_RANGES[index])


@kernel
def step_action(control: ControlRow, side: int) -> Vec:
    step = _three(control, SIDES + side * ACTIONS_A_SIDE + STEP)
    return Vec(step.x * (1 - 2 * side), step.y, step.z)


@kernel
def correct_goals(control: ControlRow, rig: RigRow) -> None:
    for index in range(1, CHEST + 1):
        put_vec(control.parts[index].correction, _three(control, SPINE + 3 * (index - 1)))
    for side in range(2):
        first, outwards = SIDES + side * ACTIONS_A_SIDE, 1 - 2 * side
        arm, leg = UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB
        for part, at in ((arm, SHOULDER), (leg, HIP), (leg + 2, ANKLE)):
            turn = _three(control, first + at)
            put_vec(control.parts[part].correction, Vec(turn.x, turn.y * outwards, turn.z * outwards))
        for part, at in ((arm + 1, ELBOW), (leg + 1, KNEE)):
            put_vec(
                control.parts[part].correction, vec(rig.segments[part].hinge) * action(control, first + at)
            )


@kernel
def _three(control: ControlRow, first: int) -> Vec:
    return Vec(action(control, first), action(control, first + 1), action(control, first + 2))
