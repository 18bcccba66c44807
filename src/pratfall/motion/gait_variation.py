"""Bends the sampled pose and its footsteps to one person's gait. `model/gait.py` names its values."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, about_x, about_y, blend, exp, inverse, log, put_quat, quat
from pratfall.maths.vectors import LEFT, Vec, clamp, dot, flat, length, put_vec, smoothstep, unit, vec, yawed
from pratfall.model.gait import (
    ARM_POSES,
    CARRYING,
    ELBOWS,
    LEAN,
    NOD,
    STOOP,
    STRIDE,
    SWAY,
    SWINGS,
    TOE_OUT,
    UNEVENNESS,
    WIDTH,
)
from pratfall.model.humanoid import BONES_A_LIMB, HEAD_BONE, SPINE_BONE, UPPER_ARM_BONE, UPPER_CHEST_BONE
from pratfall.model.recording import TICK
from pratfall.motion.arm_poses import pose_arms
from pratfall.motion.frames import FrameRow
from pratfall.motion.playback import spread_arms
from pratfall.motion.state import AnimationRow, PoseRow
from pratfall.rigging.rig import RigRow

EASING_TIME = 0.25  # s
STRIDING = 0.6  # m/s on the reference body, from which a person's own footsteps apply in full
JOGGING = 1.9  # m/s on the reference body, at which a walk starts to count as a run
RUNNING = 2.5  # m/s on the reference body, from which it counts fully as a run
RUNNERS_SHARE = 0.3  # of a person's own posture that is kept in a run
RUNNERS_GRIP = 0.6  # a loose fist
MOST_SWAY = 0.1  # rad of the pelvis's turn or roll that count as sway, at most
LEAST_SWING = -0.9  # the lowest change in an arm's swing, as a share of the clip's
CARRYING_POSE = ARM_POSES.index("carrying")


@kernel
def running_share(animation: AnimationRow, rig: RigRow) -> float:
    return smoothstep((length(flat(vec(animation.velocity))) / rig.slowness - JOGGING) / (RUNNING - JOGGING))


@kernel
def walking_share(animation: AnimationRow, rig: RigRow) -> float:
    """From 0 to 1. Standing, stepping aside and running keep the clip's footsteps."""
    ahead = yawed(vec(animation.velocity), -animation.heading).z / rig.slowness
    return smoothstep(abs(ahead) / STRIDING) * (1.0 - running_share(animation, rig))


@kernel
def stride_of(animation: AnimationRow, rig: RigRow) -> float:
    """The share of the clip's step that it takes."""
    return math.exp(animation.manner[STRIDE] * walking_share(animation, rig) * (not animation.whole.active))


@kernel
def vary_posture(animation: AnimationRow, rig: RigRow, resting: FrameRow) -> None:
    """Above the hips. A clip that is played on the whole body is left as it is."""
    manner, pose, running = animation.manner, animation.pose, running_share(animation, rig)
    for index in range(len(manner)):
        manner[index] += (animation.gait[index] * (not animation.whole.active) - manner[index]) * (
            TICK / EASING_TIME
        )
    share, rotations = 1.0 - (1.0 - RUNNERS_SHARE) * running, pose.rotations
    for side in range(2):
        arm = UPPER_ARM_BONE + side * BONES_A_LIMB
        hanging = spread_arms(rig, arm) * quat(resting.rotations[arm])
        swing = blend(quat(rotations[arm]), hanging, -max(manner[SWINGS + side], LEAST_SWING) * share)
        # The arms hang straight down, however the back is bent.
        put_quat(rotations[arm], about_x(-(manner[LEAN] + manner[STOOP]) * share) * swing)
        put_quat(
            rotations[arm + 1], quat(rotations[arm + 1]) * about_y(manner[ELBOWS] * share * (2 * side - 1))
        )
        pose.grips[side] = RUNNERS_GRIP * running
    lean, stoop = manner[LEAN] * share, manner[STOOP] * share
    nod = 0.5 * (manner[NOD] * share - lean - stoop)
    for bone, angle in (
        (SPINE_BONE, lean),
        (UPPER_CHEST_BONE, stoop),
        (HEAD_BONE - 1, nod),
        (HEAD_BONE, nod),
    ):
        put_quat(rotations[bone], quat(rotations[bone]) * about_x(angle))
    if manner[CARRYING] > 1e-3:
        pose_arms(pose, rig, rig.arm_poses[2 * CARRYING_POSE :], smoothstep(manner[CARRYING]))


@kernel
def vary_steps(animation: AnimationRow, rig: RigRow) -> None:
    """Once the feet have been read from the pose."""
    manner, feet, walking = animation.manner, animation.feet, walking_share(animation, rig)
    animation.haste += manner[UNEVENNESS] * walking * (1.0 * feet[0].planted - 1.0 * feet[1].planted)
    wider, narrower = max(manner[WIDTH], 0.0), max(-manner[WIDTH], 0.0) * walking
    for side in range(2):
        foot, outwards = feet[side], 1.0 - 2 * side
        half = yawed(LEFT, animation.heading) * (0.5 * outwards * rig.size)
        # A narrow walker's foot goes round the other, to pass it with the clip's gap.
        passing = 2.0 * math.sin(math.pi * foot.progress) ** 2 * (not foot.planted)
        put_vec(foot.animated_ankle, vec(foot.animated_ankle) + half * (wider - narrower * (1.0 - passing)))
        put_vec(foot.landing, vec(foot.landing) + half * (wider - narrower))
        put_quat(foot.animated_rotation, about_y(manner[TOE_OUT] * outwards) * quat(foot.animated_rotation))
        put_vec(foot.knee_axis, yawed(vec(foot.knee_axis), 0.5 * manner[TOE_OUT] * outwards))
    own = log(about_y(-animation.heading) * quat(animation.pose.rotations[0]))
    sway = Vec(0.0, clamp(own.y, -MOST_SWAY, MOST_SWAY), clamp(own.z, -MOST_SWAY, MOST_SWAY))
    turn_pelvis(animation.pose, exp(sway * (manner[SWAY] * walking)))


@kernel
def warp_stride(animation: AnimationRow, share: float) -> None:
    """Scales the steps along the way that it goes. Play the clip as much faster, or the feet will slide."""
    way, root = unit(flat(vec(animation.velocity))), vec(animation.position)
    for side in range(2):
        for place in (animation.feet[side].animated_ankle, animation.feet[side].landing):
            put_vec(place, vec(place) - way * (dot(vec(place) - root, way) * (1.0 - share)))


@kernel
def turn_pelvis(pose: PoseRow, turn: Quat) -> None:
    """In its own frame, under a trunk that stays as it was."""
    put_quat(pose.rotations[0], quat(pose.rotations[0]) * turn)
    put_quat(pose.rotations[SPINE_BONE], inverse(turn) * quat(pose.rotations[SPINE_BONE]))
