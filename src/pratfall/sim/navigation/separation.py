"""Keeps kinematic actors out of the scenery and out of each other. A ragdoll has contacts for that."""

import math

from pratfall.maths.arrays import Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    UP,
    ZERO,
    Vec,
    at_height,
    capped,
    dot,
    flat,
    length,
    put_vec,
    unit,
    vec,
    yawed,
)
from pratfall.model.recording import TICK
from pratfall.motion.terrain import Terrain, surface
from pratfall.motion.walls import Cylinder, cylinder_of, push_from_walls
from pratfall.sim.core.neighbours import GOLDEN_ANGLE, PARTING_SPEED, Neighbours, find_nearby
from pratfall.sim.core.state import ActorRow

WIDEST = 0.6  # m: the radius of the largest neighbour who is looked for
HORIZON = 0.3  # s in which someone means to close a gap, at the soonest
MARGIN = 0.03  # m of a gap that they leave open
SLIDING_SPEED = 0.3  # m/s at which those who overlap are moved apart, besides walking
SIDESTEP = 0.4  # share of the speed that someone takes away, which goes into passing them
PASSES = 3  # over the neighbours, to find a velocity that clears them all
TOLERANCE = 0.05  # m/s: a pass that corrects the velocity by less than this is the final one
BRAKING_TIME = 0.8  # s before a wall at which someone slows for it


@kernel
def hold_back(actor: ActorRow, neighbours: Neighbours, slot: int, terrain: Terrain) -> None:
    """Take out of the wanted velocity what cannot be done, so that nobody walks on the spot."""
    intent, yaw = actor.animation.intent, actor.ride.yaw
    wanted = yawed(vec(intent.wanted_velocity), yaw)
    wanted = yawed(_between_people(neighbours, slot, actor.steering.nearby, wanted, False), -yaw)
    if len(terrain.tops) and length(wanted) > 0.0:
        wanted = _short_of_walls(terrain, _footing(actor), cylinder_of(actor.rig.size), wanted)
    put_vec(intent.wanted_velocity, wanted)


@kernel
def confine_root(actor: ActorRow, neighbours: Neighbours, slot: int, terrain: Terrain, before: Vec) -> None:
    """The root has just been moved from `before`, by its clip and its intent."""
    animation, yaw = actor.animation, actor.ride.yaw
    asked = flat(vec(animation.position) - before)
    own = yawed(asked / TICK, yaw)
    move = (
        asked + yawed(_between_people(neighbours, slot, actor.steering.nearby, own, True) - own, -yaw) * TICK
    )
    if len(terrain.tops):
        move = slide(terrain, at_height(before, _footing(actor).y), move, cylinder_of(actor.rig.size))
    change = move - asked
    if length(change) > 0.0:
        intent = animation.intent
        put_vec(animation.position, vec(animation.position) + change)
        put_vec(intent.position, vec(intent.position) + change)
        put_vec(animation.velocity, stopped(vec(animation.velocity), change))
        put_vec(intent.velocity, stopped(vec(intent.velocity), change))


@kernel
def hold_back_far(actor: ActorRow, neighbours: Neighbours, slot: int) -> None:
    """Holds for the few ticks until its next orders, which are well within the horizon."""
    far_motion, nearby = actor.far_motion, actor.steering.nearby
    velocity, wanted = vec(far_motion.velocity), vec(far_motion.wanted_velocity)
    count = _find_people(neighbours, slot, nearby, max(length(velocity), length(wanted)) * HORIZON)
    if count:
        put_vec(far_motion.wanted_velocity, _yielded(neighbours, slot, nearby[:count], wanted, False))
        put_vec(far_motion.velocity, _yielded(neighbours, slot, nearby[:count], velocity, False))


@kernel
def slide(terrain: Terrain, start: Vec, move: Vec, body: Cylinder) -> Vec:
    """As much of a tick's `move` as the walls allow. One who is inside a wall is eased out."""
    push, free = push_from_walls(terrain, start + move, body)
    if not free and push_from_walls(terrain, start, body)[1]:
        return ZERO  # the gap ahead is too narrow
    return move + capped(push, length(move) + PARTING_SPEED * TICK)


