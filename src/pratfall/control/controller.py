"""One tick of one physical actor: from its sensed body to its joints' goals and its helper force."""

import math

from pratfall.control.actions import correct_goals
from pratfall.control.assist import SPEED_GAIN, help_pelvis
from pratfall.control.falling import give_way
from pratfall.control.gains import Gains
from pratfall.control.modes import enter, review_balance, review_fall, stand_up
from pratfall.control.muscles import take_pose
from pratfall.control.reference import drift_of
from pratfall.control.reflexes.reacting import react
from pratfall.control.rising import FAILED, RISEN, rise
from pratfall.control.state import FALL, FELL, GOT_UP, LIMP, RISE, UPRIGHT, ControlRow
from pratfall.control.surroundings import Surroundings
from pratfall.control.tracking import track
from pratfall.control.wounds import can_stand
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, flat, length, put_vec, vec
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

KNOCKED_DOWN = 1.5  # m/s, at which a body that is getting up has been thrown
RISING_STEPS = 2.5  # s after getting up in which a quick step is no stumble


@kernel
def control_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    control.clock, control.rising_steps = control.clock + TICK, max(control.rising_steps - TICK, 0.0)
    put_vec(control.assist_force, ZERO)
    put_vec(control.assist_torque, ZERO)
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
        _get_up(control, animation, rig, world, gains)
    else:
        take_pose(control, animation.pose, False)
        give_way(control, rig, gains.fall)
    react(control, animation, rig, world, gains)
    if control.mode == UPRIGHT:
        correct_goals(control)
        review_balance(control, animation, rig)
    elif control.mode != RISE:
        review_fall(control)


@kernel
def _get_up(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    outcome = rise(control, animation.pose, rig, world.get_ups, world.rising_assist, gains.rise)
    if not can_stand(control) or length(flat(vec(control.velocity))) > KNOCKED_DOWN * math.sqrt(rig.lever):
        enter(control, FALL)
        control.events |= FELL
    elif outcome == RISEN:
        stand_up(control, animation, rig, world.motions, world.terrain)
        control.events, control.rising_steps = control.events | GOT_UP, RISING_STEPS * rig.slowness
    elif outcome == FAILED:
        enter(control, FALL)
