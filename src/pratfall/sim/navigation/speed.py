"""How fast an actor may go."""

import math

from pratfall.control.dizziness import dizziness_of, weave
from pratfall.control.riding import is_too_rough
from pratfall.control.state import UPRIGHT, ControlRow
from pratfall.control.wounds import is_whole
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, capped, length, put_vec, vec, yawed
from pratfall.motion.limp import sorest
from pratfall.motion.terrain import Terrain
from pratfall.sim.core.state import ActorRow
from pratfall.sim.navigation.slopes import paced_for_grade, slowed_for_grade

SLOWEST_RUN = 2.1  # m/s on the reference body: the limit for someone who cannot run
FASTEST_LIMP = 1.5  # m/s on the reference body; a limper who tries for more stumbles
SORE = 0.2  # soreness that ends running
LAME_SLOWING = 0.45  # share of the speed that is lost at the worst soreness
UNEASY = 0.1  # m of alarm


@kernel
def choose_gait(actor: ActorRow, terrain: Terrain) -> None:
    """Pass the command on to the animation, as far as this actor can obey it."""
    command, animation = _within_clips(actor), actor.animation
    if animation.verb.steering:
        command, animation.intent.wanted_heading = vec(animation.verb.velocity), animation.verb.heading
    animation.idle.disturbed = _is_disturbed(actor.control)
    if actor.physical:
        command = command + yawed(vec(actor.parting), -actor.ride.yaw)
    if dizziness_of(actor.control) > 0.0:
        command = weave(actor.control, command)
    if actor.control.crawling:  # who must first come to a stand, and get down
        put_vec(animation.intent.wanted_velocity, ZERO if actor.control.mode == UPRIGHT else command)
        return
    if actor.control.injuries.any:
        command = _slowed_by_wounds(actor, command)
    if actor.physical and is_too_rough(actor.control):
        command = ZERO
    if not _can_run(actor):
        command = capped(command, SLOWEST_RUN * actor.rig.slowness)
    if actor.physical and (len(terrain.tops) or animation.grade > 1e-3):
        command = paced_for_grade(actor, terrain, command)
    elif len(terrain.tops) and length(command) > 0.0:
        command = slowed_for_grade(actor, terrain, command)
    put_vec(animation.intent.wanted_velocity, command)


@kernel
def _is_disturbed(control: ControlRow) -> bool:
    """Whether it is in no state to stand at ease."""
    shaken = control.alarm > UNEASY or control.startled > 0.0 or dizziness_of(control) > 0.0
    return bool(shaken or control.mode != UPRIGHT or control.riding or control.injuries.any or control.chill)


@kernel
def _within_clips(actor: ActorRow) -> Vec:
    """The command, slowed if need be to what the clips can show without skating."""
    own = yawed(vec(actor.command), -actor.animation.intent.wanted_heading) / actor.rig.slowness
    demand = math.hypot(own.z / actor.top_speeds[0 if own.z > 0.0 else 1], own.x / actor.top_speeds[2])
    return vec(actor.command) / max(demand, 1.0)


@kernel
def _can_run(actor: ActorRow) -> bool:
    control = actor.control
    return bool(sorest(actor.animation) < SORE and control.injuries.stun == 0.0 and is_whole(control))


@kernel
def _slowed_by_wounds(actor: ActorRow, command: Vec) -> Vec:
    soreness = sorest(actor.animation)
    if actor.control.injuries.stun > 0.0 or actor.control.injuries.floored:
        return ZERO
    if soreness >= SORE:
        command = capped(command, FASTEST_LIMP * actor.rig.slowness)
    return command * float(1.0 - LAME_SLOWING * soreness)
