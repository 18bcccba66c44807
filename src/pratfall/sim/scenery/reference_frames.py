"""Each actor thinks in a frame of its own, which goes with whatever it stands on.

The frame's up is against the gravity that the actor feels. So a braking bus and a rolling deck are both just
a slope to the animation and the controller, and a steady train is still ground.
"""

import math

from pratfall.control.gains import Gains
from pratfall.control.reflexes.flinch import startle
from pratfall.control.state import UPRIGHT
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards, outwards, put_placement
from pratfall.maths.records import Rows
from pratfall.maths.rotations import about_y, arc, inverse, put_quat, quat, rotate, unrotate, yaw_of
from pratfall.maths.vectors import (
    UP,
    ZERO,
    Vec,
    at_height,
    capped,
    cross,
    flat,
    length,
    mix,
    put_vec,
    unit,
    vec,
)
from pratfall.model.recording import GRAVITY, TICK
from pratfall.motion.terrain import Terrain, is_over_vehicle, viewed
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.core.state import FAR, NO_VEHICLE, ActorRow, RideRow

NOTICE_RANGE = 3.0  # m
THREAT_TIME = 0.55  # s for which a vehicle's path is foreseen
THREAT_SPEED = 2.5  # m/s above which a vehicle can startle
THREAT_GAP = 0.3  # m: a vehicle that is about to come this near startles


@kernel
def carry(actor: ActorRow, vehicles: Rows[VehicleRow], terrain: Terrain, gains: Gains) -> None:
    """Move the frame on by the tick that the vehicles have just made. `terrain` has the actor's outlook."""
    ride, outlook = actor.ride, actor.outlook
    place, acceleration = outwards(outlook.in_world, pivot_of(actor)), ZERO
    if ride.vehicle != NO_VEHICLE:
        vehicle = vehicles[ride.vehicle]
        place = outwards(vehicle.now, inwards(vehicle.before, place))
        arm, spin = place - vec(vehicle.now.origin), vec(vehicle.spin)
        acceleration = (
            vec(vehicle.acceleration) + cross(vec(vehicle.spin_up), arm) + cross(spin, cross(spin, arm))
        )
        walking = rotate(quat(outlook.in_world.rotation), flat(vec(actor.animation.velocity)))
        acceleration = acceleration + cross(UP * spin.y, walking) * 2.0  # Coriolis
        ride.yaw += yaw_of(quat(vehicle.now.rotation)) - yaw_of(quat(vehicle.before.rotation))
        outlook.moved = True
    if outlook.moved:
        tilt_frame(actor, place, acceleration, gains)
    find_support(actor, vehicles, terrain, vec(actor.pose.hips), place)


@kernel
def tilt_frame(actor: ActorRow, place: Vec, acceleration: Vec, gains: Gains) -> None:
    """It tilts about the feet, which are at `place` in the world, so that they keep their places in it."""
    ride = actor.ride
    felt = mix(vec(ride.felt), flat(acceleration), 1.0 - math.exp(-TICK / gains.feeling_time))
    rotation = arc(UP, UP * GRAVITY + capped(felt * gains.lean_share, gains.most_lean)) * about_y(ride.yaw)
    put_placement(actor.outlook.in_world, place - rotate(rotation, pivot_of(actor)), rotation)
    put_vec(ride.felt, felt)
    put_vec(actor.control.felt, unrotate(rotation, felt))


@kernel
def find_support(
    actor: ActorRow, vehicles: Rows[VehicleRow], terrain: Terrain, hips: Vec, pivot: Vec
) -> None:
    """`hips` is in the actor's frame, and `pivot` in the world."""
    ride, outlook, grip = actor.ride, actor.outlook, actor.control.grip
    before = ride.nearest
    _find_nearest(ride, vehicles, outwards(outlook.in_world, hips))
    grip.holding &= ride.nearest == before or not grip.carried
    ride.vehicle, ride.turn_rate = NO_VEHICLE, 0.0
    outlook.first_top = outlook.last_top = grip.first_rail = grip.last_rail = 0
    put_vec(ride.pivot, pivot)
    put_vec(ride.velocity, ZERO)
    if ride.nearest != NO_VEHICLE:
        vehicle = vehicles[ride.nearest]
        turn = inverse(quat(vehicle.now.rotation)) * quat(outlook.in_world.rotation)
        put_placement(outlook.on_deck, inwards(vehicle.now, vec(outlook.in_world.origin)), turn)
        outlook.first_top, outlook.last_top = vehicle.first_top, vehicle.last_top
        grip.first_rail, grip.last_rail = vehicle.first_rail, vehicle.last_rail
        if is_over_vehicle(terrain, hips):
            ride.vehicle, ride.turn_rate, outlook.moved = ride.nearest, vehicle.spin[1], True
            put_vec(
                ride.velocity,
                vec(vehicle.velocity) + cross(vec(vehicle.spin), pivot - vec(vehicle.now.origin)),
            )
        else:
            _watch(actor, vehicle, outwards(outlook.in_world, hips))
    actor.control.riding = ride.vehicle != NO_VEHICLE


