"""A model's meshes on its rerigged skeleton."""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.humanoid import BONE_COUNT, HEAD_BONE, POSE_BONES, POSE_PARENTS, SIDES
from pratfall.model.mesh import Mesh, merged_influences, strongest_influences
from pratfall.model.model_transforms import moved_mesh
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Model
from pratfall.rigging.normalisation import Rerigged
from pratfall.rigging.ragdoll_fit import segment_of_each_bone

# An added bone with a body takes over the skin beyond it, across this share of the way from its parent.
SOFTNESS = {"spine": 0.9, "upperChest": 0.9, "head": 0.5} | {
    side + part: share
    for side in SIDES
    for part, share in (("LowerArm", 0.5), ("Hand", 0.1), ("LowerLeg", 0.5), ("Foot", 0.3))
}


def rigged_meshes(model: Model, rig: Rerigged) -> tuple[Mesh, ...]:
    """A mesh that hangs from no bone of the body, such as a stand, is left out."""
    meshes, skeleton = [], rig.skeleton
    starts, carriers = skeleton.bound_positions(), segment_of_each_bone(skeleton, [*range(BONE_COUNT)])
    for mesh in model.meshes():
        assert mesh.joints is not None and mesh.weights is not None
        if is_loose(mesh, rig):
            continue
        joints, weights = rig.numbers[mesh.joints], mesh.weights
        for name in (name for name in SOFTNESS if name in rig.added and _bends(name, model, rig)):
            bone = giver = POSE_BONES.index(name)
            while POSE_BONES[giver := POSE_PARENTS[giver]] in rig.added and POSE_BONES[giver] not in (
                *SOFTNESS,
                "hips",
            ):
                pass
            way = starts[bone] - starts[giver]
            beyond = ((mesh.positions - starts[bone]) @ way / (way @ way) / SOFTNESS[name] + 0.5).clip(0, 1)
            givers = joints == giver if bone <= HEAD_BONE else carriers[joints] == giver
            joints, weights = _handed_over(joints, weights, givers, bone, beyond)
        meshes.append(replace(mesh, joints=joints.astype(np.int32), weights=weights))
    return tuple(meshes)


def is_loose(mesh: Mesh, rig: Rerigged) -> bool:
    assert mesh.joints is not None and mesh.weights is not None
    return bool(len(mesh.joints) and rig.loose[mesh.joints[mesh.weights > 0]].all())


def carried_by(mesh: Mesh, skeleton: Skeleton, bones: list[int]) -> Mesh:
    """At rest, with no morphs, on those bones alone. Any other's part goes with the nearest above it."""
    count = len(mesh.positions)
    joints = np.zeros((count, 4), int) if mesh.joints is None else mesh.joints
    weights = np.tile([1.0, 0, 0, 0], (count, 1)) if mesh.weights is None else mesh.weights
    resting = np.einsum("vk,vkab->vab", weights, skeleton.bind_matrices()[joints, :3])
    joints, weights = merged_influences(segment_of_each_bone(skeleton, bones)[joints], weights)
    return moved_mesh(replace(mesh, joints=joints, weights=weights, morphs={}), resting)


def _bends(name: str, model: Model, rig: Rerigged) -> bool:
    """A rigid part stays rigid, unless it is a whole limb, which could then not follow its ragdoll."""
    middle = name.replace("Hand", "LowerArm").replace("Foot", "LowerLeg")
    return model.skinned or ("Lower" in middle and middle in rig.added)


def _handed_over(
    joints: Ints, weights: Floats, givers: Bools, taker: int, shares: Floats
) -> tuple[Ints, Floats]:
    given = weights * givers * shares[:, None]
    widened = np.c_[joints, np.full(len(joints), taker)], np.c_[weights - given, given.sum(axis=1)]
    return merged_influences(*strongest_influences(*widened))
