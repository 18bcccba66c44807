"""Keeps someone clear of people, walls and traffic, by trying a fan of velocities for the time to a touch."""

import math

import numpy as np

from pratfall.maths.arrays import Ints
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards
from pratfall.maths.records import Rows
from pratfall.maths.rotations import quat, unrotate
from pratfall.maths.vectors import ZERO, Vec, dot, flat, length, unit, vec
from pratfall.motion.pathfinding import HEADROOM, PARKED, clear_run
from pratfall.motion.terrain import Terrain
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.core.neighbours import STOREY, Neighbours, SpotRow, find_nearby
from pratfall.sim.core.state import FAR, SteeringRow

# Fitted by CMA-ES to crossing, opposed and converging streams, for few touches, headway and smoothness.
SIGHT = 3.0  # m: a walker heeds those within this distance of a point ahead of it
AHEAD = 1.0  # m from the walker to that point
HORIZON = 12.0  # s
ELBOW_ROOM = 0.08  # m that is liked between bodies
LAG = 0.1  # s by which a walker trails its orders
URGENCY = 1.7  # scales the cost of a coming touch, which grows as the time to it shrinks
GRAZE = 0.22  # weight of the slightest graze; a meeting head on weighs more
SOONEST = 0.22  # s added to the time to a touch, which keeps its cost finite
CROWDING = 23.0  # cost for each m/s of closing on someone who is already too near
DEPTH_COST = 0.8  # 1/s: each metre too near counts as this many m/s of closing
CHANGE_COST = 0.64  # of changing the swerve that was last chosen
ASIDE_COST = 0.11  # of swerving to either side
LEFT_COST = 0.02  # added for a swerve to the left, so that everyone passes on one side
RETREAT_COST = 6.0  # so that only a runner or a vehicle turns anyone back
BODY_ROOM = 0.06  # m more for one who takes real steps, and so keeps less well to a line
HEARING = 16.0  # m within which a runner is heeded
RUNNERS_ROOM = 1.4  # m that a walker wants between itself and a runner's line
ALARM = 150.0  # cost of being in a runner's lane, which outweighs any impatience
LANE_TIME = 1.5  # s in which to be out of a runner's lane
DRIFT_TIME = 0.5  # s for which a walker's momentum counts, as it leaves a runner's lane
WALL_TIME = 0.7  # s of walking ahead that must be clear of walls
WALL_GAP = 0.3  # m that must be clear beyond that
WALL_TRIES = 8  # how many of the best velocities are tried against the walls
WALL_BERTH = 0.24  # m that a walker keeps from walls
LEAST_BERTH = 0.08  # m to which that berth may shrink
YIELDING = 0.2  # m by which that berth shrinks for each second that the walker is held up
TRAFFIC_COST = 400.0  # of being in a vehicle's way, which outweighs any impatience
TRAFFIC_HORIZON = 6.0  # s for which a vehicle's path is foreseen
TRAFFIC_BERTH = 0.9  # m that a walker keeps from a vehicle's bounds
STOPPING_TIME = 0.7  # s for which a walker goes on as it was, before a new velocity takes effect
# Shares of the wanted velocity, along it and to its left.
_FAN = [(1.0, angle) for angle in (0, 8, 18, 30, 45, 65)] + [(0.7, angle) for angle in (0, 20, 45)]
_FAN += [(0.45, angle) for angle in (0, 35, 65, 95)] + [(0.8, angle) for angle in (100, 140, 175)]
CHOICES = np.array(
    [
        (pace * math.cos(math.radians(angle)), side * pace * math.sin(math.radians(angle)))
        for pace, angle in _FAN
        for side in (-1, 1)[: 1 + bool(angle)]
    ]
)


@kernel
def swerved(velocity: Vec, along: float, left: float) -> Vec:
    return Vec(velocity.x * along + velocity.z * left, 0.0, velocity.z * along - velocity.x * left)


@kernel
def choose_swerve(
    steering: SteeringRow,
    neighbours: Neighbours,
    slot: int,
    wanted: Vec,
    to_corner: float,
    terrain: Terrain,
    vehicles: Rows[VehicleRow],
    here: Vec,
) -> int:
    """`wanted` and `here`, on the floor, are in the world. Returns how many people are nearby."""
    spot, barred = neighbours.spots[slot], 0
    count = find_nearby(neighbours, slot, vec(spot.place) + unit(wanted) * AHEAD, SIGHT, steering.nearby)
    nearby, walled = steering.nearby[:count], (len(terrain.tops) or len(vehicles)) and not spot.riding
    berth = max(WALL_BERTH - YIELDING * steering.stalled, LEAST_BERTH)
    for _ in range(WALL_TRIES):
        best = _best_choice(steering, neighbours, spot, nearby, vehicles, wanted, barred)
        if best < 0:
            break
        velocity = swerved(wanted, CHOICES[best, 0], CHOICES[best, 1])
        reach = min(length(velocity) * WALL_TIME + WALL_GAP, to_corner)
        if not walled or clear_run(terrain, vehicles, here, here + unit(velocity) * reach, berth)[0]:
            steering.swerve[0], steering.swerve[1] = CHOICES[best, 0], CHOICES[best, 1]
            return count
        barred |= 1 << best
    steering.swerve[0] = steering.swerve[1] = 0.0
    return count


