"""Bends the sampled pose for a verb, such as sitting. The scripts in `sim/verbs` say how far."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_x, exp, put_quat, quat
from pratfall.maths.vectors import FORWARD, LEFT, Vec, at_height, mix, put_vec, smoothstep, vec, yawed
from pratfall.model.humanoid import BONES_A_LIMB, HEAD_BONE, SPINE_BONE, UPPER_ARM_BONE, UPPER_CHEST_BONE
from pratfall.motion.arm_poses import pose_arms
from pratfall.motion.state import AnimationRow, PoseRow
from pratfall.rigging.rig import RigRow

# The shares of a bow that each takes. The neck and the head turn back, to look ahead.
HIP_SHARE, SPINE_SHARE, CHEST_SHARE, NECK_SHARE = 0.56, 0.25, 0.19, -0.22
ARM_SHARE = -0.9
# The hips go back to keep the centre of mass over the root.
SQUAT_BACK = 0.22  # m back for each metre of a squat
BOW_BACK = 0.2  # m back for a bow of a right angle
KNEE_SPREAD = 0.5  # rad for each metre of a squat


@kernel
def pose_for_verb(animation: AnimationRow, rig: RigRow) -> None:
    """Once the feet have been read from the pose. `fit_legs` then does the squatting."""
    verb, pose, rotations = animation.verb, animation.pose, animation.pose.rotations
    bow_trunk(pose, LEFT * verb.bow)
    ahead = yawed(FORWARD, animation.heading)
    back = (SQUAT_BACK * verb.squat + BOW_BACK * math.sin(verb.bow)) * rig.size
    put_vec(
        pose.hips, mix(vec(pose.hips) - ahead * back, at_height(vec(verb.seat), pose.hips[1]), verb.seated)
    )
    for side in range(2):
        foot, arm = animation.feet[side], UPPER_ARM_BONE + side * BONES_A_LIMB
        put_quat(rotations[arm], about_x(verb.bow * ARM_SHARE - verb.swing) * quat(rotations[arm]))
        put_vec(foot.knee_axis, yawed(vec(foot.knee_axis), KNEE_SPREAD * verb.squat * (1 - 2 * side)))
        for place in (foot.animated_ankle, foot.landing):
            put_vec(place, vec(place) + ahead * verb.feet_ahead)
    if verb.reach > 0.0:
        pose_arms(pose, rig, verb.arms[:], smoothstep(verb.reach))


@kernel
def bow_trunk(pose: PoseRow, turn: Vec) -> None:
    for bone, share in (
        (0, HIP_SHARE),
        (SPINE_BONE, SPINE_SHARE),
        (UPPER_CHEST_BONE, CHEST_SHARE),
        (HEAD_BONE - 1, NECK_SHARE),
        (HEAD_BONE, NECK_SHARE),
    ):
        put_quat(pose.rotations[bone], quat(pose.rotations[bone]) * exp(turn * share))
