"""One tick of one physical actor: from its sensed body to its joints' goals and its helper force."""

import math

from pratfall.control.actions import correct_goals
from pratfall.control.assist import SPEED_GAIN, help_pelvis
from pratfall.control.falling import give_way
from pratfall.control.following import follow
from pratfall.control.gains import Gains
from pratfall.control.legs import drive_legs
from pratfall.control.modes import begin_stepping, enter, review_balance, review_fall, review_tracking
from pratfall.control.muscles import take_pose
from pratfall.control.nudging import PRESS_OUT, bend_spine, ease_nudges, level_nudge
from pratfall.control.reference import drift_of
from pratfall.control.reflexes.reacting import react
from pratfall.control.rising import FAILED, RISEN, rise
from pratfall.control.state import FALL, FELL, FOLLOW, GOT_UP, LIMP, RISE, STEP, ControlRow
from pratfall.control.stepping import step
from pratfall.control.support import bear_weight
from pratfall.control.surroundings import Surroundings
from pratfall.control.tracking import track
from pratfall.control.wounds import can_stand
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, yaw_of
from pratfall.maths.vectors import ZERO, flat, length, put_vec, vec, yawed
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

KNOCKED_DOWN = 1.5  # m/s, at which a body that is getting up has been thrown
RISING_STEPS = 1.5  # s after getting up in which a quick step is no stumble


@kernel
def control_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    if not _begin(control):
        return
    if control.mode <= STEP:
        _balance(control, animation, rig, world, gains)
    else:
        _off_feet(control, animation, rig, world, gains)
    react(control, animation, rig, world, gains)
    if control.mode <= STEP:
        bend_spine(control)
        review_balance(control, animation, rig, world.motions, world.terrain, gains)
    elif control.mode != RISE:
        review_fall(control)


@kernel
def track_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    """In place of `control_body`, under a tracking policy."""
    if not _begin(control):
        return
    if control.mode <= STEP:
        track(control, animation, rig, world.motions, world.terrain)
        if control.touching[0] or control.touching[1]:
            braking = drift_of(control, animation) * (-SPEED_GAIN / rig.slowness)
            help_pelvis(control, rig, braking, world.assist)
    else:
        _off_feet(control, animation, rig, world, gains)
    react(control, animation, rig, world, gains)
    if control.mode <= STEP:
        correct_goals(control, rig)
        review_tracking(control, animation, rig)
    elif control.mode != RISE:
        review_fall(control)


@kernel
def _begin(control: ControlRow) -> bool:
    """Returns whether there is anything to control."""
    control.clock, control.rising_steps = control.clock + TICK, max(control.rising_steps - TICK, 0.0)
    put_vec(control.assist_force, ZERO)
    put_vec(control.assist_torque, ZERO)
    control.grip.holding &= control.mode != LIMP
    return control.mode != LIMP


@kernel
def _off_feet(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    if control.mode == RISE:
        _get_up(control, animation, rig, world, gains)
    else:
        take_pose(control, animation.pose, False)
        give_way(control, rig, gains.fall)


@kernel
def _balance(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    gait = gains.follow[control.gait]
    ease_nudges(control, rig)
    if control.mode == FOLLOW:
        pressure, legs = follow(control, animation, rig, world.motions, world.terrain, gait), gait.legs
    else:
        pressure = step(control, animation, rig, world.motions, world.terrain, gains.step, gains.ride)
        legs = gains.step.legs
    take_pose(control, animation.pose, True)
    pressure = pressure + yawed(level_nudge(control, PRESS_OUT), animation.heading) * rig.size
    bear_weight(control, rig, animation, pressure, legs)
    drive_legs(control, rig, animation, legs)
    if control.touching[0] or control.touching[1]:
        lag = flat(vec(animation.velocity) - vec(control.velocity))
        if control.mode == FOLLOW:
            lag = lag * gait.assist_speed - vec(control.stray) * gait.assist_offset
        elif control.stepping.swinging < 0:
            lag = lag * gains.step.assist_speed - vec(control.stray) * gains.step.assist_offset
        help_pelvis(control, rig, lag * (SPEED_GAIN / rig.slowness), world.assist)


@kernel
def _get_up(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    outcome = rise(control, animation.pose, rig, world.get_ups, world.assist, gains.rise)
    if not can_stand(control) or length(flat(vec(control.velocity))) > KNOCKED_DOWN * math.sqrt(rig.lever):
        enter(control, FALL)
        control.events |= FELL
    elif outcome == RISEN:
        heading = yaw_of(quat(control.parts[PELVIS].rotation))
        begin_stepping(control, animation, rig, world.motions, world.terrain, heading, gains)
        control.events, control.rising_steps = control.events | GOT_UP, RISING_STEPS * rig.slowness
    elif outcome == FAILED:
        enter(control, FALL)
