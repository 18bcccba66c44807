"""Steers an actor along a line of waypoints, by aiming at a point a little way on (pure pursuit)."""

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Vector64
from pratfall.maths.vectors import ZERO, Vec, clamp, dot, length, put_vec, unit, vec

LOOK_AHEAD = 0.35  # m to the point that is aimed at, before speed is allowed for
LOOK_AHEAD_TIME = 0.45  # s at the wanted speed, which are added to LOOK_AHEAD
ARRIVED = 0.12  # m
SLOWEST_APPROACH = 0.35  # m/s: slowing for the route's end goes no lower than this
APPROACH_RATE = 3.0  # m/s for each metre that is left to the route's end


class RouteRow(Row):
    first: int  # its rows among the waypoints
    count: int  # 0 for no route
    leg: int  # the waypoint that it is making for
    start: Vector64  # of that leg
    speed: float
    loop: bool
    mindful: bool  # gives way to people and keeps off walls
    vehicle: int  # in whose frame the waypoints are, or -1 for the world's


@kernel
def pursue(route: RouteRow, waypoints: Floats, here: Vec) -> Vec:
    """The velocity to ask for, from `here`. At the end of the route, its count becomes 0."""
    points, reach = (
        waypoints[route.first : route.first + route.count],
        LOOK_AHEAD + LOOK_AHEAD_TIME * route.speed,
    )
    left = _left_of_leg(route, points, here)
    for _ in range(route.count):
        if left > 0.3 * reach or (route.leg == route.count - 1 and not route.loop):
            break
        put_vec(route.start, vec(points[route.leg]))
        route.leg = (route.leg + 1) % route.count
        left = _left_of_leg(route, points, here)
    end = vec(points[route.leg])
    aim = _further(route, points, end - unit(end - vec(route.start)) * left, reach) - here
    if route.leg < route.count - 1 or route.loop:
        return unit(aim) * float(route.speed)
    if length(end - here) < ARRIVED or (left == 0.0 and length(end - here) < 3.0 * ARRIVED):
        route.count = 0
        return ZERO
    intent_speed = max(length(end - here) * APPROACH_RATE, SLOWEST_APPROACH)
    return unit(aim) * float(min(route.speed, intent_speed))


@kernel
def make_for_corner(route: RouteRow, waypoints: Floats, here: Vec) -> Vec:
    """As `pursue`, but straight for each waypoint in turn, since among walls a corner cannot be cut."""
    while route.leg < route.count - 1 and length(vec(waypoints[route.first + route.leg]) - here) < ARRIVED:
        route.leg += 1
    way = vec(waypoints[route.first + route.leg]) - here
    if route.leg == route.count - 1 and length(way) < ARRIVED:
        route.count = 0
        return ZERO
    return unit(way) * float(min(route.speed, max(length(way) * APPROACH_RATE, SLOWEST_APPROACH)))


@kernel
def _left_of_leg(route: RouteRow, points: Floats, here: Vec) -> float:
    end = vec(points[route.leg])
    leg = end - vec(route.start)
    return clamp(dot(end - here, unit(leg)), 0.0, length(leg))


@kernel
def _further(route: RouteRow, points: Floats, point: Vec, distance: float) -> Vec:
    """The place `distance` on along the route from `point`, which is on the present leg."""
    for index in range(route.leg, route.leg + route.count if route.loop else route.count):
        way = vec(points[index % route.count]) - point
        if length(way) >= distance:
            return point + unit(way) * distance
        point, distance = point + way, distance - length(way)
    return point
