"""An MMD model's rigid bodies and joints, as the nearest that the engine has."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from pratfall.formats.mmd.tables import Tables
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.model.ragdoll import (
    FREE,
    UNTURNED,
    Box,
    Capsule,
    Joint,
    RagdollSpec,
    RigidBody,
    WriteBack,
    as_rotation,
    as_vector,
)

MIRROR = np.array([1.0, 1.0, -1.0])
WRITE_BACKS: tuple[WriteBack, ...] = ("none", "full", "rotation")  # by mode
KINDS: tuple[Literal["weld", "hinge", "ball"], ...] = ("weld", "hinge", "ball")  # by how many axes are open
LOCKED = math.radians(2.5)  # a narrower range than this is none, since the engine would chatter in it
LARGEST, SMALLEST, LIGHTEST, MOST_DAMPING = 1e5, 0.02, 1e-3, 0.9999
POINT, CONE_TWIST, SLIDER, HINGE = 2, 3, 4, 5  # PMX 2.1's further kinds of joint
SLACKEST_ROPE = 4.0  # times its length at rest


def author_bodies(
    tables: Tables, bones: Sequence[int], places: Floats
) -> tuple[RagdollSpec | None, list[str]]:
    """`bones` has ours for each of the file's, and then for none. The notes say what was changed."""
    notes: dict[str, list[str]] = defaultdict(list)
    rows = _sound(tables.rigid_bodies, "rigid bodies", notes)
    turns, bodies = _turns(tables.rigid_bodies["rotation"][rows]), {}
    for index, turn in zip(rows, turns, strict=True):
        row = tables.rigid_bodies[index]
        bone = bones[row["bone"] if 0 <= row["bone"] < len(tables.bones) else -1]
        bodies[index] = _body(row, turn, bone, places[max(bone, 0)])
    numbers = {index: number for number, index in enumerate(bodies)}
    # Each body belongs to a tree of joints. Those that are carried by bones are all in one.
    trees = {index: -1 if body.write_back == "none" else index for index, body in bodies.items()}
    joints, pairs = [], set()
    rows = _sound(tables.joints, "joints", notes)
    travels = np.abs(tables.joints["travel"]).max(axis=(1, 2), initial=0) > 1e-3
    frames = dict(zip(rows, quaternions.to_matrix(_turns(tables.joints["rotation"][rows])), strict=True))
    for index in sorted(rows, key=lambda index: bool(travels[index])):
        row, (first, second) = tables.joints[index], tables.joints["bodies"][index].tolist()
        if first == second or not {first, second} <= bodies.keys():
            notes["joints that do not join two bodies are left out"].append(row["name"])
        elif bodies[first].write_back == bodies[second].write_back == "none":
            continue
        elif (pair := frozenset((first, second))) in pairs:
            notes["second joints between the same two bodies are left out"].append(row["name"])
        elif trees[first] != trees[second]:
            trees = {k: trees[first] if tree == trees[second] else tree for k, tree in trees.items()}
            joints.append(_joint(row, frames[index], numbers[first], numbers[second], bodies[second], notes))
            pairs.add(pair)
            notes["joints that slide are held at their anchors"] += [row["name"]] * int(travels[index])
        elif rope := _rope(
            row, numbers[first], numbers[second], math.dist(bodies[first].centre, bodies[second].centre)
        ):
            joints.append(rope)
            notes["joints that close a loop are ropes"].append(row["name"])
        else:
            notes["joints that close a loop but leave it free are left out"].append(row["name"])
    notes["soft bodies are left out, and keep their shape"] = tables.soft_bodies
    spec = RagdollSpec(tuple(bodies.values()), tuple(joints), passive=True) if bodies else None
    return spec, [f"{len(names)} {what}, such as {names[0]!r}" for what, names in notes.items() if names]


def _sound(rows: Records, what: str, notes: dict[str, list[str]]) -> list[int]:
    good = np.ones(len(rows), bool)
    for name in rows.dtype.names or ():
        if rows[name].dtype.kind == "f":
            limit = LARGEST if name in ("size", "position", "rotation") else np.inf
            good &= (np.abs(rows[name]) < limit).all(axis=tuple(range(1, rows[name].ndim)))
    notes[f"{what} with absurd numbers are left out"] += rows["name"][~good].tolist()
    return list(np.flatnonzero(good).tolist())


