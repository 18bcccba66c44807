"""The kernels that run over every actor: before the engine's step, and after it.

In all but `finish_actors`, an actor writes nothing that another reads, so threads may share them.
"""

from typing import NamedTuple

import numpy as np

from pratfall.control.controller import control_body
from pratfall.control.gains import Gains
from pratfall.control.interludes import review_clip
from pratfall.control.muscles import aim_motors
from pratfall.control.sensing import sense
from pratfall.control.state import FALL, FINISHED, UPRIGHT
from pratfall.control.surroundings import Surroundings, seen_from
from pratfall.control.wounds import is_whole, mend
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import put_vec, vec
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.animate import move_root, pose_body
from pratfall.motion.loops import LoopRow
from pratfall.motion.terrain import Terrain, viewed
from pratfall.motion.vehicle_state import VehicleRow
from pratfall.sim.animation.faces import steer_neck, tick_face
from pratfall.sim.animation.hands import shape_hands
from pratfall.sim.core.gauges import read_gauges
from pratfall.sim.core.neighbours import Neighbours, SpotRow, mark
from pratfall.sim.core.poses import (
    copy_pose,
    fade_into_animation,
    show_animation,
    show_body,
    show_in_world,
    show_loose_limbs,
)
from pratfall.sim.core.state import FAR, ActorRow
from pratfall.sim.navigation.separation import confine_root, hold_back, hold_back_far
from pratfall.sim.navigation.speed import choose_gait
from pratfall.sim.navigation.steering import FAR_TICKS, keep_to_route
from pratfall.sim.ragdolls.bystanders import note_bystander
from pratfall.sim.ragdolls.policy import is_unwary
from pratfall.sim.scenery.reference_frames import bodies_inwards, carry
from pratfall.sim.tiers.far_crowd import glide, take_orders


class Drives(NamedTuple):
    """The engine's inputs."""

    targets: Floats
    strengths: Floats
    loads: Floats


@kernel
def navigate(
    first: int,
    step: int,
    tick: int,
    actors: Rows[ActorRow],
    neighbours: Neighbours,
    shared: Surroundings,
    vehicles: Rows[VehicleRow],
    waypoints: Floats,
) -> None:
    """Turns routes into commands, and gives the far crowd its own."""
    for slot in range(first, len(actors), step):
        actor, control, spot = actors[slot], actors[slot].control, neighbours.spots[slot]
        if not spot.live or (spot.tier == FAR and (tick + slot) % FAR_TICKS):
            continue
        if actor.route.count and (spot.tier == FAR or control.mode == UPRIGHT or control.crawling):
            keep_to_route(actors, neighbours, slot, tick + slot, shared.terrain, vehicles, waypoints)
            spot.news |= actor.route.count == 0 or actor.steering.lost
        if spot.tier == FAR:
            take_orders(actor)
            hold_back_far(actor, neighbours, slot)


@kernel
def choose_gaits(
    first: int, step: int, actors: Rows[ActorRow], neighbours: Neighbours, shared: Surroundings
) -> None:
    """What each can make of its command, with its wounds, the ground and the people round it."""
    for slot in range(first, len(actors), step):
        actor, control, spot = actors[slot], actors[slot].control, neighbours.spots[slot]
        if not spot.live or spot.tier == FAR:
            continue
        if control.injuries.any:
            mend(control, actor.animation)
        actor.outlook.unwary = is_unwary(actor)
        choose_gait(actor, viewed(shared.terrain, actor.outlook))
        actor.outlook.unwary = False
        control.bystander_girth = 0.0
        if control.stumbling or control.mode == FALL:
            note_bystander(actor, neighbours, slot)


@kernel
def animate(
    first: int, step: int, actors: Rows[ActorRow], neighbours: Neighbours, shared: Surroundings
) -> None:
    """The animation of those who have no ragdoll."""
    for slot in range(first, len(actors), step):
        actor, spot = actors[slot], neighbours.spots[slot]
        if not spot.live or spot.tier == FAR or actor.physical or actor.control.mode != UPRIGHT:
            continue
        world = seen_from(shared, actor.outlook)
        # The last steps up to a seat or a person go closer than anyone is otherwise let.
        apart = actor.animation.verb.rooted == 0.0 and actor.animation.verb.aims[0] == 0.0
        if apart:
            hold_back(actor, neighbours, slot, world.terrain)
        before = vec(actor.animation.position)
        move_root(actor.animation, actor.rig, world.motions)
        if apart:
            confine_root(actor, neighbours, slot, world.terrain, before)
        pose_body(actor.animation, actor.rig, world.motions, world.terrain)


@kernel
def control_ragdolls(
    first: int,
    step: int,
    actors: Rows[ActorRow],
    slots: Ints,
    shared: Surroundings,
    gains: Gains,
    drives: Drives,
) -> None:
    """The animation, reflexes and motors of those who have a ragdoll."""
    for slot in slots[first::step]:
        actor = actors[slot]
        review_clip(actor.control, actor.animation, actor.rig, shared.motions.frames)
        drive_actor(actor, shared, gains, drives)


