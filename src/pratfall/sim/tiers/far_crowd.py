"""A far actor: a point that glides over the floor, and is posed from the loops only when it is read."""

import math

from pratfall.control.surroundings import Surroundings
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import outwards, put_placement
from pratfall.maths.records import Rows
from pratfall.maths.rotations import IDENTITY, about_y, exp, put_quat, quat, turn_between
from pratfall.maths.vectors import (
    UP,
    ZERO,
    Vec,
    at_height,
    capped,
    clamp,
    flat,
    length,
    mix,
    put_vec,
    smoothstep,
    vec,
    wrapped,
    yawed,
)
from pratfall.model.humanoid import BONE_COUNT, THIGH_BONE
from pratfall.model.recording import TICK
from pratfall.motion.animate import play, rest, set_down
from pratfall.motion.feet import hips_shift
from pratfall.motion.loops import LOOP_FRAMES, LoopRow, gait_at, looped_hips, looped_rotation
from pratfall.motion.playback import spread_arms
from pratfall.motion.terrain import Terrain, surface
from pratfall.motion.walls import cylinder_of
from pratfall.sim.core.poses import copy_pose
from pratfall.sim.core.state import EASING_TIME, FAR, MID, NO_VEHICLE, ActorRow, FarMotionRow
from pratfall.sim.navigation.separation import slide, stopped
from pratfall.sim.ragdolls.handover import carry_on

TURNING_TIME = 0.2  # s: the time constant with which the heading follows the way that it should face
SETTLING_TIME = 0.3  # s in which the pose of an actor who has just become far blends into the loops
FASTEST_TURN = 4.0  # rad/s
FLOOR_RATE = 0.2  # share of a change in the floor's height that is taken up in a tick
DEEPEST_DROP = 1.5  # m: a floor that is further down counts as this far
AMBLE = 0.2  # m/s, above which it faces the way that it goes


@kernel
def take_orders(actor: ActorRow) -> None:
    far_motion = actor.far_motion
    fastest = actor.top_speeds[0] * math.sqrt(far_motion.size)
    put_vec(far_motion.wanted_velocity, capped(vec(actor.command), fastest))
    far_motion.wanted_heading = actor.animation.intent.wanted_heading


@kernel
def glide(actor: ActorRow, loops: Rows[LoopRow], terrain: Terrain) -> None:
    """One tick. Of the pose, it writes only where the hips are."""
    far_motion, slowness = actor.far_motion, math.sqrt(actor.far_motion.size)
    velocity = mix(vec(far_motion.velocity), vec(far_motion.wanted_velocity), TICK / EASING_TIME)
    move = velocity * TICK
    if len(terrain.tops):
        move = slide(terrain, vec(far_motion.position), move, cylinder_of(far_motion.size))
        velocity = stopped(velocity, move - velocity * TICK)
    speed, place = length(velocity), vec(far_motion.position) + move
    floor = surface(terrain, place + UP * cylinder_of(far_motion.size).step).y
    put_vec(far_motion.position, place + UP * (max(floor - place.y, -DEEPEST_DROP) * FLOOR_RATE))
    put_vec(far_motion.velocity, velocity if speed > 1e-6 else ZERO)
    facing = math.atan2(velocity.x, velocity.z) if speed > AMBLE else far_motion.wanted_heading
    far_motion.heading += (
        clamp(wrapped(facing - far_motion.heading) / TURNING_TIME, -FASTEST_TURN, FASTEST_TURN) * TICK
    )
    far_motion.gait, rate = gait_at(loops, speed / slowness)
    far_motion.phase += rate * TICK / slowness
    far_motion.phase -= math.floor(far_motion.phase)
    far_motion.settling = max(far_motion.settling - TICK, 0.0)
    hips = _hips(far_motion, loops)
    if far_motion.settling > 0.0:
        hips = hips + vec(actor.animation.hips_gap[0]) * smoothstep(far_motion.settling / SETTLING_TIME)
    put_vec(actor.shown.hips, hips)
    if far_motion.posed:
        pose_far(actor, loops)


@kernel
def pose_far(actor: ActorRow, loops: Rows[LoopRow]) -> None:
    """Bring the rest of the pose up to date. Any other actor's already is."""
    if actor.tier != FAR or not actor.live:
        return
    far_motion, left = actor.far_motion, smoothstep(actor.far_motion.settling / SETTLING_TIME)
    for bone in range(BONE_COUNT):
        rotation = spread_arms(actor.rig, bone) * looped_rotation(
            loops, far_motion.gait, far_motion.phase, bone
        )
        rotation = exp(vec(actor.animation.turn_gaps[bone, 0]) * left) * rotation if left > 0.0 else rotation
        put_quat(actor.shown.rotations[bone], rotation if bone else about_y(far_motion.heading) * rotation)
    copy_pose(actor.shown, actor.pose)


@kernel
def pose_all(actors: Rows[ActorRow], loops: Rows[LoopRow]) -> None:
    for slot in range(len(actors)):
        pose_far(actors[slot], loops)