@kernel
def _best_choice(
    steering: SteeringRow,
    neighbours: Neighbours,
    spot: SpotRow,
    nearby: Ints,
    vehicles: Rows[VehicleRow],
    wanted: Vec,
    barred: int,
) -> int:
    """The index in `CHOICES` that costs least, or -1 to stand still. `barred` has a bit for each choice."""
    best, least = -1, math.inf
    for choice in range(len(CHOICES) + 1):
        along, left = (CHOICES[choice, 0], CHOICES[choice, 1]) if choice < len(CHOICES) else (0.0, 0.0)
        change = abs(along - steering.swerve[0]) + abs(left - steering.swerve[1])
        # Whoever has been held up for long grows bolder, which undoes a jam.
        cost = (1.0 - along) * (1.0 + steering.stalled * (1.0 + steering.stalled))
        cost += ASIDE_COST * abs(left) + CHANGE_COST * change * change + LEFT_COST * (left > 0.0)
        cost += RETREAT_COST * (along < -0.1)
        if cost < least and not barred >> choice & 1:
            velocity = swerved(wanted, along, left) if choice < len(CHOICES) else ZERO
            cost += _alarm(neighbours, spot, velocity + vec(spot.carried))
            for index in range(0 if spot.riding else len(vehicles)):
                cost += _traffic(spot, vehicles[index], velocity)
            for slot in nearby:
                cost += _danger(spot, neighbours.spots[slot], velocity + vec(spot.carried))
                if cost >= least:
                    break
            if cost < least:
                best, least = choice if choice < len(CHOICES) else -1, cost
    return best


@kernel
def _alarm(neighbours: Neighbours, spot: SpotRow, velocity: Vec) -> float:
    """A runner comes from out of sight too fast to be dodged, so is heeded from further off.

    People keep to the side of its lane that they are on, since those who cut across are too slow.
    """
    alarm = 0.0
    for slot in neighbours.runners:
        if slot < 0:
            break
        runner = neighbours.spots[slot]
        apart, closing = vec(runner.place) - vec(spot.place), flat(velocity - vec(runner.course))
        if 0.0 < dot(apart, apart) < HEARING**2 and abs(apart.y) < STOREY and dot(apart, closing) > 0.0:
            time, ahead = dot(apart, closing) / dot(closing, closing), unit(flat(vec(runner.course)))
            across = Vec(ahead.z, 0.0, -ahead.x)
            offset = dot(flat(vec(spot.velocity)) * min(time, DRIFT_TIME) - apart, across)
            room = abs(offset) + dot(velocity, across) * math.copysign(min(time, LANE_TIME), offset)
            alarm += ALARM * max(1.0 - room / RUNNERS_ROOM, 0.0) / (time + 0.5)
    return alarm


@kernel
def _traffic(spot: SpotRow, vehicle: VehicleRow, velocity: Vec) -> float:
    """By how soon a moving vehicle would come too close, and by how far into its path the walker would be."""
    if not vehicle.live or length(vec(vehicle.velocity)) <= PARKED:
        return 0.0
    low, high = vec(vehicle.bounds[0]), vec(vehicle.bounds[1])
    start = inwards(vehicle.now, vec(spot.place) + flat(vec(spot.velocity) - velocity) * STOPPING_TIME)
    if not low.y - HEADROOM / 2 < start.y < high.y + HEADROOM / 2:
        return 0.0
    start, half = start - (low + high) * 0.5, (high - low) * 0.5
    way = flat(unrotate(quat(vehicle.now.rotation), velocity - vec(vehicle.velocity)))
    enters, leaves = 0.0, TRAFFIC_HORIZON
    for place, speed, reach in ((start.x, way.x, half.x), (start.z, way.z, half.z)):
        speed += math.copysign(1e-9, speed)
        ends = (-reach - TRAFFIC_BERTH - place) / speed, (reach + TRAFFIC_BERTH - place) / speed
        enters, leaves = max(enters, min(ends)), min(leaves, max(ends))
    depth = 0.0
    for sample in range(5 if enters < leaves else 0):
        there = start + way * (enters + (leaves - enters) * sample / 4.0)
        depth += TRAFFIC_BERTH - max(abs(there.x) - half.x, abs(there.z) - half.z)
    return TRAFFIC_COST * depth / (5.0 * (enters + 1.0))


@kernel
def _danger(spot: SpotRow, other: SpotRow, velocity: Vec) -> float:
    closing = flat(velocity - vec(other.course))
    apart = flat(
        vec(other.place) - vec(spot.place) + (vec(other.velocity) - vec(spot.velocity) + closing) * LAG
    )
    reach = spot.radius + other.radius + ELBOW_ROOM + BODY_ROOM * ((spot.tier != FAR) + (other.tier != FAR))
    approach, room, speed = dot(apart, closing), dot(apart, apart) - reach * reach, dot(closing, closing)
    if room < 0.0:
        distance = length(apart) + 1e-9
        return float(CROWDING * max(approach / distance + DEPTH_COST * (reach - distance), 0.0))
    margin = approach * approach - speed * room
    if approach <= 0.0 or margin <= 0.0:
        return 0.0
    time = room / (approach + math.sqrt(margin))
    # A graze counts for less than a meeting head on.
    return float(
        URGENCY * max(1.0 / (time + SOONEST) - 1.0 / HORIZON, 0.0) * (GRAZE + math.sqrt(margin) / reach)
    )
