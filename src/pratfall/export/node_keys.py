"""Turns the moves of a model's bones into keys on its file's nodes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.clip import Clip
from pratfall.model.hierarchy import Hierarchy
from pratfall.model.model_transforms import affine, turns_of
from pratfall.model.names import distinct
from pratfall.model.poser import Poser, parents_first
from pratfall.model.skeleton import upright_skeleton
from pratfall.model.stage import Animation, Node, Property, Track

STILL = 1e-5  # a smaller change is none: in a quaternion's parts, or as a share of a track's largest value
SAME_SCALE = 1e-3  # share by which two scales may differ and count as one


class NodeMoves(NamedTuple):
    moves: Floats  # (time, node, 4, 4) in the file's space, each from the node's bound place
    moved: Bools  # (node,): any other keeps its stored place on its parent
    near: float  # in the file's units: a node that strays by less has not left its place


@dataclass(frozen=True, eq=False)
class NodePoses:
    hierarchy: Hierarchy
    times: Floats
    world: Floats  # (time, node, 4, 4)
    tracks: tuple[Track, ...]
    keyed: Bools  # (node,)
    near: float

    def animation(self, name: str) -> Animation:
        """It holds still whatever else the model's own animations drive, or one of those would linger."""
        ends, nodes = np.unique(self.times[[0, -1]]), self.hierarchy.stage.nodes
        others = self.hierarchy.driven - {(track.node, track.drives) for track in self.tracks}
        held = (
            Track(node, drives, ends, np.tile(_stored(nodes[node], drives), (len(ends), 1)))
            for node, drives in sorted(others)
            if drives != "weights"
        )
        return Animation(name, (*self.tracks, *held))


def joints_of(hierarchy: Hierarchy) -> Bools:
    """Which nodes are bones to other programs. In a model of rigid parts, all are."""
    stage = hierarchy.stage
    listed = [joint for skin in stage.skins for joint in skin.joints.tolist()]
    return np.isin(range(len(stage.nodes)), listed) | (not listed)


def node_poses(hierarchy: Hierarchy, given: NodeMoves, times: Floats) -> NodePoses:
    """Each node is fitted under its parent as that is really keyed, so that no error adds up."""
    stage, joints = hierarchy.stage, joints_of(hierarchy)
    world = np.tile(Poser(stage).matrices(None), (len(times), 1, 1, 1))
    bound, keyed, tracks = world[0].copy(), np.zeros(len(joints), bool), list[Track]()
    for index in parents_first(_parents(hierarchy))[0].tolist():
        node = stage.nodes[index]
        above, at_rest = (world[:, node.parent], bound[node.parent]) if node.parent >= 0 else (np.eye(4),) * 2
        places, turns = (np.tile(each, (len(times), 1)) for each in (node.translation, node.rotation))
        places, turns, scale = places.astype(float), quaternions.normalised(turns), np.array(node.scale)
        if given.moved[index] and np.linalg.det(hierarchy.bound[index]) and np.linalg.det(at_rest):
            bound[index] = hierarchy.bound[index]
            scale = _scale(np.linalg.solve(at_rest, bound[index]), scale)
            local = np.linalg.solve(above, given.moves[:, index] @ bound[index])
            turned = quaternions.continuous(turns_of(local[:, :3, :3] / scale))
            turned *= -1 if turned[0] @ turns[0] < 0 else 1
            own = [Track(index, "rotation", times, turned)] * bool(joints[index] or _differ(turned, turns))
            strays = np.linalg.norm((local[:, :3, 3] - places) @ at_rest[:3, :3].T, axis=1)
            if strays.max() > given.near:
                own.append(Track(index, "translation", times, places := local[:, :3, 3]))
            if tuple(scale) != tuple(node.scale):
                own.append(Track(index, "scale", times, np.tile(scale, (len(times), 1))))
            turns, keyed[index], tracks = turned, bool(own), [*tracks, *map(_thinned, own)]
        world[:, index] = above @ affine(quaternions.to_matrix(turns) * scale, places)
    return NodePoses(hierarchy, times, world, tuple(tracks), keyed, given.near)


def as_bvh_clip(poses: NodePoses, name: str, rate: float) -> Clip:
    """BVH's joints have no axes or scale, so each turns from its rest pose, in the file's axes."""
    stage, (order, _, parents) = poses.hierarchy.stage, parents_first(_parents(poses.hierarchy))
    rest, world = Poser(stage).matrices(None)[order], poses.world[:, order]
    names = distinct(["_".join(stage.nodes[node].name.split()) or f"node_{node}" for node in order.tolist()])
    whole = upright_skeleton(names, parents, rest[:, :3, 3], {})
    lines = [whole.line_to(bone) for bone in np.flatnonzero(poses.keyed[order]).tolist()]
    shared = [bones[0] for bones in zip(*lines, strict=False) if len(set(bones)) == 1]
    joints = np.flatnonzero(joints_of(poses.hierarchy)[order] & whole.under([line[0] for line in lines]))
    top = next((bone for bone in shared if bone in joints), shared[-1] if shared else -1)
    lines += [line for line in map(whole.line_to, joints.tolist()) if top < 0 or top in line]
    bones = sorted({bone for line in lines for bone in line[line.index(top) if shared else 0 :]})
    kept = [names[bone] for bone in bones]
    if not shared:  # a BVH has one root
        bones, kept = [-1, *bones], [distinct([*kept, "root"])[-1], *kept]
        rest = np.concatenate([rest, [np.eye(4)]])
        world = np.concatenate([world, np.broadcast_to(np.eye(4), (len(world), 1, 4, 4))], 1)
    rest, world = rest[bones], world[:, bones]
    above = np.array([-1, *(bones.index(parents[bone]) for bone in bones[1:])])
    turns = turns_of(world[..., :3, :3] @ np.linalg.pinv(rest[:, :3, :3]))
    back, places = quaternions.inverse(turns[:, above]), world[..., :3, 3]
    skeleton = upright_skeleton(kept, above, rest[:, :3, 3], {})
    shifts, local = quaternions.rotate(back, places - places[:, above]), quaternions.multiply(back, turns)
    shifts[:, 0], local[:, 0] = places[:, 0], turns[:, 0]
    stays = np.linalg.norm(shifts - skeleton.translations, axis=-1).max(axis=0) < 2 * poses.near
    shifts[:, stays] = skeleton.translations[stays]
    return Clip(name, skeleton, rate, places[:, 0], local, translations=shifts)


def _stored(node: Node, drives: Property) -> Floats:
    return quaternions.normalised(node.rotation) if drives == "rotation" else np.array(getattr(node, drives))


def _parents(hierarchy: Hierarchy) -> Ints:
    return np.array([node.parent for node in hierarchy.stage.nodes])


def _scale(local: Floats, stored: Floats) -> Floats:
    """That of the bind pose, which the take was simulated in."""
    scale = np.linalg.norm(local[:3, :3], axis=0) * np.where(stored < 0, -1, 1)
    return stored if np.allclose(scale, stored, SAME_SCALE, 0) else np.asarray(scale)


def _differ(turns: Floats, others: Floats) -> bool:
    return bool(np.abs(turns - others).max() > STILL)


def _thinned(track: Track) -> Track:
    """One that never changes needs only its ends."""
    if np.ptp(track.values, axis=0).max() > STILL * np.abs(track.values).max() or len(track.times) < 3:
        return track
    return replace(track, times=track.times[[0, -1]], values=track.values[[0, 0]])
