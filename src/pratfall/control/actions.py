"""The policy's actions: how they are taken in and smoothed, and what they add to the joints' goals."""

import math

import numpy as np

from pratfall.control.state import ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    LEFT,
    ZERO,
    Vec,
    clamp,
    flat,
    length,
    put_vec,
    sided,
    sided_turn,
    smoothstep,
    vec,
)
from pratfall.model.humanoid import CHEST, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.skills import MOST_ACTIONS
from pratfall.model.tracking import ACTION_RANGES, ActionRow, LimbActionRow

# Where each field begins among the flat actions, and within a side's.
SPINE, _, HURRY, CROUCH, SIDES = (field[1] // 4 for field in (ActionRow.dtype.fields or {}).values())
SHOULDER, HIP, KNEE, ANKLE, STEP, LIFT, FIRMNESS = (
    field[1] // 4 for field in (LimbActionRow.dtype.fields or {}).values()
)
ACTIONS_A_SIDE = LimbActionRow.dtype.itemsize // 4
# The share of the way to its decision that each action goes in a tick.
_LIMB_EASINGS = (0.4, 0.5, 0.5, 0.5, 0.25, 1.0, 0.4)
EASINGS = np.array([(0.4, 0.4, 0.4, 0.25, [_LIMB_EASINGS] * 2)], ActionRow.dtype).view("f4")
EASY_SHARE = 0.4  # share of the hips' corrections that someone who stands at ease takes
EASY_UPSET = 0.05  # upset (m) plus alarm (m) plus speed (m/s), under which a body stands at ease
FIRMEST = 1.25  # the motors' springs cannot be made much stiffer than they are


@kernel
def decide(control: ControlRow, actions: Floats) -> None:
    """`actions` are those of the policy for its present mode."""
    if control.lapse > 0.0:
        return
    for index in range(min(MOST_ACTIONS, len(actions))):
        control.decided[index] = 0.0 if math.isnan(actions[index]) else clamp(actions[index], -1.0, 1.0)


@kernel
def ease_actions(control: ControlRow, easings: Floats, share: float) -> None:
    """Towards that share of what the policy has decided. Each goes its own part of the way."""
    for index in range(len(easings)):
        control.actions[index] += (control.decided[index] * share - control.actions[index]) * easings[index]


@kernel
def forget_actions(control: ControlRow) -> None:
    for index in range(MOST_ACTIONS):
        control.decided[index] = control.actions[index] = 0.0


@kernel
def forget_tracking(control: ControlRow) -> None:
    """For a body that has just left its feet, or come to them."""
    tracking = control.tracking
    control.lapse = tracking.rise_rate = tracking.early = tracking.bracing = 0.0
    put_vec(tracking.expected_velocity, flat(vec(control.velocity)))
    for side in range(2):
        tracking.urges[side] = tracking.own_steps[side] = tracking.bends[side] = tracking.folding[side] = 0.0
        put_vec(tracking.shifts[side], ZERO)
    for index in range(SEGMENT_COUNT):
        put_vec(control.parts[index].correction, ZERO)


@kernel
def action(control: ControlRow, index: int) -> float:
    """In rad or m."""
    return float(control.actions[index] * ACTION_RANGES[index])


@kernel
def limb_action(control: ControlRow, side: int, index: int) -> float:
    return action(control, SIDES + side * ACTIONS_A_SIDE + index)


@kernel
def step_action(control: ControlRow, side: int) -> Vec:
    return sided(_three(control, SIDES + side * ACTIONS_A_SIDE + STEP), side)


@kernel
def correct_goals(control: ControlRow, arm_share: float) -> None:
    """The arms take that share of their corrections."""
    for index in range(1, CHEST + 1):
        put_vec(control.parts[index].correction, _three(control, SPINE + 3 * (index - 1)))
    for side in range(2):
        first = SIDES + side * ACTIONS_A_SIDE
        arm, leg = UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB
        for part, at, share in (
            (arm, SHOULDER, arm_share),
            (leg, HIP, _hip_share(control)),
            (leg + 2, ANKLE, 1.0),
        ):
            turn = _three(control, first + at) * share
            put_vec(control.parts[part].correction, sided_turn(turn, side))
        put_vec(control.parts[leg + 1].correction, LEFT * action(control, first + KNEE))
        factor = math.exp(action(control, first + FIRMNESS))
        for part in (leg, leg + 1):
            control.parts[part].firmness = min(control.parts[part].firmness * factor, FIRMEST)


@kernel
def _hip_share(control: ControlRow) -> float:
    """For someone who stands at ease, a turn of the hip would only drag the foot that bears less."""
    busy = control.upset + control.alarm + length(vec(control.tracking.expected_velocity))
    return EASY_SHARE + (1.0 - EASY_SHARE) * smoothstep(busy / EASY_UPSET - 1.0)


@kernel
def _three(control: ControlRow, first: int) -> Vec:
    return Vec(action(control, first), action(control, first + 1), action(control, first + 2))
