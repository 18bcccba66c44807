"""The kernels that run over a whole crowd: before the engine's step, and after it."""

import math

import numpy as np

from pratfall.control.controller import control_body
from pratfall.control.muscles import aim_motors
from pratfall.control.sensing import sense
from pratfall.control.state import ARRIVED, FINISHED, FOLLOW, STEP
from pratfall.control.surroundings import Surroundings, seen_from
from pratfall.control.wounds import is_whole, mend
from pratfall.maths.arrays import Floats, Ints, Record, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards, outwards
from pratfall.maths.rotations import quat, rotate, yaw_of
from pratfall.maths.vectors import at_height, flat, length, put_vec, vec, yawed
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.animate import animate
from pratfall.motion.routes import pursue
from pratfall.motion.terrain import Terrain, viewed
from pratfall.sim.carrying import bodies_inwards, carry
from pratfall.sim.embodiment import copy_pose, show_animation, show_body, show_in_world, show_loose_limbs
from pratfall.sim.facing import steer_neck, tick_face
from pratfall.sim.landing import keep_above_ground
from pratfall.sim.running import choose_gait, needs_body
from pratfall.sim.state import NO_VEHICLE


@kernel
def think(
    actors: Records,
    shared: Surroundings,
    vehicles: Records,
    gains: Record,
    waypoints: Floats,
    targets: Floats,
    strengths: Floats,
    loads: Floats,
) -> None:
    for index in range(len(actors)):
        actor, control = actors[index], actors[index].control
        if not actor.live:
            continue
        world = seen_from(shared, actor.outlook)
        if control.injuries.any:
            mend(control, actor.animation)
        if actor.route.count and control.mode <= STEP:
            _keep_to_route(actor, vehicles, waypoints)
        actor.outlook.unwary = actor.physical and control.mode == FOLLOW and control.wary <= 0.0
        choose_gait(actor, world.terrain)
        if actor.physical:
            control_body(control, actor.animation, actor.rig, world, gains)
            steer_neck(actor)
            aim_motors(control, actor.rig, targets[actor.first_joint :], strengths[actor.first_joint :])
            rotation = quat(actor.outlook.in_world.rotation)
            put_vec(loads[actor.first_body], rotate(rotation, vec(control.assist_force)))
            put_vec(loads[actor.first_body, 3:], rotate(rotation, vec(control.assist_torque)))
        else:
            animate(actor.animation, actor.rig, world.motions, world.terrain)
        actor.outlook.unwary = False


@kernel
def _keep_to_route(actor: Record, vehicles: Records, waypoints: Floats) -> None:
    if actor.control.mode != FOLLOW and not actor.control.riding:
        return
    intent, route, yaw = actor.animation.intent, actor.route, actor.ride.yaw
    # Where it would come to rest: steering from there allows for how slowly it responds.
    coasting = 1.6 if actor.physical else 2.0
    here = vec(actor.animation.position) + vec(intent.velocity) * (coasting / max(intent.eagerness, 1.0))
    here = outwards(actor.outlook.in_world, at_height(here, actor.animation.feet[0].floor[1]))
    if route.vehicle != NO_VEHICLE:
        frame = vehicles[route.vehicle].now
        here, yaw = inwards(frame, here), yaw - yaw_of(quat(frame.rotation))
    velocity = yawed(pursue(route, waypoints, flat(here)), -yaw)
    put_vec(actor.command, velocity)
    if route.count == 0:
        actor.control.events |= ARRIVED
    elif length(velocity) > 0.0:
        intent.wanted_heading = math.atan2(velocity.x, velocity.z)


@kernel
def observe(
    actors: Records,
    world: Surroundings,
    vehicles: Records,
    gains: Record,
    poses: Floats,
    velocities: Floats,
    lines: Floats,
    players: Ints,
    changed: Ints,
) -> int:
    """Write each actor's pose. Fills `changed` with those that have events, or news for the engine."""
    count, own = 0, np.empty((SEGMENT_COUNT, 7), np.float32)
    own_velocities = np.empty((SEGMENT_COUNT, 6), np.float32)
    for index in range(len(actors)):
        actor, control = actors[index], actors[index].control
        if not actor.live:
            continue
        terrain = viewed(world.terrain, actor.outlook)
        if len(vehicles):
            carry(actor, vehicles, terrain, gains.ride)
        copy_pose(actor.pose, actor.pose_before)
        first, last = actor.first_body, actor.first_body + SEGMENT_COUNT
        if not actor.physical:
            show_animation(actor)
        elif actor.outlook.moved:
            bodies_inwards(actor, poses[first:last], velocities[first:last], own, own_velocities)
            _read_body(actor, terrain, own, own_velocities)
        else:
            _read_body(actor, terrain, poses[first:last], velocities[first:last])
        show_in_world(actor)
        tick_face(actors, index, lines, players)
        if actor.animation.finished:
            control.events, actor.animation.finished = control.events | FINISHED, False
        actor.shaken, control.startled = actor.shaken - TICK, control.startled - TICK
        actor.needs_body = not actor.kinematic and needs_body(actors, index, world.motions, terrain)
        if control.events or actor.needs_body != actor.physical or (actor.physical and _has_news(actor)):
            changed[count] = index
            count += 1
    return count


@kernel
def _read_body(actor: Record, terrain: Terrain, poses: Floats, velocities: Floats) -> None:
    sense(actor.control, actor.rig, terrain, poses, velocities)
    show_body(actor, terrain)
    if actor.control.mode != FOLLOW:
        keep_above_ground(actor.pose, actor.pose_before, actor.rig, terrain, actor.control)
    if not is_whole(actor.control):
        show_loose_limbs(actor)


@kernel
def _has_news(actor: Record) -> bool:
    told, control = actor.told, actor.control
    return bool(
        told.limp != (control.tone == 0.0)
        or told.upright != (control.mode <= STEP)
        or told.holding != control.grip.holding
    )
