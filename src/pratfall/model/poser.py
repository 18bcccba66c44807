"""Where a stage's nodes are at a given time."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Mesh
from pratfall.model.stage import Node, Stage, Track


class Poser:
    """Plays a stage's first animation. Safe to share between threads."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        nodes = stage.nodes
        self._rest = {
            "translation": np.array([node.translation for node in nodes], float).reshape(-1, 3),
            "rotation": np.array([node.rotation for node in nodes], float).reshape(-1, 4),
            "scale": np.array([node.scale for node in nodes], float).reshape(-1, 3),
        }
        self._parents = np.array([node.parent for node in nodes], int)
        self._generations = generations(self._parents)[1:]
        # Tracks with the same key times are sampled together.
        alike: dict[tuple[str, str, bytes], list[Track]] = defaultdict(list)
        self._morphing: dict[int, Track] = {}
        self.moves = np.zeros(len(nodes), bool)
        for track in stage.animations[0].tracks if stage.animations else ():
            if track.drives == "weights":
                self._morphing[track.node] = track
            else:
                alike[track.drives, track.interpolation, track.times.tobytes()].append(track)
            self.moves[track.node] = True
        for generation in self._generations:
            self.moves[generation] |= self.moves[self._parents[generation]]
        self._bundles = [
            (tracks[0], np.array([t.node for t in tracks]), np.stack([t.values for t in tracks], 1))
            for tracks in alike.values()
        ]

    def matrices(self, time: float | None) -> Floats:
        """Each node's 4 x 4 world matrix. With no time, in the pose stored on the nodes."""
        pose = {name: values.copy() for name, values in self._rest.items()}
        if time is not None:
            for track, nodes, values in self._bundles:
                pose[track.drives][nodes] = _sample(track, values, time)
        world = np.tile(np.eye(4), (len(self._parents), 1, 1))
        turns = quaternions.to_matrix(quaternions.normalised(pose["rotation"]))
        world[:, :3, :3] = turns * pose["scale"][:, None]
        world[:, :3, 3] = pose["translation"]
        for generation in self._generations:
            world[generation] = world[self._parents[generation]] @ world[generation]
        return world

    def palette(self, index: int, matrices: Floats) -> Floats:
        """What moves the vertices of node `index`: a matrix for each joint, or the node's own."""
        skin_index = self.stage.nodes[index].skin
        if skin_index is None:
            return matrices[index : index + 1]
        skin = self.stage.skins[skin_index]
        return np.asarray(matrices[skin.joints] @ skin.inverse_binds)

    def weights(self, time: float) -> dict[int, Floats]:
        """Of the morphs, for each node that has them animated."""
        return {node: _sample(track, track.values, time) for node, track in self._morphing.items()}

    def morph_weights(self, index: int, time: float | None) -> Floats | None:
        """Of node `index`, if its morphs are animated."""
        track = self._morphing.get(index)
        return None if time is None or track is None else _sample(track, track.values, time)

    def morphed(self, index: int, time: float | None) -> Floats | None:
        """How far its morphs move each vertex of node `index`, if they are animated."""
        if (weights := self.morph_weights(index, time)) is None:
            return None
        moves = []
        for mesh in meshes_of(self.stage, self.stage.nodes[index]):
            shares = zip(weights, mesh.morphs, strict=False)
            moves.append(sum((w * mesh.morphs[name] for w, name in shares if w), 0 * mesh.positions))
        return np.concatenate(moves)

    def points(self, time: float | None) -> Floats:
        """The world position of every vertex that a camera would frame."""
        matrices, found = self.matrices(time), [np.zeros((0, 3))]
        for index in subjects(self.stage):
            node, palette = self.stage.nodes[index], self.palette(index, matrices)[:, :3]
            moves, first = self.morphed(index, time), 0
            for mesh in meshes_of(self.stage, node):
                joints, weights = influences(node, mesh)
                points = mesh.positions + (
                    0 if moves is None else moves[first : (first := first + len(joints))]
                )
                blended = np.einsum("vj,vjab->vab", weights, palette[joints])
                found.append(np.einsum("vab,vb->va", blended[..., :3], points) + blended[..., 3])
        return np.concatenate(found)


