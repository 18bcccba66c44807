"""Where a walker can go among the scenery, and a way from one place to another (weighted A*).

Nothing is worked out ahead: the search probes the same tops as the feet do, so floors may lie over floors.
"""

import heapq
import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.placements import inwards
from pratfall.maths.records import Rows
from pratfall.maths.vectors import Vec, at_height, flat, length, put_vec, vec
from pratfall.motion.terrain import Terrain, spread_heights
from pratfall.motion.vehicle_state import VehicleRow

CELL = 0.3  # m between probes
SQUEEZE = 0.27  # m from a wall that a walker needs
ROOM = 0.45  # m from a wall that a walker likes
HIGHEST_RISE = 0.41  # m that a walker can step up or down
HEADROOM = 1.7  # m above the floor that must be clear
GREED = 1.6  # multiplies the distance that is left to the goal
CRAMPED = 1.8  # multiplies the cost of a distance walked nearer a wall than ROOM
MOST_NODES = 100_000  # in one search
MOST_POINTS = 512  # corners in one route
PARKED = 0.3  # m/s
FURTHEST_NUDGE = 40  # cells by which a goal may be moved
LEVEL_GAP = 1.0  # m within which two heights count as one floor


@kernel
def tread(
    terrain: Terrain, vehicles: Rows[VehicleRow], point: Vec, brink: float, radius: float
) -> tuple[float, float]:
    """The floor at `point`, whose height is the last floor's, and the highest thing within `radius`.

    `brink` is the last such height. The floor is NaN where a wall, a drop or a parked vehicle bars the way.
    """
    floor, highest = spread_heights(terrain, Vec(point.x, point.y + HEADROOM, point.z), radius)
    barred = highest > brink + HIGHEST_RISE or abs(floor - point.y) > HIGHEST_RISE
    for index in range(len(vehicles)):
        barred |= vehicles[index].live and _is_in_way(vehicles[index], point, radius)
    return math.nan if barred else floor, highest


@kernel
def _is_in_way(vehicle: VehicleRow, point: Vec, radius: float) -> bool:
    if length(vec(vehicle.velocity)) > PARKED:
        return False
    own, low, high = inwards(vehicle.now, point), vec(vehicle.bounds[0]), vec(vehicle.bounds[1])
    beside = max(low.x - own.x, own.x - high.x, low.z - own.z, own.z - high.z)
    return beside < radius and low.y - HEADROOM < own.y < high.y - HIGHEST_RISE


@kernel
def clear_run(
    terrain: Terrain, vehicles: Rows[VehicleRow], start: Vec, end: Vec, radius: float
) -> tuple[bool, float]:
    """Whether one can walk straight from `start`, on the floor, to `end`; and the floor's height there."""
    run, floor = flat(end - start), start.y
    probes = int(length(run) / min(CELL, 2.0 * radius)) + 1
    brink = min(tread(terrain, vehicles, start, math.inf, radius)[1], floor + HIGHEST_RISE)
    brink = brink if brink < floor + HIGHEST_RISE else floor
    for probe in range(1, probes + 1):
        point = at_height(start + run * (probe / probes), floor)
        floor, brink = tread(terrain, vehicles, point, brink, radius)
        if math.isnan(floor):
            return False, floor
    return True, floor


@allocating
def find_way(terrain: Terrain, vehicles: Rows[VehicleRow], start: Vec, goal: Vec, points: Floats) -> int:
    """Fills in the corners and returns how many. The last is the goal, or the nearest place to it."""
    start = at_height(start, spread_heights(terrain, Vec(start.x, start.y + HIGHEST_RISE, start.z), 0.0)[0])
    clear, floor = clear_run(terrain, vehicles, start, goal, ROOM)
    if clear and abs(floor - goal.y) < LEVEL_GAP:
        put_vec(points[0], goal)
        return 1
    goal = _in_the_open(terrain, vehicles, goal)
    places, brinks, parents, costs = [start], [start.y + HIGHEST_RISE / 2], [-1], [0.0]
    waiting, seen, best, least = [(0.0, 0)], {0}, 0, math.inf
    while waiting and len(places) < MOST_NODES and least > CELL:
        node = heapq.heappop(waiting)[1]
        here = places[node]
        if _distance(here, goal) < least:
            best, least = node, _distance(here, goal)
        for turn in (0, 1, 2, 3, 5, 6, 7, 8):
            step = Vec((turn // 3 - 1) * CELL, 0.0, (turn % 3 - 1) * CELL)
            floor, brink = tread(terrain, vehicles, here + step, brinks[node], SQUEEZE)
            there = at_height(here + step, floor)
            if not math.isnan(floor) and _cell(there - start) not in seen:
                seen.add(_cell(there - start))
                cramped = math.isnan(tread(terrain, vehicles, there, brink, ROOM)[0])
                costs.append(costs[node] + length(step) * (CRAMPED if cramped else 1.0))
                heapq.heappush(waiting, (costs[-1] + GREED * _distance(there, goal), len(places)))
                places.append(there)
                brinks.append(brink if brink < floor + HIGHEST_RISE else floor)  # a bench is no stair
                parents.append(node)
    line = [at_height(goal, places[best].y) if least <= CELL else places[best]]
    while parents[best] >= 0:
        best = parents[best]
        line.append(places[best])
    way = np.empty((len(line), 3))
    for index in range(len(line)):
        put_vec(way[index], line[len(line) - 1 - index])
    return _straightened(terrain, vehicles, way, points)


@kernel
def _straightened(terrain: Terrain, vehicles: Rows[VehicleRow], way: Floats, points: Floats) -> int:
    """From each corner, goes to about the furthest place that is in a clear line."""
    count, corner = 0, 0
    while count < len(points) and (count == 0 or corner < len(way) - 1):
        reached, leap = min(corner + 1, len(way) - 1), 64
        while leap:
            end = vec(way[min(reached + leap, len(way) - 1)])
            clear, floor = clear_run(terrain, vehicles, vec(way[corner]), end, (SQUEEZE + ROOM) / 2)
            if reached < len(way) - 1 and clear and abs(floor - end.y) < HIGHEST_RISE:
                reached = min(reached + leap, len(way) - 1)
            else:
                leap //= 2
        put_vec(points[count], vec(way[reached]))
        count, corner = count + 1, reached
    return count


@kernel
def _in_the_open(terrain: Terrain, vehicles: Rows[VehicleRow], goal: Vec) -> Vec:
    """The nearest place to stand on the goal's level. With none, the goal is taken to be on what is there."""
    for ring in range(FURTHEST_NUDGE):
        for spoke in range(max(4 * ring, 1)):
            angle = spoke * math.pi / max(2 * ring, 1)
            point = goal + Vec(math.sin(angle), 0.0, math.cos(angle)) * (ring * CELL)
            floor = spread_heights(terrain, Vec(point.x, point.y + HEADROOM, point.z), 0.0)[0]
            point = at_height(point, floor)
            stands = not math.isnan(tread(terrain, vehicles, point, floor, SQUEEZE)[0])
            if stands and (abs(floor - goal.y) < HIGHEST_RISE or (ring == 0 and floor < goal.y)):
                return point
    return at_height(goal, spread_heights(terrain, at_height(goal, math.inf), 0.0)[0])


@kernel
def _distance(a: Vec, b: Vec) -> float:
    return length(flat(a - b)) + 2.0 * max(abs(a.y - b.y) - LEVEL_GAP, 0.0)


@kernel
def _cell(offset: Vec) -> int:
    return (round(offset.x / CELL) << 40) + (round(offset.z / CELL) << 20) + round(offset.y / LEVEL_GAP)
