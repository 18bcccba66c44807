"""What the policy for falling adds to the reflexes. It has a limb only as far as they have it."""

import math

import numpy as np

from pratfall.control.actions import ease_actions
from pratfall.control.reflexes.gestures import bend
from pratfall.control.state import CATCH_FALL, DOWN, FALL, PROTECT_HEAD, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, sided_turn, vec
from pratfall.model.falling import FALLING_ACTION_COUNT, FALLING_RANGES, FallingLimbsRow
from pratfall.model.humanoid import SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.rigging.rig import RigRow

EASINGS = np.full(FALLING_ACTION_COUNT, 0.35)  # share of the way to its decision that each goes in a tick
FIRMEST = 1.6  # share of a motor's stiffness
SIDES = 3 * (UPPER_ARM - 1)  # where the limbs' actions begin
ACTIONS_A_LIMB = FallingLimbsRow.dtype.itemsize // 8
HINGE, FIRMNESS = 3, 4  # among a limb's, after the turn of its shoulder or hip


@kernel
def correct_falling(control: ControlRow, rig: RigRow) -> None:
    if control.mode not in (FALL, DOWN):
        return
    ease_actions(control, EASINGS, 1.0)
    catching = control.reflexes[CATCH_FALL].weight
    for index in range(1, UPPER_ARM):
        bend(control.parts[index], _turn(control, 3 * (index - 1)) * control.reflexes[PROTECT_HEAD].weight)
    at = SIDES
    for side in range(2):
        for first in (UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB):
            upper, lower, turn = control.parts[first], control.parts[first + 1], _turn(control, at) * catching
            bend(upper, sided_turn(turn, side))
            bend(lower, vec(rig.segments[first + 1].hinge) * (_action(control, at + HINGE) * catching))
            factor = math.exp(_action(control, at + FIRMNESS) * catching)
            upper.firmness = min(upper.firmness * factor, FIRMEST)
            lower.firmness = min(lower.firmness * factor, FIRMEST)
            at += ACTIONS_A_LIMB


@kernel
def _action(control: ControlRow, index: int) -> float:
    return float(control.actions[index] * FALLING_RANGES[index])


@kernel
def _turn(control: ControlRow, first: int) -> Vec:
    return Vec(_action(control, first), _action(control, first + 1), _action(control, first + 2))
