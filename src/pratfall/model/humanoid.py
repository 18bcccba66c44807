"""The humanoid's bones, by their VRM 1.0 names, and the two fixed orders in which the tick stores them.

A *normalised* humanoid rests in a T-pose with every bone's rotation the identity: it faces +Z with its
left along +X, arms straight along X with the palms down, legs straight down, soles flat on y = 0.
So a knee bends about +X, the left elbow about -Y and the right elbow about +Y.
"""

import numpy as np

SIDES = ("left", "right")


def _both_sides(*parts: str) -> tuple[str, ...]:
    return tuple(side + part for side in SIDES for part in parts)


EYES = _both_sides("Eye")

# The bones that motion drives, parents first.
POSE_BONES = (
    *("hips", "spine", "chest", "upperChest", "neck", "head"),
    *_both_sides("Shoulder", "UpperArm", "LowerArm", "Hand"),
    *_both_sides("UpperLeg", "LowerLeg", "Foot", "Toes"),
)
POSE_PARENTS = np.array([-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20])

FINGERS = {
    "Thumb": ("Metacarpal", "Proximal", "Distal"),
    **dict.fromkeys(("Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")),
}
HUMAN_BONES = (
    *POSE_BONES,
    *("jaw", *EYES),
    *_both_sides(*(finger + joint for finger, joints in FINGERS.items() for joint in joints)),
)

# The bones that carry a ragdoll's bodies, parents first.
SEGMENT_BONES = (
    *("hips", "spine", "upperChest", "neck"),
    *_both_sides("UpperArm", "LowerArm", "Hand"),
    *_both_sides("UpperLeg", "LowerLeg", "Foot"),
)
SEGMENT_PARENTS = np.array([-1, 0, 1, 2, 2, 4, 5, 2, 7, 8, 0, 10, 11, 0, 13, 14])
SEGMENT_POSE_BONES = np.array([POSE_BONES.index(name) for name in SEGMENT_BONES])

# What a hit counts as. The limbs come last, in the order of their bones.
HIT_GROUPS = ("pelvis", "stomach", "chest", "head", *_both_sides("Arm"), *_both_sides("Leg"))
HEAD_GROUP = 3  # index in HIT_GROUPS
ARM_GROUP = 4  # index of the left arm, which the right follows
LEG_GROUP = 6  # index of the left leg, which the right follows
LIMB_COUNT = 4

BONE_COUNT, SEGMENT_COUNT = len(POSE_BONES), len(SEGMENT_BONES)
# Indices in POSE_BONES. A limb's bones follow one another, and its right twin is `side * BONES_A_LIMB` on.
SPINE_BONE, UPPER_CHEST_BONE, HEAD_BONE, UPPER_ARM_BONE, THIGH_BONE, BONES_A_LIMB = 1, 3, 5, 7, 14, 4
# Indices in SEGMENT_BONES. A limb's right twin is `side * SEGMENTS_A_LIMB` on.
PELVIS, CHEST, HEAD, UPPER_ARM, THIGH, SEGMENTS_A_LIMB = 0, 2, 3, 4, 10, 3
HANDS, FEET = ((first + 2, first + SEGMENTS_A_LIMB + 2) for first in (UPPER_ARM, THIGH))  # left, then right
