"""One tick of one physical actor: from its sensed body to its motors' targets and its helper force."""

from typing import NamedTuple

from pratfall.control.assist import SPEED_GAIN, help_pelvis
from pratfall.control.following import follow
from pratfall.control.legs import drive_legs
from pratfall.control.modes import begin_stepping, enter, review_balance, review_fall
from pratfall.control.muscles import aim_motors, take_pose
from pratfall.control.reflexes import brace_for_ground, throw_arms_out
from pratfall.control.rising import FAILED, RISEN, begin_rising, rise
from pratfall.control.state import DOWN, FALL, FOLLOW, GOT_UP, RISE, STEP
from pratfall.control.stepping import step
from pratfall.control.support import bear_weight
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, yaw_of
from pratfall.maths.vectors import ZERO, flat, length, put_vec, vec
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.database import Motions
from pratfall.motion.terrain import Terrain

LYING_TIME = 0.8  # s that a fallen body lies before it tries to get up
RESTING_SPEED = 0.3  # m/s
HEADROOM = 1.5  # see gains.toml


class Surroundings(NamedTuple):
    """What all the actors of a world share."""

    motions: Motions
    get_ups: Records
    terrain: Terrain
    assist: float


@kernel
def control_body(
    control: Record, animation: Record, rig: Record, world: Surroundings, gains: Record, targets: Floats
) -> None:
    control.clock += TICK
    put_vec(control.assist_force, ZERO)
    put_vec(control.assist_torque, ZERO)
    headroom = HEADROOM
    if control.mode in (FOLLOW, STEP):
        headroom = _balance(control, animation, rig, world, gains)
        review_balance(control, animation, rig, world.motions, world.terrain, gains)
    elif control.mode == FALL:
        take_pose(control, animation.pose, False)
        brace_for_ground(control)
        review_fall(control)
    elif control.mode == RISE:
        _get_up(control, animation, rig, world, gains)
    elif (
        control.mode == DOWN and control.clock > LYING_TIME and length(vec(control.velocity)) < RESTING_SPEED
    ):
        enter(control, RISE)
        begin_rising(control)
        _get_up(control, animation, rig, world, gains)
    if control.tone > 0.0:
        aim_motors(control, rig, headroom, targets)


@kernel
def _balance(control: Record, animation: Record, rig: Record, world: Surroundings, gains: Record) -> float:
    if control.mode == FOLLOW:
        pressure, legs = (
            follow(control, animation, rig, world.motions, world.terrain, gains.follow),
            gains.follow.legs,
        )
    else:
        pressure, legs = (
            step(control, animation, rig, world.motions, world.terrain, gains.step),
            gains.step.legs,
        )
    take_pose(control, animation.pose, True)
    throw_arms_out(control)
    drive_legs(control, rig, animation, legs)
    bear_weight(control, rig, animation, pressure, legs)
    if control.touching[0] or control.touching[1]:
        lag = flat(vec(animation.velocity) - vec(control.velocity))
        if control.mode == FOLLOW:
            lag = lag * gains.follow.assist_speed - vec(control.stray) * gains.follow.assist_offset
        elif control.stepping.swinging < 0:
            lag = lag * gains.step.assist_speed - vec(control.stray) * gains.step.assist_offset
        help_pelvis(control, rig, lag * (SPEED_GAIN / rig.slowness), world.assist)
    return float(legs.headroom)


@kernel
def _get_up(control: Record, animation: Record, rig: Record, world: Surroundings, gains: Record) -> None:
    outcome = rise(control, animation.pose, rig, world.get_ups, world.assist, gains.rise)
    if outcome == RISEN:
        heading = yaw_of(quat(control.parts[PELVIS].rotation))
        begin_stepping(control, animation, rig, world.motions, world.terrain, heading, gains)
        control.events |= GOT_UP
    elif outcome == FAILED:
        enter(control, FALL)
