"""How fast an actor may go. Running is kinematic, so this also says when a near actor needs its ragdoll."""

import math

from pratfall.control.following import FASTEST_WALK
from pratfall.control.riding import is_too_rough
from pratfall.control.state import FOLLOW, RUNNING
from pratfall.control.wounds import is_whole
from pratfall.maths.arrays import Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    ZERO,
    Vec,
    at_height,
    capped,
    flat,
    length,
    put_vec,
    unit,
    vec,
    yawed,
)
from pratfall.motion.database import RUN, Motions
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.limping import sorest
from pratfall.motion.matching import INSIST
from pratfall.motion.terrain import Terrain, is_unseen, obstacle_height
from pratfall.sim.grades import slowed_for_grade
from pratfall.sim.neighbours import BODY_RADIUS, Neighbours, find_nearby, will_touch
from pratfall.sim.state import NEAR

# On the reference body, m/s.
SLOWEST_RUN, TAKE_OFF_SPEED = 2.1, 0.3
PROBE_SPACING = 0.04  # m: under the thickness of a thin wall
CONTACT_TIME, FASTEST_OTHER = 0.1, 6.0  # s before a touch at which a runner turns physical; m/s
SORE, LAME_SLOWING = 0.2, 0.45  # soreness that ends running; share of the speed lost to the worst


@kernel
def choose_gait(actor: Record, terrain: Terrain) -> None:
    """Pass the command on to the animation, as far as this actor can obey it."""
    command, animation = _within_clips(actor), actor.animation
    may_run = not actor.physical or actor.control.gait == RUNNING
    running = may_run and _wants_to_run(actor)
    if actor.physical:
        command = command + yawed(vec(actor.parting), -actor.ride.yaw)
    if actor.control.injuries.any:
        command = _slowed_by_wounds(actor, command)
    if actor.physical and is_too_rough(actor.control):
        command = ZERO
    if not running:
        command = capped(command, (FASTEST_WALK if actor.physical else SLOWEST_RUN) * actor.rig.slowness)
    if len(terrain.tops) and length(command) > 0.0:
        command = slowed_for_grade(actor, terrain, command)
    put_vec(animation.intent.wanted_velocity, command)
    animation.wishes[RUN] = 0.0 if may_run else -INSIST


@kernel
def needs_body(actor: Record, neighbours: Neighbours, slot: int, motions: Motions, terrain: Terrain) -> bool:
    animation, control = actor.animation, actor.control
    velocity = flat(vec(animation.velocity))
    speed = length(velocity) / actor.rig.slowness
    if actor.physical:
        steady = control.mode == FOLLOW and not control.stumbling and actor.shaken <= 0.0
        ready = steady and _wants_to_run(actor) and speed > TAKE_OFF_SPEED
        return not (
            ready
            and _is_clear(actor, terrain, unit(velocity), 2.0)
            and _is_alone(actor, neighbours, slot, 0.6)
        )
    walking = not motions.frames[int(animation.frame)].tags >> RUN & 1 and speed < FASTEST_WALK
    steady = length(vec(animation.intent.velocity) - vec(animation.intent.wanted_velocity)) < TAKE_OFF_SPEED
    if (walking and steady and not _wants_to_run(actor)) or not _is_alone(
        actor, neighbours, slot, CONTACT_TIME
    ):
        return True
    return not _is_clear(actor, terrain, unit(velocity), BODY_RADIUS + CONTACT_TIME * length(velocity))


@kernel
def _within_clips(actor: Record) -> Vec:
    """The command, slowed if need be to what the clips can show without skating."""
    own = yawed(vec(actor.command), -actor.animation.intent.wanted_heading) / actor.rig.slowness
    demand = math.hypot(own.z / actor.top_speeds[0 if own.z > 0.0 else 1], own.x / actor.top_speeds[2])
    return vec(actor.command) / max(demand, 1.0)


@kernel
def _wants_to_run(actor: Record) -> bool:
    control = actor.control
    fit = sorest(actor.animation) < SORE and control.injuries.stun == 0.0 and is_whole(control)
    return bool(fit and length(_within_clips(actor)) > SLOWEST_RUN * actor.rig.slowness)


@kernel
def _slowed_by_wounds(actor: Record, command: Vec) -> Vec:
    soreness = sorest(actor.animation)
    if actor.control.injuries.stun > 0.0 or actor.control.injuries.floored:
        return ZERO
    if soreness >= SORE:
        command = capped(command, FASTEST_WALK * actor.rig.slowness)
    return command * float(1.0 - LAME_SLOWING * soreness)


@kernel
def _is_alone(actor: Record, neighbours: Neighbours, slot: int, time: float) -> bool:
    """Whether no vehicle, and nobody who has a body or could have one, will be touched within `time`."""
    if actor.control.startled > 0.0 or is_too_rough(actor.control):
        return False
    spot, nearby = neighbours.spots[slot], actor.steering.nearby
    speed = length(vec(spot.velocity))
    if not actor.control.riding and actor.ride.gap < BODY_RADIUS + speed * time:
        return False
    centre, reach = (
        vec(spot.place) + flat(vec(spot.velocity)) * (time / 2),
        1.0 + (speed / 2 + FASTEST_OTHER) * time,
    )
    for other in nearby[: find_nearby(neighbours, slot, centre, reach, nearby)]:
        if neighbours.spots[other].pin <= NEAR and will_touch(spot, neighbours.spots[other], time):
            return False
    return True


@kernel
def _is_clear(actor: Record, terrain: Terrain, direction: Vec, distance: float) -> bool:
    """Whether the way ahead has no wall, no drop and nothing to trip on."""
    step, feet = HIGHEST_STEP * actor.rig.size, actor.animation.feet
    floor, root = max(feet[0].floor[1], feet[1].floor[1]), vec(actor.animation.position)
    for probe in range(int(distance / PROBE_SPACING) + 1):
        point = at_height(root + direction * (probe * PROBE_SPACING), floor + 1.7 * actor.rig.size)
        height = obstacle_height(terrain, point)
        if abs(height - floor) > step * (1.0 if probe else 2.0) or is_unseen(terrain, point):
            return False
        floor = height
    return True