@kernel
def send_far(actor: ActorRow, loops: Rows[LoopRow]) -> None:
    """From the mid tier, at the phase that is most like its pose. Its frame becomes the world's."""
    animation, far_motion, yaw = actor.animation, actor.far_motion, actor.ride.yaw
    floor = max(animation.feet[0].floor[1], animation.feet[1].floor[1])
    put_vec(far_motion.position, outwards(actor.outlook.in_world, at_height(vec(animation.position), floor)))
    put_vec(far_motion.velocity, yawed(flat(vec(animation.velocity)), yaw))
    put_vec(actor.command, yawed(vec(actor.command), yaw))
    put_vec(far_motion.hips_shift, hips_shift(actor.rig, IDENTITY))
    animation.intent.wanted_heading += yaw
    far_motion.heading, far_motion.size, far_motion.settling = animation.heading + yaw, actor.rig.size, 0.0
    put_placement(actor.outlook.in_world, ZERO, IDENTITY)
    actor.outlook.moved, actor.outlook.first_top, actor.outlook.last_top = False, 0, 0
    actor.ride.yaw, actor.ride.nearest, actor.ride.gap, actor.tier = 0.0, NO_VEHICLE, math.inf, FAR
    put_vec(actor.ride.felt, ZERO)
    put_vec(actor.control.felt, ZERO)
    far_motion.gait = gait_at(loops, length(vec(far_motion.velocity)) / actor.rig.slowness)[0]
    if far_motion.gait > 0.5:
        far_motion.phase = _likest_phase(actor, loops)
    copy_pose(actor.shown, actor.pose_before)
    pose_far(actor, loops)
    for bone in range(BONE_COUNT):
        start, end = quat(actor.shown.rotations[bone]), quat(actor.pose_before.rotations[bone])
        gap = turn_between(start, end)
        put_vec(animation.turn_gaps[bone, 0], gap if bone else yawed(gap, -far_motion.heading))
    put_vec(animation.hips_gap[0], vec(actor.shown.hips) - _hips(far_motion, loops))
    far_motion.settling = SETTLING_TIME
    take_orders(actor)


@kernel
def bring_closer(actor: ActorRow, world: Surroundings, loops: Rows[LoopRow]) -> None:
    """To the mid tier, on the frame that its loop was cut from."""
    animation, far_motion, rig = actor.animation, actor.far_motion, actor.rig
    pose_far(actor, loops)
    actor.tier, actor.fading, velocity = MID, 0.0, vec(far_motion.velocity)
    rest(animation, world.motions, vec(far_motion.position), far_motion.heading)
    animation.frame = loops[round(far_motion.gait)].sources[int(far_motion.phase * LOOP_FRAMES) % LOOP_FRAMES]
    put_vec(animation.velocity, velocity)
    put_vec(animation.intent.velocity, velocity)
    carry_on(actor, world, far_motion.position[1])
    copy_pose(actor.pose, actor.pose_before)
    play(animation, rig, world.motions)
    for side in range(2):
        foot = animation.feet[side]
        ankle = vec(foot.animated_ankle) + UP * far_motion.position[1]
        set_down(foot, rig, world.terrain, ankle, quat(foot.animated_rotation))
        put_vec(foot.lift_offset, ZERO)
        put_vec(foot.foothold, ZERO)
        put_vec(foot.lift_floor, vec(foot.floor))
        foot.planted, foot.support, foot.progress = foot.contact, 1.0 * foot.contact, 0.5
    # A tick ago, so that a body made at once has its momentum.
    for bone in range(BONE_COUNT):
        then = (
            far_motion.phase + 1.0 - gait_at(loops, length(velocity) / rig.slowness)[1] * TICK / rig.slowness
        )
        now = looped_rotation(loops, far_motion.gait, far_motion.phase, bone)
        back = exp(turn_between(now, looped_rotation(loops, far_motion.gait, then, bone)))
        put_quat(
            actor.pose_before.rotations[bone], (back if bone else IDENTITY) * quat(actor.pose.rotations[bone])
        )
    put_vec(actor.pose_before.hips, vec(actor.pose.hips) - velocity * TICK)
    put_vec(actor.ride.pivot, vec(far_motion.position))


@kernel
def _hips(far_motion: FarMotionRow, loops: Rows[LoopRow]) -> Vec:
    own = looped_hips(loops, far_motion.gait, far_motion.phase) * far_motion.size + vec(far_motion.hips_shift)
    return vec(far_motion.position) + yawed(own, far_motion.heading)


@kernel
def _likest_phase(actor: ActorRow, loops: Rows[LoopRow]) -> float:
    best, least = 0.0, math.inf
    for frame in range(LOOP_FRAMES):
        gap = 0.0
        for bone in range(THIGH_BONE, BONE_COUNT):
            looped = looped_rotation(loops, actor.far_motion.gait, frame / LOOP_FRAMES, bone)
            gap += length(turn_between(looped, quat(actor.shown.rotations[bone])))
        if gap < least:
            best, least = frame / LOOP_FRAMES, gap
    return best
