"""A policy's corrections to the balance controller. They act only on a body that is off balance."""

import math

import numpy as np

from pratfall.control.state import SIDLING, STEP, STRAIGHT, TURNING, ControlRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp, put_quat, quat
from pratfall.maths.vectors import Vec, clamp, smoothstep, vec, yawed
from pratfall.model.humanoid import CHEST
from pratfall.model.policy import ACTIONS, NUDGE_COUNT
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

STEP_OUT, STEP_AHEAD, STEP_HEIGHT, HURRY, PRESS_OUT, PRESS_AHEAD, LEAN_OUT, LEAN_AHEAD = range(8)
TWIST, BEND_OUT, BEND_AHEAD, CROUCH, THRUST, PATIENCE, LEAD = range(8, NUDGE_COUNT)
RANGES = np.array(list(ACTIONS.values()))
HANDED = np.isin(np.arange(NUDGE_COUNT), (STEP_OUT, PRESS_OUT, LEAN_OUT, TWIST, BEND_OUT, LEAD))
EASING = 0.35  # share of the way to its decision that a nudge goes in a tick
LEAST_ALARM, FULL_ALARM = 0.05, 0.12  # m: an undisturbed walk stays under the first


@kernel
def authority(control: ControlRow, animation: AnimationRow) -> float:
    """From 0 to 1. It is 0 on grades, in a run and in a played clip, which no policy is trained on."""
    level = control.gait == STRAIGHT or control.gait == TURNING or control.gait == SIDLING
    if control.mode > STEP or not level or animation.whole.active or animation.upper.active:
        return 0.0
    return smoothstep((control.alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM))


@kernel
def free_side(control: ControlRow, animation: AnimationRow) -> int:
    """The leg that swings, or is likely to next. A policy sees and acts as if it were always the left."""
    if control.mode == STEP and control.stepping.swinging >= 0:
        return int(control.stepping.swinging)
    if control.mode == STEP:
        return 0 if yawed(vec(control.toppling), -animation.heading).x >= 0.0 else 1
    left, right = animation.feet[0], animation.feet[1]
    return 0 if not left.planted or (right.planted and left.until < right.until) else 1


@kernel
def nudge(control: ControlRow, animation: AnimationRow, actions: Floats) -> None:
    share, outwards = authority(control, animation), 1 - 2 * free_side(control, animation)
    for index in range(NUDGE_COUNT):
        action = clamp(actions[index], -1.0, 1.0) if share and not math.isnan(actions[index]) else 0.0
        control.decided[index] = action * share * RANGES[index] * (outwards if HANDED[index] else 1)


@kernel
def ease_nudges(control: ControlRow, rig: RigRow) -> None:
    for index in range(NUDGE_COUNT):
        gap = control.decided[index] * rig.likeness - control.nudges[index]
        control.nudges[index] += gap * (EASING if abs(gap) > 1e-6 else 1.0)


@kernel
def forget_nudges(control: ControlRow) -> None:
    for index in range(NUDGE_COUNT):
        control.decided[index] = control.nudges[index] = 0.0


@kernel
def level_nudge(control: ControlRow, out: int) -> Vec:
    """That one and the one after it, in the heading's frame."""
    return Vec(control.nudges[out], 0.0, control.nudges[out + 1])


@kernel
def pelvis_nudge(control: ControlRow) -> Vec:
    """A turn in the heading's frame."""
    return Vec(control.nudges[LEAN_AHEAD], control.nudges[TWIST], -control.nudges[LEAN_OUT])


@kernel
def bend_spine(control: ControlRow) -> None:
    half = exp(Vec(control.nudges[BEND_AHEAD], 0.0, -control.nudges[BEND_OUT]) * (1.0 / CHEST))
    for index in range(1, CHEST + 1):
        put_quat(control.parts[index].goal, half * quat(control.parts[index].goal))
