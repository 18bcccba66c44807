"""A model's meshes on its rerigged skeleton."""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.model.humanoid import POSE_BONES, POSE_PARENTS
from pratfall.model.mesh import Mesh, merged_influences, strongest_influences
from pratfall.model.moving import moved_mesh
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Model
from pratfall.rigging.normalising import Rerigged
from pratfall.rigging.ragdoll_fit import segment_of_each_bone

# An added bone with a body takes over the skin beyond it, across this share of the way from its parent.
SOFTNESS = {"spine": 0.9, "upperChest": 0.9, "head": 0.5, "leftHand": 0.1, "rightHand": 0.1}


def rigged_meshes(model: Model, rig: Rerigged) -> tuple[Mesh, ...]:
    """A mesh that hangs from no bone of the body, such as a stand, is left out."""
    meshes, skeleton = [], rig.skeleton
    starts = skeleton.bound_positions()
    for mesh in model.meshes():
        assert mesh.joints is not None and mesh.weights is not None
        if rig.loose[mesh.joints[mesh.weights > 0]].all():
            continue
        joints, weights = rig.numbers[mesh.joints], mesh.weights
        for name in (name for name in SOFTNESS if name in rig.added and model.skinned):
            bone = giver = POSE_BONES.index(name)
            while POSE_BONES[giver := POSE_PARENTS[giver]] in rig.added and POSE_BONES[giver] not in (
                *SOFTNESS,
                "hips",
            ):
                pass
            way = starts[bone] - starts[giver]
            beyond = ((mesh.positions - starts[bone]) @ way / (way @ way) / SOFTNESS[name] + 0.5).clip(0, 1)
            joints, weights = _handed_over(joints, weights, int(giver), bone, beyond)
        meshes.append(replace(mesh, joints=joints.astype(np.int32), weights=weights))
    return tuple(meshes)


def carried_by(mesh: Mesh, skeleton: Skeleton, bones: list[int]) -> Mesh:
    """At rest, with no morphs, on those bones alone. Any other's part goes with the nearest above it."""
    count = len(mesh.positions)
    joints = np.zeros((count, 4), int) if mesh.joints is None else mesh.joints
    weights = np.tile([1.0, 0, 0, 0], (count, 1)) if mesh.weights is None else mesh.weights
    resting = np.einsum("vk,vkab->vab", weights, skeleton.bind_matrices()[joints, :3])
    joints, weights = merged_influences(segment_of_each_bone(skeleton, bones)[joints], weights)
    return moved_mesh(replace(mesh, joints=joints, weights=weights, morphs={}), resting)


def _handed_over(
    joints: Ints, weights: Floats, giver: int, taker: int, shares: Floats
) -> tuple[Ints, Floats]:
    given = weights * (joints == giver) * shares[:, None]
    widened = np.c_[joints, np.full(len(joints), taker)], np.c_[weights - given, given.sum(axis=1)]
    return merged_influences(*strongest_influences(*widened))
