"""Turns an actor's route into its wanted velocity. On the way to a goal, it also gives way."""

import math

from pratfall.control.state import ARRIVED, RISE
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards, outwards
from pratfall.maths.records import Rows
from pratfall.maths.rotations import quat, yaw_of
from pratfall.maths.vectors import ZERO, Vec, at_height, capped, dot, flat, length, put_vec, vec, yawed
from pratfall.model.recording import TICK
from pratfall.motion.pathfinding import SQUEEZE, clear_run
from pratfall.motion.routes import RouteRow, make_for_corner, pursue
from pratfall.motion.terrain import Terrain
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.core.neighbours import Neighbours
from pratfall.sim.core.state import EASING_TIME, FAR, NO_VEHICLE, ActorRow
from pratfall.sim.navigation.avoidance import choose_swerve, swerved

LOOK_TICKS = 6  # between looks around
FAR_TICKS = 4  # between a far actor's orders
CHECK_TICKS = 60  # between checks that the way is still clear
SLOW = 0.3  # share of the wanted speed, under which a walker counts as stalled
MOST_STALLED = 4.0  # s: the most stalled time that is counted
SAME_GOAL = 0.5  # m within which two goals count as one
HUDDLE = 1.15  # m from someone who has reached the same goal, within which a stalled walker stops
NEAR_ENOUGH = 1.3  # m from its goal, within which a stalled walker stops
PATIENCE = 1.0  # s stalled before it stops within NEAR_ENOUGH of its goal
JOSTLING = 0.5  # s stalled before it stops within HUDDLE of someone who has arrived
# A critically damped spring coasts for twice its time constant. A body with mass lags behind that.
COASTING, PHYSICAL_COASTING = 2.0, 2.4
CHECKED = 4.0  # m of the way to a waypoint that are checked to be clear
TURNING = 2.0  # m from a waypoint, within which a walker may turn to the next


@kernel
def keep_to_route(
    actors: Rows[ActorRow],
    neighbours: Neighbours,
    slot: int,
    tick: int,
    terrain: Terrain,
    vehicles: Rows[VehicleRow],
    waypoints: Floats,
) -> None:
    """`tick` differs from one actor to the next, so that they do not all look around at once."""
    actor = actors[slot]
    route, steering, far = actor.route, actor.steering, actor.tier == FAR
    here, resting = _whereabouts(actor)
    turn = 0.0
    if route.vehicle != NO_VEHICLE:
        frame = vehicles[route.vehicle].now
        resting, turn = inwards(frame, resting), yaw_of(quat(frame.rotation))
    period = LOOK_TICKS * (2 if far else 1)
    if route.mindful:
        if tick % period == 0:
            _cut_corners(route, waypoints, terrain, vehicles, here)
        velocity = yawed(make_for_corner(route, waypoints, flat(resting)), turn)
    else:
        velocity = yawed(pursue(route, waypoints, flat(resting)), turn)
    if route.mindful and route.count:
        if tick % period == 0:
            left = length(vec(waypoints[route.first + route.leg]) - flat(resting))
            _look_around(actors, neighbours, slot, velocity, left, terrain, vehicles, here, period * TICK)
        if tick % CHECK_TICKS == 0 and route.vehicle == NO_VEHICLE and (len(terrain.tops) or len(vehicles)):
            ahead = capped(vec(waypoints[route.first + route.leg]) - flat(here), CHECKED)
            steering.lost = not clear_run(terrain, vehicles, here, here + ahead, SQUEEZE / 3)[0]
        velocity = swerved(velocity, steering.swerve[0], steering.swerve[1]) if route.count else ZERO
    velocity = velocity if far else yawed(velocity, -actor.ride.yaw)
    put_vec(actor.command, velocity)
    if route.count == 0:
        actor.control.events, steering.reached = actor.control.events | ARRIVED, route.mindful
    elif length(velocity) > 0.0:
        actor.animation.intent.wanted_heading = math.atan2(velocity.x, velocity.z)


@kernel
def _cut_corners(
    route: RouteRow, waypoints: Floats, terrain: Terrain, vehicles: Rows[VehicleRow], here: Vec
) -> None:
    """Near a waypoint, it turns to the next as soon as the way there is clear."""
    while (
        route.leg < route.count - 1 and length(vec(waypoints[route.first + route.leg]) - flat(here)) < TURNING
    ):
        ahead = capped(vec(waypoints[route.first + route.leg + 1]) - flat(here), CHECKED)
        if not clear_run(terrain, vehicles, here, here + ahead, SQUEEZE)[0]:
            return
        route.leg += 1


@kernel
def _whereabouts(actor: ActorRow) -> tuple[Vec, Vec]:
    """Its place on the floor, and where it would come to rest, which allows for how slowly it responds."""
    if actor.tier == FAR:
        here = vec(actor.far_motion.position)
        return here, here + vec(actor.far_motion.velocity) * EASING_TIME
    if actor.control.mode == RISE:  # a crawler stops at once
        here = outwards(actor.outlook.in_world, at_height(vec(actor.control.centre), actor.control.floor))
        return here, here
    animation, coasting = actor.animation, PHYSICAL_COASTING if actor.physical else COASTING
    here = at_height(vec(animation.position), animation.feet[0].floor[1])
    resting = here + flat(vec(animation.intent.velocity)) * (coasting / max(animation.intent.eagerness, 1.0))
    return outwards(actor.outlook.in_world, here), outwards(actor.outlook.in_world, resting)


@kernel
def _look_around(
    actors: Rows[ActorRow],
    neighbours: Neighbours,
    slot: int,
    wanted: Vec,
    to_corner: float,
    terrain: Terrain,
    vehicles: Rows[VehicleRow],
    here: Vec,
    time: float,
) -> None:
    actor, spot = actors[slot], neighbours.spots[slot]
    steering = actor.steering
    slow = dot(vec(spot.velocity) - vec(spot.carried), wanted) < SLOW * dot(wanted, wanted)
    slow &= not actor.animation.verb.steering  # one who sits is only waiting
    steering.stalled = min(max(steering.stalled + (time if slow else -2.0 * time), 0.0), MOST_STALLED)
    count = choose_swerve(steering, neighbours, slot, wanted, to_corner, terrain, vehicles, here)
    goal = vec(steering.goal)
    left = length(flat(goal - here))
    if steering.stalled > PATIENCE and left < NEAR_ENOUGH:
        actor.route.count = 0
    # Those with one goal gather round whoever got there first.
    for other in steering.nearby[:count]:
        beside = neighbours.spots[other]
        if steering.stalled > JOSTLING and beside.reached and length(flat(vec(beside.place) - here)) < HUDDLE:
            ahead = length(flat(vec(beside.place) - goal)) < left
            if ahead and length(vec(actors[other].steering.goal) - goal) < SAME_GOAL:
                actor.route.count = 0
