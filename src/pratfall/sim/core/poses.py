"""Between a pose and a ragdoll's bodies, both ways."""

import numpy as np

from pratfall.control.sensing import foot_part
from pratfall.control.state import UPRIGHT
from pratfall.control.wounds import is_whole
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.placements import outwards
from pratfall.maths.rotations import (
    IDENTITY,
    blend,
    exp,
    inverse,
    put_quat,
    quat,
    rotate,
    turn_between,
    unrotate,
)
from pratfall.maths.vectors import Vec, mix, put_vec, vec
from pratfall.model.humanoid import (
    BONE_COUNT,
    BONES_A_LIMB,
    HEAD_BONE,
    LIMB_COUNT,
    POSE_PARENTS,
    SEGMENT_COUNT,
    SEGMENT_PARENTS,
    SEGMENT_POSE_BONES,
    SEGMENTS_A_LIMB,
    THIGH_BONE,
    UPPER_ARM,
)
from pratfall.model.recording import TICK
from pratfall.motion.legs import toe_bend
from pratfall.motion.state import PoseRow
from pratfall.motion.terrain import Terrain, surface
from pratfall.rigging.rig import RigRow
from pratfall.sim.core.state import ActorRow

LOOSE_RATE = 0.25  # share of the way to its goal that a bone with no body goes in a tick
FADING_TIME = 0.3  # s


@kernel
def copy_pose(source: PoseRow, copy: PoseRow) -> None:
    put_vec(copy.hips, vec(source.hips))
    for bone in range(BONE_COUNT):
        put_quat(copy.rotations[bone], quat(source.rotations[bone]))
    for limb in range(LIMB_COUNT):
        put_vec(copy.loose[limb], vec(source.loose[limb]))
    copy.grips[0], copy.grips[1] = source.grips[0], source.grips[1]


@kernel
def show_animation(actor: ActorRow) -> None:
    copy_pose(actor.animation.pose, actor.pose)
    for side in range(2):
        foot = actor.animation.feet[side]
        bend = toe_bend(actor.rig, vec(foot.ankle), quat(foot.rotation), vec(foot.floor))
        put_quat(actor.pose.rotations[THIGH_BONE + side * BONES_A_LIMB + 3], bend)


@kernel
def fade_into_animation(actor: ActorRow) -> None:
    """In place of `show_animation` just after a ragdoll has gone, whose feet are not where the clip's are."""
    pose, before, coasting = actor.pose, actor.pose_before, actor.shown  # the last is written afresh later
    put_vec(coasting.hips, vec(pose.hips) * 2.0 - vec(before.hips))
    for bone in range(BONE_COUNT):
        now = quat(pose.rotations[bone])
        put_quat(coasting.rotations[bone], exp(turn_between(quat(before.rotations[bone]), now)) * now)
    copy_pose(pose, before)
    show_animation(actor)
    actor.fading = max(actor.fading - TICK, 0.0)
    share = 1.0 - (1.0 - actor.fading / FADING_TIME) ** 2  # a spring that stiffens gently
    put_vec(pose.hips, mix(vec(pose.hips), vec(coasting.hips), share))
    for bone in range(BONE_COUNT):
        put_quat(
            pose.rotations[bone], blend(quat(pose.rotations[bone]), quat(coasting.rotations[bone]), share)
        )


@kernel
def show_body(actor: ActorRow, terrain: Terrain) -> None:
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
def show_in_world(actor: ActorRow) -> None:
    copy_pose(actor.pose, actor.shown)
    if actor.outlook.moved:
        frame = actor.outlook.in_world
        put_vec(actor.shown.hips, outwards(frame, vec(actor.pose.hips)))
        put_quat(actor.shown.rotations[0], quat(frame.rotation) * quat(actor.pose.rotations[0]))


@allocating
def show_loose_limbs(actor: ActorRow) -> None:
    """Each stays where the engine has it, whatever has been done to the pose of the body."""
    bodies = np.empty((SEGMENT_COUNT, 7))
    place_bodies(actor.pose, actor.rig, bodies)
    for limb in range(LIMB_COUNT):
        first = UPPER_ARM + limb * SEGMENTS_A_LIMB
        if actor.control.injuries.lost[limb]:
            apart = vec(actor.control.parts[first].position) - vec(bodies[first])
            apart = unrotate(quat(bodies[SEGMENT_PARENTS[first], 3:]), apart)
            put_vec(actor.pose.loose[limb], vec(actor.pose.loose[limb]) + apart)


@kernel
def _ease_loose(actor: ActorRow, bone: int) -> None:
    """A bone with no body is animated while upright. Else it straightens, to keep skin on colliders."""
    animated = actor.control.mode == UPRIGHT and is_whole(actor.control)
    goal = quat(actor.animation.pose.rotations[bone]) if animated else IDENTITY
    put_quat(actor.pose.rotations[bone], blend(quat(actor.pose.rotations[bone]), goal, LOOSE_RATE))


@kernel
def place_bodies(pose: PoseRow, rig: RigRow, poses: Floats) -> None:
    put_vec(poses[0], vec(pose.hips))
    put_quat(poses[0, 3:], quat(pose.rotations[0]))
    for index in range(1, SEGMENT_COUNT):
        bone, parent = SEGMENT_POSE_BONES[index], poses[SEGMENT_PARENTS[index]]
        above, rotation = quat(parent[3:]), quat(pose.rotations[bone])
        if POSE_PARENTS[bone] != SEGMENT_POSE_BONES[SEGMENT_PARENTS[index]]:
            rotation = quat(pose.rotations[POSE_PARENTS[bone]]) * rotation
        anchor, (limb, part) = vec(rig.segments[index].anchor), divmod(index - UPPER_ARM, SEGMENTS_A_LIMB)
        if limb >= 0 and part == 0:
            anchor = anchor + vec(pose.loose[limb])
        put_vec(poses[index], vec(parent) + rotate(above, anchor))
        put_quat(poses[index, 3:], above * rotation)
