"""Slows an actor for the slopes and steps ahead."""

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.vectors import UP, Vec, at_height, capped, flat, mix, smoothstep, unit, vec
from pratfall.motion.feet import HIGHEST_STEP
from pratfall.motion.terrain import Terrain, surface
from pratfall.sim.core.state import ActorRow

SPACING = 0.2  # m between probes
BEHIND = 0.3  # m behind the actor at which the probes start
SPAN = 6  # probes over which a grade is taken
SIGHT = 10  # probes within which a span may start
# Grades are rise over run, and speeds are the reference body's, in m/s.
GENTLE = 0.29  # the grade at which slowing begins
STEEP = 0.42  # the grade from which a slope counts fully as stairs
STAIR_SPEED = 0.6  # of an animated body on stairs
BRISK_SPEED = 1.03  # of a physical body on stairs
BRAKING = 0.5  # m/s more for each metre that is left before the stairs
NEAR_SPAN = 4  # probes in the short span that is under and just ahead of the actor
GRADE_EASING = 0.1  # share of a change of grade that is taken up in a tick


@allocating
def slowed_for_grade(actor: ActorRow, terrain: Terrain, command: Vec) -> Vec:
    """For an animated body, which takes the stairs with the clip's own steps."""
    climbs = np.zeros(SPAN)
    _survey(actor, terrain, unit(command), climbs)
    return mix(command, capped(command, STAIR_SPEED * actor.rig.slowness), _steepness(climbs))


@allocating
def paced_for_grade(actor: ActorRow, terrain: Terrain, command: Vec) -> Vec:
    """For a physical body, which must slow down in time. It also shortens its steps for the grade."""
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