def generations(parents: Ints) -> list[Ints]:
    """The roots, then their children, and so on. A node in a cycle is in none of them."""
    children = defaultdict(list)
    for node, parent in enumerate(parents.tolist()):
        children[parent].append(node)
    found: list[Ints] = []
    level = children[-1]
    while level:
        found.append(np.array(level))
        level = [child for node in level for child in children[node]]
    return found


def parents_first(parents: Ints) -> tuple[Ints, Ints, Ints]:
    """An order that keeps to the given one where it can, each bone's place in it, and the parents by place.

    A loop is cut.
    """
    above, order, numbers = parents.tolist(), list[int](), np.full(len(parents) + 1, -1)
    for bone in range(len(above)):
        line: dict[int, None] = {}
        while bone >= 0 and numbers[bone] < 0 and bone not in line:
            line[bone], last, bone = None, bone, above[bone]
        if bone in line:
            above[last] = -1
        for each in reversed(line):
            numbers[each] = len(order)
            order.append(each)
    return np.array(order, int), numbers[:-1], numbers[np.array(above, int)[order]]


def meshes_of(stage: Stage, node: Node) -> tuple[Mesh, ...]:
    return () if node.shape is None else stage.shapes[node.shape]


def offset_weights(stage: Stage, sign: int) -> Stage:
    """With the meshes' default weights added to the tracks, as glTF has them, or taken off."""

    def offset(track: Track) -> Track:
        meshes = meshes_of(stage, stage.nodes[track.node]) if track.drives == "weights" else ()
        if not (meshes and meshes[0].defaults):
            return track
        defaults = [meshes[0].defaults.get(name, 0.0) for name in meshes[0].morphs][: track.values.shape[1]]
        values, keys = (
            track.values.copy(),
            slice(1, None, 3) if track.interpolation == "CUBICSPLINE" else slice(None),
        )
        values[keys, : len(defaults)] += sign * np.array(defaults)
        return replace(track, values=values)

    played = (replace(each, tracks=tuple(map(offset, each.tracks))) for each in stage.animations)
    return replace(stage, animations=tuple(played))


def subjects(stage: Stage) -> list[int]:
    """The nodes with something to draw, leaving out the scenery unless that is all there is."""
    drawn = [index for index, node in enumerate(stage.nodes) if meshes_of(stage, node)]
    return [index for index in drawn if not stage.nodes[index].scenery] or drawn


def influences(node: Node, mesh: Mesh) -> tuple[Ints, Floats]:
    """Each vertex's four indices into the node's palette, and their weights."""
    if node.skin is not None and mesh.joints is not None and mesh.weights is not None:
        return mesh.joints, mesh.weights
    count = len(mesh.positions)
    return np.zeros((count, 4), np.int32), np.tile([1.0, 0.0, 0.0, 0.0], (count, 1))


def _sample(track: Track, values: Floats, time: float) -> Floats:
    """`values` (key, node, part) at `time`, by the rules in Appendix C of the glTF 2.0 specification."""
    times = track.times
    before = max(int(np.searchsorted(times, time, "right")) - 1, 0)
    after = min(before + 1, len(times) - 1)
    span = float(times[after] - times[before])
    t = max((time - float(times[before])) / span, 0.0) if span > 0 else 0.0
    if track.interpolation == "CUBICSPLINE":
        start, leaving, arriving, end = values[[3 * before + 1, 3 * before + 2, 3 * after, 3 * after + 1]]
        slopes = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
        return np.asarray(start + (end - start) * t * t * (3 - 2 * t) + slopes)
    if track.interpolation == "STEP" or t == 0:
        return np.asarray(values[before])
    if track.drives == "rotation":
        return quaternions.slerp(values[before], values[after], t)
    return np.asarray(values[before] * (1 - t) + values[after] * t)
