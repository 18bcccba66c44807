"""Finds the pose in which a glTF's skins were bound, which need not be the one that its nodes hold."""

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.model_transforms import affine, nearest_square_turn, turns_of
from pratfall.model.poser import generations
from pratfall.model.stage import Skin, Stage

SAME = 1e-3  # share of a matrix's size: two that differ by less are equal
NEAR = 0.35  # share of a matrix's size: two that differ by less are roughly equal


def bind_pose(stage: Stage, stored: Floats, in_scene: bool = False) -> Floats:
    """Each node's world matrix. One that is no joint keeps its place on its parent.

    glTF does not say in what space a skin was bound. FBX does, so its vertices are already `in_scene`.
    """
    parents, bound = np.array([node.parent for node in stage.nodes]), dict[int, Floats]()
    for index, skin in sorted(enumerate(stage.skins), key=lambda each: -len(each[1].joints)):
        sound = np.abs(np.linalg.det(skin.inverse_binds)) > 1e-30
        joints, inverses = skin.joints[sound], skin.inverse_binds[sound]
        if len(joints) and not bound.keys() >= set(joints.tolist()):
            shared = [
                bound[joint] @ inverse
                for joint, inverse in zip(joints, inverses, strict=True)
                if joint in bound
            ]
            users = [k for k, node in enumerate(stage.nodes) if node.skin == index]
            sound_skin = Skin("", joints, inverses)
            frame = shared[0] if shared else _frame(sound_skin, stored, parents, users, in_scene)
            bound = dict(zip(joints.tolist(), frame @ np.linalg.inv(inverses), strict=True)) | bound
    return _with_the_rest(bound, stored, parents)


def kept_pose(stage: Stage, stored: Floats) -> Floats:
    """The same for a file of ours, whose one skin is bound in the scene's own space."""
    (skin,) = stage.skins
    bound = dict(zip(skin.joints.tolist(), np.linalg.inv(skin.inverse_binds), strict=True))
    return _with_the_rest(bound, stored, np.array([node.parent for node in stage.nodes]))


def _with_the_rest(bound: dict[int, Floats], stored: Floats, parents: Ints) -> Floats:
    pose = stored.copy()
    for node in np.concatenate(generations(parents)).tolist() if bound else ():
        if node in bound:
            pose[node] = bound[node]
        elif parents[node] >= 0:
            pose[node] = pose[parents[node]] @ np.linalg.pinv(stored[parents[node]]) @ stored[node]
    return pose


def _frame(skin: Skin, stored: Floats, parents: Ints, users: list[int], in_scene: bool) -> Floats:
    """From the space of the skin's vertices to the scene's."""
    frames, root = (
        stored[skin.joints] @ skin.inverse_binds,
        int(np.isin(parents[skin.joints], skin.joints).argmin()),
    )
    own, size = frames[root], np.linalg.norm(frames[root, :3, :3])
    if np.ptp(frames[:, :3, :3], axis=0).max() < SAME * size:
        return np.asarray(own)
    if in_scene and abs(size / np.sqrt(3) - 1) < NEAR:  # or else it was resized after it was bound
        return np.eye(4)
    above = parents[skin.joints[root]]
    for usual in (np.eye(4), *stored[users], *stored[[above] * int(above >= 0)]):
        if np.linalg.norm(usual[:3, :3] - own[:3, :3]) < NEAR * size:
            return np.asarray(usual)
    turn = quaternions.to_matrix(turns_of(own))
    return affine(nearest_square_turn(turn) @ turn.T @ own[:3, :3], own[:3, 3])
