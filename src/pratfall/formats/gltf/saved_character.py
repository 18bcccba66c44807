"""The skeleton and the meshes of a character that we saved, just as they were."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Dynamics, Follower
from pratfall.model.figure import Lods
from pratfall.model.humanoid import HIT_GROUPS, POSE_BONES, POSE_PARENTS, SEGMENT_BONES, SEGMENT_PARENTS
from pratfall.model.makeup import Kept
from pratfall.model.mesh import Mesh
from pratfall.model.poser import Poser, meshes_of
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.stage import Skin, Stage

SAME = 1e-4  # m, and in a matrix


def kept_character(stage: Stage, warnings: list[str]) -> Kept | None:
    """None for any other file, and for one of ours whose bones another program has since changed."""
    if len(stage.skins) != 1 or (skin := stage.skins[0]).makeup is None:
        return None
    skeleton, shown = (
        _skeleton(stage, skin, skin.makeup.dynamics),
        [node for node in stage.nodes if node.shape is not None],
    )
    skinned = all(
        node.skin == 0 and mesh.joints is not None and mesh.joints.max() < len(skin.joints)
        for node in shown
        for shape in (node.shape, *node.lods)
        for mesh in meshes_of(stage, replace(node, shape=shape))
    )
    if skeleton is None or not skinned or not _fits(skin.makeup.ragdoll, skeleton):
        warnings.append("it has been changed since Pratfall saved it, so its ragdoll is fitted anew")
        return None
    return Kept(skin.makeup, skeleton, _lods(stage, skin.name))


def _skeleton(stage: Stage, skin: Skin, dynamics: Dynamics) -> Skeleton | None:
    """A VRM may have nodes between the bones, and axes of their own for those that have constraints."""
    bones, world = {node: bone for bone, node in enumerate(skin.joints.tolist())}, Poser(stage).matrices(None)
    nodes = [stage.nodes[node] for node in bones]
    parents = np.array([bones.get(_joint_above(stage, node, bones), -1) for node in bones])
    if len(bones) < len(skin.joints) or (parents >= np.arange(len(nodes))).any() or (parents[1:] < 0).any():
        return None
    roles = {node.human_bone: bone for bone, node in enumerate(nodes) if node.human_bone}
    skeleton = upright_skeleton([node.name for node in nodes], parents, world[skin.joints, :3, 3], roles)
    turned = [step.bone for step in dynamics.steps if isinstance(step, Follower) and step.is_constraint]
    if not turned and all(node.parent in bones for node in nodes[1:]):  # sums would round them
        skeleton = replace(skeleton, translations=np.array([node.translation for node in nodes], float))
    rest: Floats = np.tile(np.eye(4), (len(nodes), 1, 1))
    rest[turned], rest[:, :3, 3] = world[skin.joints[turned]], skeleton.rest_positions()
    binds = rest @ skin.inverse_binds
    rigid = np.abs(binds[:, :3, :3] @ binds[:, :3, :3].swapaxes(1, 2) - np.eye(3)).max() < SAME
    rigid = rigid and np.abs(binds[:, 3] - (0, 0, 0, 1)).max() < SAME
    if not (rigid and np.abs(world[skin.joints] - rest).max() < SAME):
        return None
    return skeleton if np.abs(binds - np.eye(4)).max() < SAME / 100 else replace(skeleton, binds=binds)


def _joint_above(stage: Stage, node: int, joints: Container[int]) -> int:
    node = stage.nodes[node].parent
    while node >= 0 and node not in joints:
        node = stage.nodes[node].parent
    return node


def _fits(ragdoll: RagdollSpec, skeleton: Skeleton) -> bool:
    bones, origins = [body.bone for body in ragdoll.bodies], [body.origin for body in ragdoll.bodies]
    if bones[0] != 0 or np.abs(skeleton.rest_positions()[bones] - origins).max() > SAME:
        return False
    posed = np.array([skeleton.humanoid.get(name, -1) for name in POSE_BONES])
    return ragdoll.passive or (
        min(posed) >= 0
        and (skeleton.parents[posed[1:]] == posed[POSE_PARENTS[1:]]).all()
        and bones == [skeleton.humanoid[name] for name in SEGMENT_BONES]
        and [(joint.child, joint.parent) for joint in ragdoll.joints] == list(enumerate(SEGMENT_PARENTS))[1:]
        and all(joint.kind in ("hinge", "ball") for joint in ragdoll.joints)
        and all(body.hit_group in HIT_GROUPS for body in ragdoll.bodies)
    )


def _lods(stage: Stage, name: str) -> Lods:
    levels: list[list[Mesh]] = [[] for _ in range(1 + max(len(node.lods) for node in stage.nodes))]
    for node in (node for node in stage.nodes if node.shape is not None):
        for level, shape in zip(levels, (node.shape, *node.lods), strict=False):
            meshes = meshes_of(stage, replace(node, shape=shape))
            level += [replace(mesh, name=mesh.name.removeprefix(f"{name} ")) for mesh in meshes]
    return tuple(map(tuple, levels))