@kernel
def look_around(actors: Rows[ActorRow], world: Surroundings, vehicles: Rows[VehicleRow]) -> None:
    """After a change of scenery, which renumbers the vehicles' parts."""
    for index in range(len(actors)):
        actor = actors[index]
        if actor.live and actor.tier != FAR:
            terrain = viewed(world.terrain, actor.outlook)
            find_support(actor, vehicles, terrain, vec(actor.pose.hips), vec(actor.ride.pivot))


@kernel
def bodies_inwards(
    actor: ActorRow, poses: Floats, velocities: Floats, own: Floats, own_velocities: Floats
) -> None:
    """From the engine's rows to the actor's frame."""
    frame, rotation = actor.outlook.in_world, quat(actor.outlook.in_world.rotation)
    for index in range(len(poses)):
        place, velocity = vec(poses[index]), velocities[index]
        put_vec(own[index], inwards(frame, place))
        put_quat(own[index, 3:], inverse(rotation) * quat(poses[index, 3:]))
        put_vec(own_velocities[index], unrotate(rotation, vec(velocity) - _frame_velocity(actor.ride, place)))
        put_vec(own_velocities[index, 3:], unrotate(rotation, vec(velocity[3:]) - UP * actor.ride.turn_rate))


@kernel
def bodies_outwards(actor: ActorRow, poses: Floats, velocities: Floats) -> None:
    """The other way, in place."""
    frame, rotation = actor.outlook.in_world, quat(actor.outlook.in_world.rotation)
    for index in range(len(poses)):
        place, velocity = outwards(frame, vec(poses[index])), velocities[index]
        put_vec(poses[index], place)
        put_quat(poses[index, 3:], rotation * quat(poses[index, 3:]))
        put_vec(velocity, rotate(rotation, vec(velocity)) + _frame_velocity(actor.ride, place))
        put_vec(velocity[3:], rotate(rotation, vec(velocity[3:])) + UP * actor.ride.turn_rate)


@kernel
def _frame_velocity(ride: RideRow, place: Vec) -> Vec:
    return vec(ride.velocity) + cross(UP * ride.turn_rate, place - vec(ride.pivot))


@kernel
def pivot_of(actor: ActorRow) -> Vec:
    if actor.control.mode != UPRIGHT:
        return at_height(vec(actor.control.centre), actor.control.floor)
    left, right = actor.animation.feet[0], actor.animation.feet[1]
    share = (right.support + 1e-6) / (left.support + right.support + 2e-6)
    return mix(at_height(vec(left.ankle), left.floor[1]), at_height(vec(right.ankle), right.floor[1]), share)


@kernel
def _find_nearest(ride: RideRow, vehicles: Rows[VehicleRow], place: Vec) -> None:
    """Of two that are as near, the one that it rides on."""
    ride.nearest, ride.gap = NO_VEHICLE, math.inf
    for index in range(len(vehicles)):
        vehicle = vehicles[index]
        if vehicle.live:
            gap = gap_from(vehicle, place)
            in_range = gap < NOTICE_RANGE + THREAT_TIME * length(vec(vehicle.velocity))
            if in_range and (gap < ride.gap or (gap == ride.gap and index == ride.vehicle)):
                ride.nearest, ride.gap = index, gap


@kernel
def gap_from(vehicle: VehicleRow, place: Vec) -> float:
    """Across the ground, from its bounds."""
    own, low, high = inwards(vehicle.now, place), vec(vehicle.bounds[0]), vec(vehicle.bounds[1])
    return math.hypot(max(low.x - own.x, own.x - high.x, 0.0), max(low.z - own.z, own.z - high.z, 0.0))


@kernel
def _watch(actor: ActorRow, vehicle: VehicleRow, place: Vec) -> None:
    """Take fright at a vehicle that is about to strike."""
    velocity = vec(vehicle.velocity)
    ahead = capped(velocity * THREAT_TIME, actor.ride.gap + 1.0)
    if length(velocity) > THREAT_SPEED and gap_from(vehicle, place - ahead) < THREAT_GAP < actor.ride.gap:
        startle(actor.control, unrotate(quat(actor.outlook.in_world.rotation), unit(velocity)), 1.0)
