"""How fast an actor may go. Running is kinematic, so this also says when a near actor needs its ragdoll."""

import math

from pratfall.control.following import FASTEST_WALK
from pratfall.control.state import FOLLOW
from pratfall.maths.arrays import Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    UP,
    Vec,
    at_height,
    capped,
    flat,
    length,
    mix,
    put_vec,
    smoothstep,
    unit,
    vec,
    yawed,
)
from pratfall.motion.database import RUN, Motions
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.matching import INSIST
from pratfall.motion.terrain import Terrain, obstacle_height, surface

# On the reference body, m/s.
SLOWEST_RUN, TAKE_OFF_SPEED = 2.1, 0.3
PROBE_SPACING = 0.04  # m: under the thickness of a thin wall
GRADE_SPAN, GRADE_PROBES = 1.2, 6  # m
GENTLE, STEEP, STAIR_SPEED = 0.29, 0.42, 0.6  # rise over run; m/s at the second
BODY_RADIUS = 0.25  # m


@kernel
def choose_gait(actor: Record, terrain: Terrain) -> None:
    """Pass the command on to the animation, as far as this actor can obey it."""
    command, animation = _within_clips(actor), actor.animation
    running = _wants_to_run(actor) and not actor.physical
    if not running:
        command = capped(command, (FASTEST_WALK if actor.physical else SLOWEST_RUN) * actor.rig.slowness)
    if len(terrain.tops) and length(command) > STAIR_SPEED:
        steepness = smoothstep((_grade(actor, terrain, unit(command)) - GENTLE) / (STEEP - GENTLE))
        command = mix(command, capped(command, STAIR_SPEED * actor.rig.slowness), steepness)
    put_vec(animation.intent.wanted_velocity, command)
    animation.wishes[RUN] = -INSIST if actor.physical else 0.0


@kernel
def needs_body(actor: Record, motions: Motions, terrain: Terrain) -> bool:
    animation, control = actor.animation, actor.control
    velocity = flat(vec(animation.velocity))
    speed = length(velocity) / actor.rig.slowness
    if actor.physical:
        steady = control.mode == FOLLOW and not control.stumbling and actor.shaken <= 0.0
        ready = steady and _wants_to_run(actor) and speed > TAKE_OFF_SPEED
        return not (ready and _is_clear(actor, terrain, unit(velocity), 2.0))
    walking = not motions.frames[int(animation.frame)].tags >> RUN & 1 and speed < FASTEST_WALK
    steady = length(vec(animation.intent.velocity) - vec(animation.intent.wanted_velocity)) < TAKE_OFF_SPEED
    if walking and steady and not _wants_to_run(actor):
        return True
    return not _is_clear(actor, terrain, unit(velocity), BODY_RADIUS + 0.1 * length(velocity))


@kernel
def _within_clips(actor: Record) -> Vec:
    """The command, slowed if need be to what the clips can show without skating."""
    own = yawed(vec(actor.command), -actor.animation.intent.wanted_heading) / actor.rig.slowness
    demand = math.hypot(own.z / actor.top_speeds[0 if own.z > 0.0 else 1], own.x / actor.top_speeds[2])
    return vec(actor.command) / max(demand, 1.0)


@kernel
def _grade(actor: Record, terrain: Terrain, direction: Vec) -> float:
    """The mean steepness from a little behind to a stride or two ahead. A wall or a drop ends the count."""
    feet, step = actor.animation.feet, HIGHEST_STEP * actor.rig.size
    point = (
        at_height(vec(actor.animation.position), max(feet[0].floor[1], feet[1].floor[1])) - direction * 0.3
    )
    floor, climb = surface(terrain, point + UP * step).y, 0.0
    for _ in range(GRADE_PROBES):
        point = at_height(point + direction * (GRADE_SPAN / GRADE_PROBES), floor)
        height = surface(terrain, point + UP * step).y
        if floor - height > step:
            break
        floor, climb = height, climb + abs(height - floor)
    return climb / GRADE_SPAN


@kernel
def _wants_to_run(actor: Record) -> bool:
    return bool(length(_within_clips(actor)) > SLOWEST_RUN * actor.rig.slowness)


@kernel
def _is_clear(actor: Record, terrain: Terrain, direction: Vec, distance: float) -> bool:
    """Whether the way ahead has no wall and no drop."""
    step, feet = HIGHEST_STEP * actor.rig.size, actor.animation.feet
    floor, root = max(feet[0].floor[1], feet[1].floor[1]), vec(actor.animation.position)
    for probe in range(int(distance / PROBE_SPACING) + 1):
        point = at_height(root + direction * (probe * PROBE_SPACING), floor + 1.7 * actor.rig.size)
        height = obstacle_height(terrain, point)
        if abs(height - floor) > step * (1.0 if probe else 2.0):
            return False
        floor = height
    return True
