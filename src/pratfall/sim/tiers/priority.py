"""Which tier each actor should have, and its priority for a ragdoll. The least value comes first."""

import math
from typing import NamedTuple

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.vectors import dot, flat, length, vec
from pratfall.model.recording import TICK
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.core.neighbours import (
    BUSY,
    CALM,
    LYING_STILL,
    RUSH,
    Neighbours,
    SpotRow,
    find_nearby,
    will_touch,
)
from pratfall.sim.core.state import FAR, MID, NEAR, UNPINNED
from pratfall.sim.scenery.reference_frames import NOTICE_RANGE, gap_from

HYSTERESIS = 1.2  # an actor leaves a tier at this many times the distance at which it enters
# The priority of a calm actor is its distance, so these two come before any of those.
KEPT = -2.0  # the priority of an actor whose ragdoll cannot be taken
THREATENED = -1.0  # the priority of an actor who is about to be touched
LYING_PRIORITY = 1e6  # added to that of one that lies still, so that it gives way first
WARNING_TICKS = 6  # by which a touch is foreseen
THREAT_TIME = 1.0  # s for which the threat of a touch counts
BRUSH = 0.4  # m/s of closing that counts as a touch
VEHICLE_MARGIN = 0.5  # m within which a moving vehicle is a threat
CREEP = 0.1  # m/s above which a vehicle counts as moving; its spin in rad/s is added to its speed


class Ranges(NamedTuple):
    near: float
    mid: float


@kernel
def choose_tiers(
    neighbours: Neighbours,
    viewers: Floats,
    ranges: Ranges,
    vehicles: Rows[VehicleRow],
    nearby: Ints,
    changing: Ints,
) -> int:
    """Fills `changing` with the slots that want a ragdoll or another tier, and returns how many."""
    spots, count = neighbours.spots, 0
    for slot in range(len(spots)):
        spot = spots[slot]
        if spot.live and spot.pin <= NEAR and spot.tier != FAR and len(viewers):
            _warn_people(neighbours, slot, nearby)
    for slot in range(len(spots)):
        if spots[slot].live:
            choose_tier(spots[slot], viewers, ranges, vehicles)
            spots[slot].threat -= TICK * (spots[slot].threat > 0.0)
            if spots[slot].priority < math.inf or spots[slot].tier != spots[slot].wanted:
                changing[count], count = slot, count + 1
    return count


@kernel
def choose_tier(spot: SpotRow, viewers: Floats, ranges: Ranges, vehicles: Rows[VehicleRow]) -> None:
    squared = math.inf if len(viewers) else 0.0
    for viewer in range(len(viewers)):
        way = vec(viewers[viewer]) - vec(spot.place)
        squared = min(squared, dot(way, way))
    distance = math.sqrt(squared)
    is_mid = distance < ranges.mid * (HYSTERESIS if spot.tier <= MID else 1.0) or not len(viewers)
    is_mid = is_mid if spot.pin == UNPINNED else spot.pin == MID
    beside_vehicle, struck = _heed_vehicles(spot, vehicles)
    # A far actor only plays a looped walk or stand, so it can neither ride, play a clip nor lie down.
    is_mid |= beside_vehicle or spot.riding or spot.activity != CALM or spot.threat > 0.0
    spot.wanted, distance = (
        MID if is_mid or spot.tier == NEAR else FAR,
        distance / (HYSTERESIS if spot.tier == NEAR else 1.0),
    )
    if spot.pin > NEAR:
        spot.priority = math.inf
    elif spot.pin == NEAR or spot.activity == BUSY or struck or not len(viewers):
        spot.priority = KEPT
    elif spot.threat > 0.0:
        spot.priority = THREATENED - 0.1 * (spot.tier == NEAR)
    elif distance >= ranges.near or (spot.activity == LYING_STILL and spot.tier != NEAR):
        spot.priority = math.inf
    else:
        spot.priority = distance + LYING_PRIORITY * (spot.activity == LYING_STILL)


@kernel
def _warn_people(neighbours: Neighbours, slot: int, nearby: Ints) -> None:
    """Those whom a ragdoll or a runner is about to meet need ragdolls of their own."""
    spot, time = neighbours.spots[slot], WARNING_TICKS * TICK
    speed = length(flat(vec(spot.velocity)))
    if spot.tier != NEAR and (speed < RUSH or spot.riding):
        return
    for other in nearby[
        : find_nearby(neighbours, slot, vec(spot.place), 1.5 + (speed + RUSH) * time, nearby)
    ]:
        beside = neighbours.spots[other]
        if (
            beside.pin <= NEAR
            and (beside.tier != NEAR or spot.tier != NEAR)
            and will_touch(spot, beside, time)
        ):
            apart = flat(vec(beside.place) - vec(spot.place))
            if dot(vec(spot.velocity) - vec(beside.velocity), apart) > BRUSH * length(apart):
                spot.threat = beside.threat = THREAT_TIME


@kernel
def _heed_vehicles(spot: SpotRow, vehicles: Rows[VehicleRow]) -> tuple[bool, bool]:
    """Whether one may be boarded, and whether one is about to strike. A near miss is a threat."""
    place, near, struck = vec(spot.place), False, False
    for index in range(len(vehicles)):
        vehicle = vehicles[index]
        if not vehicle.live:
            continue
        closing = flat(vec(vehicle.velocity) - vec(spot.velocity))
        reach = length(vec(vehicle.bounds[0])) + length(vec(vehicle.bounds[1])) + NOTICE_RANGE
        if length(place - vec(vehicle.now.origin)) < reach + length(closing) * (WARNING_TICKS * TICK):
            near |= gap_from(vehicle, place) < NOTICE_RANGE * (HYSTERESIS if spot.tier <= MID else 1.0)
            moving = length(vec(vehicle.velocity)) + length(vec(vehicle.spin)) > CREEP
            way = closing * (WARNING_TICKS * TICK)
            probes = 1 + int(length(way) / spot.radius)  # so close that no thin part slips between them
            for probe in range(probes * (moving and not spot.riding)):
                gap = gap_from(vehicle, place - way * (probe / probes)) - spot.radius
                if gap < VEHICLE_MARGIN:
                    spot.threat, struck = THREAT_TIME, struck or gap < 0.0
    return near, struck
