"""Running is kinematic, so this says when a near actor needs its ragdoll."""

from pratfall.control.following import FASTEST_WALK
from pratfall.control.riding import is_too_rough
from pratfall.control.state import FOLLOW
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    Vec,
    at_height,
    flat,
    length,
    unit,
    vec,
)
from pratfall.motion.database import RUN, Motions
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.terrain import Terrain, is_unseen, obstacle_height
from pratfall.sim.core.neighbours import BODY_RADIUS, Neighbours, find_nearby, will_touch
from pratfall.sim.core.state import NEAR, ActorRow
from pratfall.sim.navigation.speed import wants_to_run

TAKE_OFF_SPEED = 0.3  # m/s on the reference body
PROBE_SPACING = 0.04  # m: under the thickness of a thin wall
CONTACT_TIME, FASTEST_OTHER = 0.1, 6.0  # s before a touch at which a runner turns physical; m/s


@kernel
def needs_body(
    actor: ActorRow, neighbours: Neighbours, slot: int, motions: Motions, terrain: Terrain
) -> bool:
    animation, control = actor.animation, actor.control
    velocity = flat(vec(animation.velocity))
    speed = length(velocity) / actor.rig.slowness
    if actor.physical:
        steady = control.mode == FOLLOW and not control.stumbling and actor.shaken <= 0.0
        ready = steady and wants_to_run(actor) and speed > TAKE_OFF_SPEED
        return not (
            ready
            and _is_clear(actor, terrain, unit(velocity), 2.0)
            and _is_alone(actor, neighbours, slot, 0.6)
        )
    walking = not motions.frames[int(animation.frame)].tags >> RUN & 1 and speed < FASTEST_WALK
    steady = length(vec(animation.intent.velocity) - vec(animation.intent.wanted_velocity)) < TAKE_OFF_SPEED
    if (walking and steady and not wants_to_run(actor)) or not _is_alone(
        actor, neighbours, slot, CONTACT_TIME
    ):
        return True
    return not _is_clear(actor, terrain, unit(velocity), BODY_RADIUS + CONTACT_TIME * length(velocity))


@kernel
def _is_alone(actor: ActorRow, neighbours: Neighbours, slot: int, time: float) -> bool:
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
def _is_clear(actor: ActorRow, terrain: Terrain, direction: Vec, distance: float) -> bool:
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
