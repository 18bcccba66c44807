"""One tick of one physical actor: from its sensed body to its joints' goals and its helper force."""

import math

from pratfall.control.actions import correct_goals
from pratfall.control.assist import SPEED_GAIN, help_pelvis
from pratfall.control.falling import give_way
from pratfall.control.gains import Gains
from pratfall.control.modes import (
    BREATHER,
    RESTING_TIME,
    can_rise,
    enter,
    is_steady,
    review_balance,
    review_fall,
    stand_up,
)
from pratfall.control.muscles import take_pose
from pratfall.control.reflexes.gestures import ease
from pratfall.control.reflexes.reacting import react
from pratfall.control.rising import FAILED, RISEN, correct_rising, get_down, rise
from pratfall.control.state import DOWN, FALL, FELL, GOT_UP, LIMP, RISE, UPRIGHT, ControlRow
from pratfall.control.surroundings import Surroundings
from pratfall.control.tracking import track
from pratfall.control.upset import drift_of
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat
from pratfall.maths.vectors import ZERO, flat, length, put_vec, vec
from pratfall.model.humanoid import PELVIS, THIGH, UPPER_ARM
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

AT_REST = 0.08  # m/s, under which someone who is to crawl gets down
KNEELING_HEIGHT = 0.58  # m of the hips, under which a failed get-up is tried again with no fall
KNOCKED_DOWN = 1.5  # m/s, at which a body that is getting up has been thrown


@kernel
def control_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    control.clock += TICK
    put_vec(control.assist_force, ZERO)
    put_vec(control.assist_torque, ZERO)
    if control.draining > 0.0:
        control.tone -= control.draining * TICK
        if control.tone <= 0.0:
            control.events |= FELL * (control.mode == UPRIGHT)
            enter(control, LIMP)
    elif control.crawling and _is_at_rest(control, animation, rig):
        enter(control, RISE)
        get_down(control, world.get_ups)
    if control.mode == LIMP:
        control.grip.holding = False
        return
    if control.mode == UPRIGHT:
        track(control, animation, rig, world.motions, world.terrain)
        if world.assist > 0.0 and (control.touching[0] or control.touching[1]):
            help_pelvis(
                control, rig, drift_of(control, animation) * (-SPEED_GAIN / rig.slowness), world.assist
            )
    elif control.mode == RISE:
        _get_up(control, animation, rig, world)
    else:
        take_pose(control, animation.pose, False)
        give_way(control, rig, gains.fall)
    react(control, animation, rig, world, gains)
    if control.mode == UPRIGHT:
        if control.burden[1] < 0.0:  # no reflex takes the hands from what they hold
            for index in range(UPPER_ARM, THIGH):
                ease(control.parts[index], quat(control.parts[index].posed), 1.0, 1.0)
        correct_goals(control, 1.0 - max(animation.idle.weight, animation.verb.reach, control.settling.share))
        review_balance(control, animation, rig)
    elif control.mode == RISE:
        correct_rising(control, rig)
    else:
        review_fall(control, rig, world.get_ups)


@kernel
def _is_at_rest(control: ControlRow, animation: AnimationRow, rig: RigRow) -> bool:
    standing = is_steady(control) and animation.feet[0].planted and animation.feet[1].planted
    return bool(standing and length(vec(control.velocity)) < AT_REST * rig.slowness)


@kernel
def _get_up(control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings) -> None:
    outcome = rise(control, animation, rig, world.get_ups, world.assist)
    if (
        not can_rise(control)
        or control.draining > 0.0
        or length(flat(vec(control.velocity))) > KNOCKED_DOWN * math.sqrt(rig.lever)
    ):
        enter(control, FALL)
        control.events |= FELL
    elif outcome == RISEN:
        stand_up(control, animation, rig, world.motions, world.terrain)
        control.events |= GOT_UP
    elif outcome == FAILED and control.parts[PELVIS].position[1] - control.floor < KNEELING_HEIGHT * rig.size:
        enter(control, DOWN)  # it has not far to fall, so it tries again from where it has got to
        control.calm = RESTING_TIME - BREATHER
    elif outcome == FAILED:
        enter(control, FALL)
