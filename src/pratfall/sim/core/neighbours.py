"""A small row for each actor with all that others need to know of it, and a grid in which to find them.

An actor writes only its own, and only after the engine's step. So threads may share out the actors.
"""

import math
from typing import NamedTuple

import numpy as np

from pratfall.control.modes import is_steady
from pratfall.control.riding import is_too_rough
from pratfall.control.state import LIMP, UPRIGHT
from pratfall.control.wounds import is_whole
from pratfall.maths.arrays import Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Float32, Int8, Int32, Row, Vector32
from pratfall.maths.vectors import Vec, clamp, dot, flat, length, mix, put_vec, vec, yawed
from pratfall.sim.core.state import FAR, ActorRow

CELL = 2.0  # m along a side of a grid cell
LEAST_SIDE = 16  # cells along a side of the grid, at least; beyond its side the grid wraps round
BODY_RADIUS = 0.25  # m, of someone upright
LYING_RADIUS = 0.75  # m, of someone who is not upright
STOREY = 1.5  # m of difference in height, from which two actors are not neighbours
GIRTH = 0.23  # m on the reference body
RUSH = 2.2  # m/s above which someone counts as a runner
MOST_RUNNERS = 8  # how many runners get noticed from afar
PARTING_SPEED = 0.6  # m/s at which those who overlap come apart
GOLDEN_ANGLE = math.pi * (3.0 - math.sqrt(5.0))  # its multiples give each of them a way of their own
TRUST = 0.6  # in where someone means to go
# What an actor is about, by how firmly it holds a ragdoll.
LYING_STILL, CALM, PLAYING, BUSY = range(4)


class SpotRow(Row):
    place: Vector32  # of the hips
    velocity: Vector32
    course: Vector32  # between that and the one that it is making for
    carried: Vector32  # the part of those that is its vehicle's
    radius: Float32
    girth: Float32  # the radius that nobody kinematic enters, or 0 for someone who is down
    next: Int32  # in its cell
    live: bool
    tier: Int8
    pin: Int8
    activity: Int8
    riding: bool
    reached: bool  # its goal
    news: bool  # for a far one, whose own row is otherwise not looked at for any
    priority: Float32  # for a ragdoll: see tiers/priority.py
    wanted: Int8  # the tier that it should have if it gets none
    threat: Float32  # s for which it counts as about to be struck


SPOT = SpotRow.dtype


class Neighbours(NamedTuple):
    spots: Records  # by slot
    firsts: Ints  # (column, row): the slot that starts each cell's chain, or -1
    runners: Ints  # the slots of the first few who run, then -1


def room_for(spots: Records, count: int) -> Neighbours:
    side = max(2 ** math.ceil(math.log2(max(count, 1)) / 2), LEAST_SIDE)
    return Neighbours(
        np.append(spots, np.zeros(count - len(spots), SPOT)),
        np.full((side, side), -1, np.int32),
        np.full(MOST_RUNNERS, -1, np.int32),
    )


@kernel
def mark(actor: ActorRow, spot: SpotRow) -> None:
    spot.live, spot.tier, spot.pin = actor.live, actor.tier, actor.pin
    spot.reached = actor.steering.reached
    put_vec(spot.place, vec(actor.shown.hips))
    if actor.tier == FAR:
        put_vec(spot.velocity, vec(actor.far_motion.velocity))
        put_vec(
            spot.course, mix(vec(actor.far_motion.velocity), vec(actor.far_motion.wanted_velocity), TRUST)
        )
        spot.radius, spot.activity, spot.riding = BODY_RADIUS, CALM, False
        spot.girth = GIRTH * actor.far_motion.size
        return
    control, animation = actor.control, actor.animation
    own = vec(control.velocity if actor.physical or control.mode != UPRIGHT else animation.velocity)
    put_vec(spot.velocity, yawed(own, actor.ride.yaw) + vec(actor.ride.velocity))
    aim = vec(animation.intent.wanted_velocity) if is_steady(control) else own
    put_vec(spot.course, yawed(mix(own, aim, TRUST), actor.ride.yaw) + vec(actor.ride.velocity))
    put_vec(spot.carried, vec(actor.ride.velocity))
    spot.radius, spot.riding = BODY_RADIUS if control.mode == UPRIGHT else LYING_RADIUS, control.riding
    spot.girth = GIRTH * actor.rig.size * (control.mode == UPRIGHT)
    upset = (
        not is_steady(control)
        or control.grip.holding
        or not is_whole(control)
        or control.crawling
        or control.draining > 0.0
    )
    fading = actor.fading > 0.0 and not actor.physical
    if control.mode == LIMP and actor.shaken <= 0.0 and length(own) == 0.0:
        spot.activity = LYING_STILL
    elif actor.physical and (upset or actor.shaken > 0.0):
        spot.activity = BUSY
    else:
        playing = animation.whole.active or animation.whole.paused or animation.upper.active
        playing = playing or animation.verb.active
        spot.activity = PLAYING if playing or fading else CALM
    if control.riding and is_too_rough(control):
        spot.threat = 1.0


@kernel
def link(neighbours: Neighbours) -> None:
    spots, firsts, side = neighbours.spots, neighbours.firsts, len(neighbours.firsts)
    for column in range(side):
        for row in range(side):
            firsts[column, row] = -1
    running = 0
    for slot in range(len(spots)):
        spot = spots[slot]
        if spot.live:
            if (
                running < MOST_RUNNERS
                and not spot.riding
                and dot(vec(spot.course), vec(spot.course)) > RUSH**2
            ):
                neighbours.runners[running], running = slot, running + 1
            column, row = _cell(spot.place[0]) & side - 1, _cell(spot.place[2]) & side - 1
            spot.next, firsts[column, row] = firsts[column, row], slot
    for rest in range(running, MOST_RUNNERS):
        neighbours.runners[rest] = -1


@kernel
def find_nearby(neighbours: Neighbours, own: int, centre: Vec, radius: float, found: Ints) -> int:
    """Fills in the slots of the others nearest `centre`, nearest first, and returns how many."""
    spots, side, count = neighbours.spots, len(neighbours.firsts), 0
    radius = min(radius, CELL * (side / 2 - 1))
    reach = radius * radius
    for column in range(_cell(centre.x - radius), _cell(centre.x + radius) + 1):
        for row in range(_cell(centre.z - radius), _cell(centre.z + radius) + 1):
            slot = neighbours.firsts[column & side - 1, row & side - 1]
            while slot >= 0:
                apart = _squared(spots[slot], centre)
                if apart < reach and slot != own and abs(spots[slot].place[1] - centre.y) < STOREY:
                    count = min(count + 1, len(found))
                    place = count - 1
                    while place and _squared(spots[found[place - 1]], centre) > apart:
                        found[place], place = found[place - 1], place - 1
                    found[place] = slot
                    reach = _squared(spots[found[count - 1]], centre) if count == len(found) else reach
                slot = spots[slot].next
    return count


@kernel
def will_touch(spot: SpotRow, other: SpotRow, time: float) -> bool:
    apart, closing = flat(vec(other.place) - vec(spot.place)), flat(vec(spot.velocity) - vec(other.velocity))
    when = clamp(dot(apart, closing) / (dot(closing, closing) + 1e-9), 0.0, time)
    return bool(length(apart - closing * when) < spot.radius + other.radius)


@kernel
def _cell(coordinate: float) -> int:
    return math.floor(coordinate / CELL)


@kernel
def _squared(spot: SpotRow, centre: Vec) -> float:
    x, z = spot.place[0] - centre.x, spot.place[2] - centre.z
    return float(x * x + z * z)
