"""Slows an actor for the slopes and steps ahead."""

import numpy as np

from pratfall.control.following import FASTEST_WALK
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.vectors import UP, Vec, at_height, capped, flat, mix, smoothstep, unit, vec
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.terrain import Terrain, surface
from pratfall.sim.core.state import ActorRow

SPACING, BEHIND = 0.2, 0.3  # m between probes, and from the actor back to the first
SPAN, SIGHT = 6, 10  # probes over which a grade is taken, and within which one may start
# Grades are rise over run, and speeds are the reference body's, in m/s.
GENTLE, STEEP, STAIR_SPEED = 0.29, 0.42, 0.6
# A physical body must be slower, to put its feet where the steps are, and needs room to slow down.
CAREFUL_GRADE, CAREFUL_SPEED = 0.38, 0.5
READY_DISTANCE, BRAKING = 0.75, 1.0  # m; m/s more for each metre further off
BRISK_SPEED = 0.92  # on stairs, under a tracking policy
NEAR_SPAN, GRADE_EASING = 4, 0.1  # probes; share of a change that is taken up in a tick


@allocating
def slowed_for_grade(actor: ActorRow, terrain: Terrain, command: Vec) -> Vec:
    climbs = np.zeros(SPAN + SIGHT * actor.physical)
    _survey(actor, terrain, unit(command), climbs)
    if not actor.physical:
        return mix(command, capped(command, STAIR_SPEED * actor.rig.slowness), _steepness(climbs))
    fastest = np.inf
    for first in range(SIGHT):
        if climbs[first] > 0.0:
            care = min(climbs[first : first + SPAN].sum() / (SPAN * SPACING * CAREFUL_GRADE), 1.0) ** 0.5
            room = max(first * SPACING - BEHIND - READY_DISTANCE, 0.0)
            fastest = min(fastest, FASTEST_WALK + (CAREFUL_SPEED - FASTEST_WALK) * care + BRAKING * room)
    return capped(command, fastest * actor.rig.slowness)


@allocating
def paced_for_grade(actor: ActorRow, terrain: Terrain, command: Vec) -> Vec:
    """For a body under a tracking policy, which also shortens its steps for the grade that this finds."""
    climbs, animation = np.zeros(SPAN + SIGHT), actor.animation
    _survey(actor, terrain, unit(flat(vec(animation.velocity)) + command * 0.1), climbs)
    fastest = np.inf
    for first in range(SIGHT):
        steepness = _steepness(climbs[first : first + SPAN])
        fastest = min(
            fastest, (BRISK_SPEED + BRAKING * max(first - NEAR_SPAN, 0) * SPACING) / (steepness + 1e-9)
        )
    # The lesser of a short span's and a long one's, so that a lone kerb does not count as stairs.
    grade = min(climbs[:NEAR_SPAN].sum() / NEAR_SPAN, climbs[: SPAN + 1].sum() / SPAN) / SPACING
    animation.grade += (grade - animation.grade) * GRADE_EASING
    return capped(command, fastest * actor.rig.slowness)


@kernel
def _steepness(climbs: Floats) -> float:
    """From 0 to 1, of one span."""
    return smoothstep((climbs.sum() / (SPAN * SPACING) - GENTLE) / (STEEP - GENTLE))


@kernel
def _survey(actor: ActorRow, terrain: Terrain, direction: Vec, climbs: Floats) -> None:
    """The climb or descent from each probe to the next. A drop ends the survey."""
    feet, step = actor.animation.feet, HIGHEST_STEP * actor.rig.size
    point = (
        at_height(vec(actor.animation.position), max(feet[0].floor[1], feet[1].floor[1])) - direction * BEHIND
    )
    floor = surface(terrain, point + UP * step).y
    for probe in range(len(climbs)):
        point = at_height(point + direction * SPACING, floor)
        height = surface(terrain, point + UP * step).y
        if floor - height > step:
            break
        floor, climbs[probe] = height, abs(height - floor)