@kernel
def stopped(velocity: Vec, push: Vec) -> Vec:
    """Less the part of it that goes against `push`."""
    return velocity - unit(push) * min(dot(velocity, unit(push)), 0.0)


@kernel
def _footing(actor: ActorRow) -> Vec:
    feet = actor.animation.feet
    return at_height(vec(actor.animation.position), max(feet[0].floor[1], feet[1].floor[1]))


@kernel
def _short_of_walls(terrain: Terrain, point: Vec, body: Cylinder, wanted: Vec) -> Vec:
    way, spacing = unit(wanted), 0.9 * body.radius
    for probe in range(1, int(length(wanted) * BRAKING_TIME / spacing) + 2):
        point = point + way * spacing
        push = push_from_walls(terrain, point, body)[0]
        if length(push) > 0.0:
            normal = unit(push)
            gap = max(-dot(way, normal) * probe * spacing - length(push) - MARGIN, 0.0)
            return wanted - normal * min(dot(wanted, normal) + gap / BRAKING_TIME, 0.0)
        floor = surface(terrain, point + UP * body.step).y
        if point.y - floor > body.step:
            break
        point = at_height(point, floor)
    return wanted


@kernel
def _between_people(neighbours: Neighbours, slot: int, nearby: Ints, velocity: Vec, at_once: bool) -> Vec:
    count = _find_people(neighbours, slot, nearby, length(velocity) * (2.0 * TICK if at_once else HORIZON))
    return _yielded(neighbours, slot, nearby[:count], velocity, at_once) if count else velocity


@kernel
def _find_people(neighbours: Neighbours, slot: int, nearby: Ints, ahead: float) -> int:
    spot = neighbours.spots[slot]
    return find_nearby(neighbours, slot, vec(spot.place), spot.girth + WIDEST + ahead, nearby)


@kernel
def _yielded(neighbours: Neighbours, slot: int, nearby: Ints, velocity: Vec, at_once: bool) -> Vec:
    """A velocity that closes no gap too fast. `at_once` is for this tick's move, and not for a wish.

    Nobody presses on anybody, so no pressure builds up in a crush.
    """
    spot, parting = neighbours.spots[slot], ZERO
    horizon, margin, fastest = (
        (2.0 * TICK, 0.0, SLIDING_SPEED) if at_once else (HORIZON, MARGIN, PARTING_SPEED)
    )
    for attempt in range(PASSES + 1):
        worst, parting = 0.0, ZERO
        for index in nearby:
            other = neighbours.spots[index]
            if other.girth == 0.0:
                continue
            apart = flat(vec(spot.place) - vec(other.place))
            gap = length(apart) - spot.girth - other.girth
            normal = unit(apart) if length(apart) > 1e-3 else _way_apart(slot, index)
            least = min(-gap / horizon if gap < 0.0 else -max(gap - margin, 0.0) / horizon, fastest)
            parting = parting + normal * max(least, 0.0)
            if not at_once and gap > 0.0:  # one may follow closely
                least += min(dot(vec(other.velocity) - vec(other.carried), normal), 0.0)
            lack = least - dot(velocity, normal)
            if lack > 0.0:
                aside = Vec(normal.z, 0.0, -normal.x)
                aside = aside * math.copysign(1.0, dot(velocity, aside) + 0.01)
                blocked = min(lack, max(-dot(velocity, normal), 0.0)) * (attempt == 0 and not at_once)
                velocity, worst = velocity + normal * lack + aside * (SIDESTEP * blocked), max(worst, lack)
        if worst < TOLERANCE:
            return velocity
    return capped(parting, fastest)


@kernel
def _way_apart(slot: int, other: int) -> Vec:
    """For two at the very same spot: opposite ways, which differ from pair to pair."""
    angle = GOLDEN_ANGLE * (slot + other + slot * other)
    return Vec(math.sin(angle), 0.0, math.cos(angle)) * (1.0 if slot > other else -1.0)
