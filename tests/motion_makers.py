"""Writes small motions of our own, as other programs would."""

import numpy as np
from makers import biped, glb, mixamo_name, saved
from scipy.spatial.transform import Rotation

from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths import quaternions
from pratfall.model.poser import Poser
from pratfall.model.stage import Animation, Node, Stage, Track

JOINTS = "Proximal", "Intermediate", "Distal"


def handed(drop=0.0):
    """A biped in a T-pose, with an index finger on each hand in place of its tip."""
    rows = [row for row in biped(drop=drop) if not row[0].endswith("tip")]
    at = {row[0]: row[2] for row in rows}
    for side in ("left", "right"):
        line, way = (
            [f"{side}Hand", *(f"{side}Index{j}" for j in JOINTS)],
            at[f"{side}Hand"] - at[f"{side}LowerArm"],
        )
        rows += [(line[k + 1], line[k], at[line[0]] + way * (0.35 + 0.12 * k), 0.008) for k in range(3)]
    return rows


def bvh(path, keys, frames, rate=30, size=1.0, rows=None):
    """`keys` has a value or a track by bone: degrees about Z, X and Y, or for "root" metres from rest."""
    rows, columns = rows or handed(), []

    def track(name):
        return np.broadcast_to(keys.get(name, (0, 0, 0)), (frames, 3))

    def joint(name, parent, place, start):
        finger = next((k for k, each in enumerate(JOINTS, 1) if name.endswith(each)), 0)
        own = mixamo_name(f"{name.partition('Index')[0]}HandIndex{finger}" if finger else name)
        offset = " ".join(map(str, (place - start) * 100 * size * bool(parent)))
        columns.extend([track(name)] if parent else [(place + track("root")) * 100 * size, track(name)])
        below = "".join(joint(*row[:3], place) for row in rows if row[1] == name)
        return (
            f"{'JOINT' if parent else 'ROOT'} {own}\n{{\nOFFSET {offset}\n"
            f"CHANNELS {3 if parent else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation\n"
            f"{below or f'End Site{chr(10)}{{{chr(10)}OFFSET {offset}{chr(10)}}}{chr(10)}'}}}\n"
        )

    text = f"HIERARCHY\n{joint(*rows[0][:3], 0)}MOTION\nFrames: {frames}\nFrame Time: {1 / rate:.6f}\n"
    return saved(path, text + "".join(" ".join(map(str, row)) + "\n" for row in np.hstack(columns)))


def vrma(path, turns=(), hips=None, faces=(), look=None, rest_lift=0.0, body=True, seconds=1.0):
    """Each value is held throughout. `turns` and `look` are rotation vectors, and `hips` is a place."""
    rows = [row for row in handed() if row[0] != "crown"] if body else []
    numbers, at = {row[0]: k for k, row in enumerate(rows)}, {row[0]: row[2] for row in rows}
    nodes = [
        Node(f"n{k}", numbers.get(parent, -1), tuple(place - at.get(parent, np.array([0, -rest_lift, 0]))))
        for k, (_, parent, place, _) in enumerate(rows)
    ]
    own = {"specVersion": "1.0"}
    if body:
        own["humanoid"] = {"humanBones": {role: {"node": k} for role, k in numbers.items()}}
    held = [
        (numbers[role], "rotation", quaternions.from_rotation_vector(v)) for role, v in dict(turns).items()
    ]
    held += [] if hips is None else [(0, "translation", hips)]
    for name, weight in dict(faces).items():
        kind = "preset" if name in ("aa", "happy", "blink") else "custom"
        own.setdefault("expressions", {}).setdefault(kind, {})[name] = {"node": len(nodes)}
        held.append((len(nodes), "translation", (weight, 0, 0)))
        nodes.append(Node(f"n{len(nodes)}"))
    if look is not None:
        own["lookAt"] = {"node": len(nodes)}
        held.append((len(nodes), "rotation", quaternions.from_rotation_vector(look)))
        nodes.append(Node("gaze"))
    tracks = tuple(Track(k, what, np.array([0, seconds]), np.array([v, v], float)) for k, what, v in held)
    extension = {"extensions": {"VRMC_vrm_animation": own}, "extensionsUsed": ["VRMC_vrm_animation"]}
    stage = Stage(tuple(nodes), (), animations=(Animation("motion", tracks),))
    return glb(path, stage, lambda document: document.update(extension))


def degrees_at(path, time, bone):
    """The rotation vector of a node in its parent, by its role or its name."""
    stage = read_gltf(path).stage
    node = next(k for k, each in enumerate(stage.nodes) if bone in (each.human_bone, each.name))
    world, parent = Poser(stage).matrices(time)[:, :3, :3], stage.nodes[node].parent
    return Rotation.from_matrix(world[node] if parent < 0 else world[parent].T @ world[node]).as_rotvec(
        degrees=True
    )


def weights_at(path, time):
    """Of the morphs of a take, by name."""
    stage = read_gltf(path).stage
    return {
        name: float(weight)
        for node, weights in Poser(stage).weights(time).items()
        for name, weight in zip(stage.shapes[stage.nodes[node].shape][0].morphs, weights, strict=True)
    }