@kernel
def drive_actor(actor: ActorRow, shared: Surroundings, gains: Gains, drives: Drives) -> None:
    actor.outlook.unwary = is_unwary(actor)
    control_body(actor.control, actor.animation, actor.rig, seen_from(shared, actor.outlook), gains)
    if actor.control.stumbling and actor.shaken > 0.0:  # after a push, a stumble ends a played clip
        actor.animation.whole.active = actor.animation.whole.paused = False
    control, joint, rotation = actor.control, actor.first_joint, quat(actor.outlook.in_world.rotation)
    steer_neck(actor)
    aim_motors(control, actor.rig, drives.targets[joint:], drives.strengths[joint:])
    put_vec(drives.loads[actor.first_body], rotate(rotation, vec(control.assist_force)))
    put_vec(drives.loads[actor.first_body, 3:], rotate(rotation, vec(control.assist_torque)))
    actor.outlook.unwary = False


@allocating
def observe(
    first: int,
    step: int,
    actors: Rows[ActorRow],
    spots: Rows[SpotRow],
    terrain: Terrain,
    loops: Rows[LoopRow],
    vehicles: Rows[VehicleRow],
    gains: Gains,
    poses: Floats,
    velocities: Floats,
) -> None:
    """Write each actor's pose."""
    own = np.empty((SEGMENT_COUNT, 7), np.float32), np.empty((SEGMENT_COUNT, 6), np.float32)
    _observe(first, step, actors, spots, terrain, loops, vehicles, gains, poses, velocities, *own)


@kernel
def _observe(
    first: int,
    step: int,
    actors: Rows[ActorRow],
    spots: Rows[SpotRow],
    shared: Terrain,
    loops: Rows[LoopRow],
    vehicles: Rows[VehicleRow],
    gains: Gains,
    poses: Floats,
    velocities: Floats,
    own: Floats,
    own_velocities: Floats,
) -> None:
    for slot in range(first, len(actors), step):
        actor, spot = actors[slot], spots[slot]
        if not spot.live:
            continue
        if spot.tier == FAR:
            glide(actor, loops, shared)
            mark(actor, spot)
            continue
        terrain = viewed(shared, actor.outlook)
        if len(vehicles):
            carry(actor, vehicles, terrain, gains.ride)
        show_actor(actor, terrain, poses, velocities, own, own_velocities)
        mark(actor, spot)


@kernel
def show_actor(
    actor: ActorRow, terrain: Terrain, poses: Floats, velocities: Floats, own: Floats, own_velocities: Floats
) -> None:
    """The last two are room for its bodies in its own frame."""
    start, end = actor.first_body, actor.first_body + SEGMENT_COUNT
    if actor.physical and actor.outlook.moved:
        bodies_inwards(actor, poses[start:end], velocities[start:end], own, own_velocities)
        _read_body(actor, terrain, own, own_velocities)
    elif actor.physical:
        _read_body(actor, terrain, poses[start:end], velocities[start:end])
    elif actor.fading > 0.0 and actor.control.mode == UPRIGHT:
        fade_into_animation(actor)
    else:
        copy_pose(actor.pose, actor.pose_before)
        if actor.control.mode == UPRIGHT:  # else it lies as its ragdoll left it
            show_animation(actor)
    shape_hands(actor)
    read_gauges(actor, velocities)
    show_in_world(actor)
    actor.shaken, actor.control.startled = actor.shaken - TICK, actor.control.startled - TICK


@kernel
def finish_actors(
    actors: Rows[ActorRow],
    neighbours: Neighbours,
    lines: Floats,
    players: Ints,
    changed: Ints,
) -> int:
    """Faces and gaze. Fills `changed` with those who have events, or a change to tell the engine of."""
    count = 0
    for slot in range(len(actors)):
        actor, control, spot = actors[slot], actors[slot].control, neighbours.spots[slot]
        if spot.live and spot.tier != FAR:
            tick_face(actors, slot, lines, players)
            if actor.animation.finished:
                control.events, actor.animation.finished = control.events | FINISHED, False
            spot.news |= control.events != 0 or (actor.physical and _has_news(actor))
        if spot.live and spot.news:
            changed[count], count, spot.news = slot, count + 1, False
    return count


@kernel
def _read_body(actor: ActorRow, terrain: Terrain, poses: Floats, velocities: Floats) -> None:
    copy_pose(actor.pose, actor.pose_before)
    sense(actor.control, actor.rig, terrain, poses, velocities)
    show_body(actor, terrain)
    if not is_whole(actor.control):
        show_loose_limbs(actor)


@kernel
def _has_news(actor: ActorRow) -> bool:
    told, control = actor.told, actor.control
    return bool(
        told.limp != (control.tone == 0.0)
        or told.upright != (control.mode == UPRIGHT)
        or told.stumbling != control.stumbling
        or told.holding != control.grip.holding
        or told.tucked != (actor.animation.idle.weight > 0.0 or actor.animation.verb.reach > 0.0)
    )
