"""Which controller has the body, and when it passes to another."""

import math

from pratfall.control.actions import forget_actions
from pratfall.control.following import stillness
from pratfall.control.gains import Gains
from pratfall.control.nudging import PATIENCE, forget_nudges
from pratfall.control.riding import is_braced
from pratfall.control.rising import begin_rising
from pratfall.control.sensing import capture_point, foot_part
from pratfall.control.state import (
    DOWN,
    FALL,
    FELL,
    FOLLOW,
    LIMP,
    RECOVERED,
    RISE,
    RUNNING,
    STEP,
    STRAIGHT,
    STUMBLED,
    ControlRow,
)
from pratfall.control.stepping import is_tidy, lift
from pratfall.control.support import beyond_feet
from pratfall.control.wounds import can_stand
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, ZERO, at_height, dot, length, put_vec, vec, yawed
from pratfall.model.humanoid import CHEST, PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.animate import rest, set_down
from pratfall.motion.database import Motions
from pratfall.motion.intent import halt
from pratfall.motion.playback import adopt
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

STUMBLE_UPSET, CALM_UPSET, CALM_TIME = 0.2, 0.1, 0.5  # m, m, s
CALM_TRACKING, TRACKING_STUMBLE = 0.12, 0.28  # m of upset at which reflexes begin, and that is a stumble
ALARM_FADE = 2.0  # 1/s
SETTLED_TIME = 0.15  # s
# A body is falling past any of these: the pelvis's share of its standing height, the cosine of the
# chest's tilt, how far its centre of mass is outside the feet (m), and its downward speed (m/s).
LOWEST_PELVIS, STEEPEST_CHEST, FURTHEST_OUT, FASTEST_DROP = 0.58, 0.5, 0.62, 3.4
FASTEST_AHEAD, FASTEST_BACK, FASTEST_ASIDE = 3.4, 2.2, 2.3  # m/s beyond which no steps can catch it
LYING_SPEED, LYING_TIME = 0.35, 0.25  # m/s and s for which a fallen body must be slower to be down
RESTING_TIME, SHIFTED_SPEED = 0.6, 1.0  # s before it tries to get up; m/s at which it is falling again


@kernel
def enter(control: ControlRow, mode: int) -> None:
    control.mode, control.clock, control.calm = mode, 0.0, 0.0
    if mode not in (FALL, DOWN):
        control.tone, control.landed = 1.0 * (mode != LIMP), 0.0
    if mode not in (FOLLOW, STEP):
        control.stumbling, control.upset, control.alarm = False, 0.0, 0.0
        forget_nudges(control)
        forget_actions(control)
        put_vec(control.tracking.expected_velocity, ZERO)
    control.gait = STRAIGHT


@kernel
def begin_stepping(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    heading: float,
    gains: Gains,
) -> None:
    """Leave the clip for the idle pose, easing out of `animation.pose`."""
    swinging, share = -1, 1.0
    for side in range(2):
        foot, real = animation.feet[side], foot_part(control, side)
        if control.mode == FOLLOW and not foot.planted and not control.touching[side]:
            swinging, share = side, 1.0 - gains.step.head_start * foot.progress
        set_down(foot, rig, terrain, vec(real.position), quat(real.rotation))
    floor = animation.rise[0] if control.mode == FOLLOW else control.floor
    rest(animation, motions, at_height(vec(control.centre), floor), heading)
    adopt(animation, rig, motions.frames, animation.pose, floor)
    enter(control, STEP)
    control.stepping.swinging, control.stepping.clock, control.stepping.settled = -1, 1.0, 0.0
    if swinging >= 0:
        lift(control, swinging, 1.0, share)


@kernel
def review_balance(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    gains: Gains,
) -> None:
    """For a body that is on its feet."""
    _review_alarm(control, gains.follow[control.gait].calm_error)
    control.calm = control.calm + TICK if control.upset < CALM_UPSET else 0.0
    catching = control.mode == STEP and control.stepping.swinging >= 0 and control.stepping.urgency == 1.0
    if (catching and control.rising_steps == 0.0) or (
        control.mode == FOLLOW and control.upset > STUMBLE_UPSET
    ):
        control.events |= STUMBLED * (not control.stumbling)
        control.stumbling, control.calm = True, 0.0
    if _is_falling(control, animation, rig) or not can_stand(control):
        enter(control, FALL)
        control.events |= FELL
    elif control.mode == STEP:
        if is_braced(control, animation):
            _recover(control)
        elif control.stepping.settled > SETTLED_TIME:
            halt(animation.intent, vec(animation.position), animation.heading)
            enter(control, FOLLOW)
            control.calm = CALM_TIME
    elif _must_step(control, animation, rig, gains):
        begin_stepping(control, animation, rig, motions, terrain, animation.heading, gains)
    else:
        _recover(control)


