"""Between a pose and a ragdoll's bodies, both ways."""

import numpy as np

from pratfall.control.modes import enter
from pratfall.control.muscles import take_pose
from pratfall.control.sensing import foot_part, sense
from pratfall.control.state import FOLLOW, STEP
from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import IDENTITY, blend, inverse, put_quat, quat, rotate, turn_between
from pratfall.maths.vectors import Vec, put_vec, vec
from pratfall.model.humanoid import (
    BONE_COUNT,
    BONES_A_LIMB,
    HEAD_BONE,
    POSE_PARENTS,
    SEGMENT_COUNT,
    SEGMENT_PARENTS,
    SEGMENT_POSE_BONES,
    THIGH_BONE,
)
from pratfall.model.recording import TICK
from pratfall.motion.legs import toe_bend
from pratfall.motion.terrain import Terrain, surface

LOOSE_RATE = 0.25  # share of the way to its goal that a bone with no body goes in a tick


@kernel
def copy_pose(source: Record, copy: Record) -> None:
    put_vec(copy.hips, vec(source.hips))
    for bone in range(BONE_COUNT):
        put_quat(copy.rotations[bone], quat(source.rotations[bone]))


@kernel
def show_animation(actor: Record) -> None:
    copy_pose(actor.animation.pose, actor.pose)
    for side in range(2):
        foot = actor.animation.feet[side]
        bend = toe_bend(actor.rig, vec(foot.ankle), quat(foot.rotation), vec(foot.floor))
        put_quat(actor.pose.rotations[THIGH_BONE + side * BONES_A_LIMB + 3], bend)


@kernel
def show_body(actor: Record, terrain: Terrain) -> None:
    """Only the root's position is taken from the engine, whose joints open under load."""
    control, pose = actor.control, actor.pose
    put_vec(pose.hips, vec(control.parts[0].position))
    _ease_loose(actor, HEAD_BONE)
    for index in range(SEGMENT_COUNT):
        bone, rotation = SEGMENT_POSE_BONES[index], quat(control.parts[index].local)
        if index and POSE_PARENTS[bone] != SEGMENT_POSE_BONES[SEGMENT_PARENTS[index]]:
            _ease_loose(actor, POSE_PARENTS[bone])
            rotation = inverse(quat(pose.rotations[POSE_PARENTS[bone]])) * rotation
        put_quat(pose.rotations[bone], rotation)
    for side in range(2):
        foot = foot_part(control, side)
        floor = surface(terrain, vec(foot.position) + Vec(0.0, 0.02, 0.0))
        bend = toe_bend(actor.rig, vec(foot.position), quat(foot.rotation), floor)
        put_quat(pose.rotations[THIGH_BONE + side * BONES_A_LIMB + 3], bend)


@kernel
def embody(actor: Record, terrain: Terrain, poses: Floats, velocities: Floats) -> None:
    """Fill in the bodies that carry on the shown pose and its motion, and hand them to the controller."""
    before = np.empty_like(poses)
    place_bodies(actor.pose_before, actor.rig, before)
    place_bodies(actor.pose, actor.rig, poses)
    for index in range(SEGMENT_COUNT):
        centre, now, then = vec(actor.rig.segments[index].centre), poses[index], before[index]
        moved = vec(now) + rotate(quat(now[3:]), centre) - vec(then) - rotate(quat(then[3:]), centre)
        put_vec(velocities[index], moved / TICK)
        put_vec(velocities[index, 3:], turn_between(quat(then[3:]), quat(now[3:])) / TICK)
    control = actor.control
    sense(control, actor.rig, terrain, poses, velocities)
    take_pose(control, actor.animation.pose, False)
    enter(control, FOLLOW)
    control.upset, control.alarm, control.waited, control.trim = 0.0, 0.0, 0.0, 1.0


@kernel
def _ease_loose(actor: Record, bone: int) -> None:
    """A bone with no body is animated while upright. Else it straightens, to keep skin on colliders."""
    goal = quat(actor.animation.pose.rotations[bone]) if actor.control.mode in (FOLLOW, STEP) else IDENTITY
    put_quat(actor.pose.rotations[bone], blend(quat(actor.pose.rotations[bone]), goal, LOOSE_RATE))


@kernel
def place_bodies(pose: Record, rig: Record, poses: Floats) -> None:
    put_vec(poses[0], vec(pose.hips))
    put_quat(poses[0, 3:], quat(pose.rotations[0]))
    for index in range(1, SEGMENT_COUNT):
        bone, parent = SEGMENT_POSE_BONES[index], poses[SEGMENT_PARENTS[index]]
        above, rotation = quat(parent[3:]), quat(pose.rotations[bone])
        if POSE_PARENTS[bone] != SEGMENT_POSE_BONES[SEGMENT_PARENTS[index]]:
            rotation = quat(pose.rotations[POSE_PARENTS[bone]]) * rotation
        put_vec(poses[index], vec(parent) + rotate(above, vec(rig.segments[index].anchor)))
        put_quat(poses[index, 3:], above * rotation)
