"""Hides an outfit, in any viewer, while it is not worn or its actor is not there.

glTF cannot hide a skinned mesh, and ignores the scale of its node. So such an outfit is bound to copies of
its joints, which play the same keys, and hang from a copy of the hips that shrinks to a point.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.ragdoll import as_vector
from pratfall.model.stage import ABSENT, Node, Span, Stage, Track

INSTANT = 1e-3  # s between the two keys of a change, for programs that take STEP for LINEAR


def with_hidden_outfits(stage: Stage) -> Stage:
    outfits: dict[tuple[int, Span], list[int]] = defaultdict(list)
    for index, node in enumerate(stage.nodes):
        if node.skin is None or node.shape is None:
            continue
        if spans := [span for span in (node.present, stage.skins[node.skin].present) if span]:
            outfits[node.skin, (max(s[0] for s in spans), min(s[1] for s in spans))].append(index)
    if not (outfits and stage.animations):
        return stage
    nodes, shapes, skins, added = list(stage.nodes), list(stage.shapes), list(stage.skins), list[Track]()
    tracks, counts, end = defaultdict[int, list[Track]](list), defaultdict[int, int](int), stage.seconds
    for track in stage.animations[0].tracks:
        tracks[track.node].append(track)
    for (number, span), wearers in outfits.items():
        skin, worn = skins[number], {k: stage.shapes[stage.nodes[k].shape or 0] for k in wearers}
        used = [mesh.joints.ravel() for meshes in worn.values() for mesh in meshes if mesh.joints is not None]
        joints, counts[number] = _with_parents(stage, stage.skins[number].joints, used), counts[number] + 1
        copies = {int(node): len(nodes) + place for place, node in enumerate(skin.joints[joints])}
        hips = int(skin.joints[0])
        for joint, copy in copies.items():
            own = stage.nodes[joint]
            name = f"{own.name} in outfit {counts[number]}"
            if joint == hips:
                switches = _switches(stage, copy, span, end, tracks[hips], skin.present is not None)
                nodes.append(Node(name, hips, **{t.drives: as_vector(t.values[0]) for t in switches}))  # type: ignore[arg-type]
                added += switches
            else:
                nodes.append(replace(own, name=name, parent=copies[own.parent], human_bone=None, extras=None))
                added += [replace(track, node=copy) for track in tracks[joint]]
        places = np.zeros(len(skin.joints), int)
        places[joints] = len(skin.joints) + np.arange(len(joints))
        for index, meshes in worn.items():
            nodes[index] = replace(nodes[index], shape=len(shapes))
            shapes.append(tuple(replace(mesh, joints=places[mesh.joints]) for mesh in meshes))
        skins[number] = replace(
            skin,
            copies=skin.copies + len(copies),
            joints=np.append(skin.joints, list(copies.values())),
            inverse_binds=np.concatenate([skin.inverse_binds, skin.inverse_binds[joints]]),
        )
    played = replace(stage.animations[0], tracks=(*stage.animations[0].tracks, *added))
    return replace(stage, nodes=tuple(nodes), shapes=tuple(shapes), skins=tuple(skins), animations=(played,))


def _with_parents(stage: Stage, joints: Ints, used: list[Ints]) -> Ints:
    """Places in a skin, whose parents come first."""
    places, needed = {node: k for k, node in enumerate(joints.tolist())}, np.zeros(len(joints), bool)
    needed[np.concatenate([[0], *used])] = True
    for place in range(len(joints) - 1, 0, -1):
        needed[places[stage.nodes[joints[place]].parent]] |= needed[place]
    return np.flatnonzero(needed)


def _switches(
    stage: Stage, node: int, span: Span, end: float, hips: list[Track], leaves: bool
) -> list[Track]:
    """The keys of the hips' copy. While an actor is away, its point lies on the ground and not in mid-air."""
    changes = [time for time in span if 0 < time <= end]
    times = np.unique(np.array([0, *changes, *(max(time - INSTANT, 0) for time in changes)], np.float32))
    shown = ((np.float32(span[0]) <= times) & (times < np.float32(span[1])))[:, None]
    found = [Track(node, "scale", times, np.where(shown, np.ones(3), ABSENT), "STEP")]
    if leaves and stage.ground:
        places, turns = (_held(hips, drives, times) for drives in ("translation", "rotation"))
        if places is not None:
            down = np.outer(stage.ground.height - places[:, 1], (0, 1, 0))
            down = down if turns is None else quaternions.rotate(quaternions.inverse(turns), down)
            away = times[:, None].clip(hips[0].times[0], hips[0].times[-1]) != times[:, None]
            found.append(Track(node, "translation", times, down * (away & ~shown), "STEP"))
    return found


def _held(tracks: list[Track], drives: str, times: Floats) -> Floats | None:
    """The last key at or before each time, or else the first."""
    track = next((each for each in tracks if each.drives == drives), None)
    return None if track is None else track.values[(np.searchsorted(track.times, times, "right") - 1).clip(0)]