@kernel
def review_tracking(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """For a body that a tracking policy has on its feet. It is in STEP while it staggers, or rides braced."""
    _review_alarm(control, CALM_TRACKING)
    control.calm = control.calm + TICK if control.upset < STUMBLE_UPSET else 0.0
    if control.upset > TRACKING_STUMBLE and control.rising_steps == 0.0:
        control.events |= STUMBLED * (not control.stumbling)
        control.stumbling = True
    _recover(control)
    control.mode = STEP if control.stumbling or is_braced(control, animation) else FOLLOW
    if _is_down(control, animation, rig) or not can_stand(control):
        enter(control, FALL)
        control.events |= FELL


@kernel
def _review_alarm(control: ControlRow, calm_upset: float) -> None:
    control.alarm = max(min(control.upset - calm_upset, 0.4), control.alarm * (1.0 - ALARM_FADE * TICK))


@kernel
def _recover(control: ControlRow) -> None:
    if control.stumbling and control.calm > CALM_TIME:
        control.stumbling = False
        control.events |= RECOVERED


@kernel
def review_fall(control: ControlRow) -> None:
    """For a body that is falling or down."""
    speed = length(vec(control.velocity))
    control.calm = control.calm + TICK if speed < LYING_SPEED else 0.0
    if control.mode == FALL:
        if control.calm > LYING_TIME:
            enter(control, DOWN)
    elif speed > SHIFTED_SPEED:
        enter(control, FALL)
    elif control.calm > RESTING_TIME and can_stand(control) and control.injuries.stun == 0.0:
        enter(control, RISE)
        begin_rising(control)


@kernel
def _must_step(control: ControlRow, animation: AnimationRow, rig: RigRow, gains: Gains) -> bool:
    if control.upset > gains.follow[control.gait].give_up + control.nudges[PATIENCE]:
        return True
    if stillness(animation) < 0.5:
        return False
    if is_braced(control, animation):
        return True
    if (
        control.upset > 0.04
        and beyond_feet(control, rig, capture_point(control, rig)) > gains.step.step_margin * rig.size
    ):
        return True
    waiting = length(vec(animation.intent.wanted_velocity)) == 0.0 and length(vec(control.velocity)) < 0.1
    waiting &= not animation.whole.active
    return bool(waiting and control.clock > 1.0 and not is_tidy(control, animation, rig, ZERO))


@kernel
def _is_falling(control: ControlRow, animation: AnimationRow, rig: RigRow) -> bool:
    """Whether it is going down, or is past what catch steps can save."""
    own = yawed(vec(control.velocity), -animation.heading) * ((control.gait != RUNNING) / rig.slowness)
    return bool(
        _is_down(control, animation, rig)
        or beyond_feet(control, rig, at_height(vec(control.centre), 0.0)) > FURTHEST_OUT * rig.size
        or math.hypot(own.x / FASTEST_ASIDE, own.z / (FASTEST_AHEAD if own.z > 0.0 else FASTEST_BACK)) > 1.0
    )


@kernel
def _is_down(control: ControlRow, animation: AnimationRow, rig: RigRow) -> bool:
    floor = min(animation.feet[0].floor[1], animation.feet[1].floor[1])
    height, upright = rig.offsets[0, 1], UP
    if animation.whole.active or animation.upper.weight > 0.0:  # a bow or a squat is no fall
        height = min(height, animation.pose.hips[1] - floor)
        for index in range(CHEST, -1, -1):
            upright = rotate(quat(control.parts[index].posed), upright)
    return bool(
        control.parts[PELVIS].position[1] - floor < LOWEST_PELVIS * height
        or dot(rotate(quat(control.parts[CHEST].rotation), UP), upright) < STEEPEST_CHEST
        or control.velocity[1] < -FASTEST_DROP
    )