def _turns(angles: Floats) -> Floats:
    """The file's order is Ry Rx Rz."""
    if not len(angles):
        return np.zeros((0, 4))
    return np.asarray(Rotation.from_euler("YXZ", (angles * -MIRROR)[:, [1, 0, 2]]).as_quat())


def _body(row: Record, turn: Floats, bone: int, origin: Floats) -> RigidBody:
    centre, size = row["position"] * MIRROR, np.maximum(np.abs(row["size"]), SMALLEST).astype(float)
    shape: Capsule | Box = Box(as_vector(centre), as_vector(size), as_rotation(turn))
    spread = float(size @ size) * 2 / 9
    if row["shape"] != 1:
        x, y, z, w = turn
        half = np.array([x * y - z * w, 0.5 - x * x - z * z, y * z + x * w]) * size[1] * (row["shape"] == 2)
        shape, spread = (
            Capsule(as_vector(centre - half), as_vector(centre + half), size[0]),
            0.4 * size[0] ** 2,
        )
        spread += float(half @ half) / 3
    mass = float(np.clip(row["mass"], LIGHTEST, LARGEST))
    # The file gives the share of the speed that is lost in a second.
    linear, angular = (-math.log(1 - min(max(share, 0), MOST_DAMPING)) for share in row["damping"].tolist())
    surface = float(np.clip(row["friction"], 0, 2)), float(np.clip(row["restitution"], 0, 1))
    mode = WRITE_BACKS[min(row["mode"], 2) if row["mass"] > 0 else 0]
    place = row["name"], bone, as_vector(origin), shape
    heft = mass, as_vector(centre), (mass * spread,) * 3
    return RigidBody(
        *place, *heft, "", mode, (linear, angular), *surface, int(row["group"]) % 16, int(row["mask"])
    )


def _ranges(row: Record) -> Floats:
    """(axis, low and high), mirrored. A low above its high means that the axis is free."""
    low, high = row["limits"].astype(float)
    if row["kind"] == POINT:
        low, high = np.ones(3), np.zeros(3)
    elif row["kind"] == CONE_TWIST:
        low, high = -np.abs(low), np.abs(low)
    elif row["kind"] == HINGE:
        low, high = (0, 0, low[0]), (0, 0, high[0])
    ranges = np.where(np.greater(low, high)[:, None], FREE, np.stack([low, high], 1).clip(*FREE))
    return np.sort(ranges * -MIRROR[:, None], axis=1)


def _joint(
    row: Record, frame: Floats, parent: int, child: int, body: RigidBody, notes: dict[str, list[str]]
) -> Joint:
    at, ranges = as_vector(row["position"] * MIRROR), _ranges(row)
    middles, halves = ranges.mean(axis=1), (ranges[:, 1] - ranges[:, 0]) / 2
    opened = np.flatnonzero(halves > LOCKED / 2)
    # A ball twists about the axis that runs towards its body, and a hinge about its one open axis.
    along = np.abs(np.subtract(body.centre, at) @ frame) + np.array([0, 1e-6, 0])
    main = int(opened[0] if len(opened) == 1 else along.argmax())
    swings, limits = np.delete(np.arange(3), main), (float(ranges[main, 0]), float(ranges[main, 1]))
    springs = np.clip(row["angular_spring"][opened if len(opened) == 1 else swings], 0, LARGEST)
    middles[main] *= not len(opened)
    centre = as_rotation(quaternions.from_rotation_vector(frame @ middles))
    kind = KINDS[min(len(opened), 2)]
    if kind == "ball" and np.ptp(halves[swings]) > LOCKED:
        notes["joints that swing further one way than the other have round cones"].append(row["name"])
    if row["kind"] == SLIDER:
        notes["sliders are held still"].append(row["name"])
    # Wide enough to hold the rest pose, if the file's range does.
    cone = max(float(halves[swings].mean()), min(math.hypot(*middles), math.hypot(*halves[swings])))
    motor = float(springs.mean()), 0.0, 0.0
    return Joint(
        row["name"], kind, parent, child, as_vector(frame[:, main]), limits, cone, centre, *motor, at
    )


def _rope(row: Record, parent: int, child: int, length: float) -> Joint | None:
    longest = 1.1 * length + float(np.abs(row["travel"]).max())
    if not 0 < longest < SLACKEST_ROPE * length:
        return None
    return Joint(row["name"], "rope", parent, child, (0.0, 1.0, 0.0), (0.0, longest), 0, UNTURNED, 0, 0, 0)
