"""An MMD model's rigid bodies and joints. Their numbers mean what they do to Bullet, which MMD runs on."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from pratfall.formats.mmd.tables import Tables
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.model.hanging import ENDLESS, SLACK, Ranges, SpringJoint, as_ranges
from pratfall.model.ragdoll import FREE, Box, Capsule, RigidBody, WriteBack, as_rotation, as_vector

Notes = dict[str, list[str]]  # for each thing that was changed, the names of those to which it was done

MIRROR = np.array([1.0, 1.0, -1.0])
WRITE_BACKS: tuple[WriteBack, ...] = ("none", "full", "rotation")  # by mode
GRAVITY = 98.0  # units/s²
MMD_RATE = 60.0  # steps a second
LARGEST = 1e5  # of a body's size, position, rotation or mass, in the file's units
SMALLEST = 0.02  # of a body's size, in the file's units
LIGHTEST = 1e-3  # of a body's mass, in the file's units
STIFFEST = 1e7  # of a joint's springs, in the file's units
SPRUNG, UNSPRUNG, POINT, CONE_TWIST, SLIDER, HINGE = range(6)  # kinds of joint; PMX 2.0 has only the first


def author_bodies(
    tables: Tables, bones: Sequence[int], places: Floats, notes: Notes
) -> tuple[tuple[RigidBody, ...], tuple[SpringJoint, ...]]:
    """`bones` has ours for each of the file's, and then for none."""
    rows = _sound(tables.rigid_bodies, "rigid bodies", notes)
    turns, bodies = _turns(tables.rigid_bodies["rotation"][rows]), []
    for row, turn in zip(tables.rigid_bodies[rows], turns, strict=True):
        bone = bones[row["bone"] if 0 <= row["bone"] < len(tables.bones) else -1]
        bodies.append(_body(row, turn, bone, places[max(bone, 0)]))
    numbers, joints = {index: number for number, index in enumerate(rows)}, []
    rows = _sound(tables.joints, "joints", notes)
    for row, turn in zip(tables.joints[rows], _turns(tables.joints["rotation"][rows]), strict=True):
        first, second = row["bodies"].tolist()
        if first == second or not {first, second} <= numbers.keys():
            notes["joints that do not join two bodies are left out"].append(row["name"])
            continue
        joints.append(_joint(row, turn, numbers[first], numbers[second]))
        if row["kind"] == CONE_TWIST:
            notes["cone-twist joints have a limit for each axis, and no round cone"].append(row["name"])
    return tuple(bodies), tuple(joints)


def _sound(rows: Records, what: str, notes: Notes) -> list[int]:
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
    if row["shape"] != 1:
        x, y, z, w = turn
        half = np.array([x * y - z * w, 0.5 - x * x - z * z, y * z + x * w]) * size[1] * (row["shape"] == 2)
        shape = Capsule(as_vector(centre - half), as_vector(centre + half), size[0])
        size = size[0] + np.array([0, size[1] / 2, 0])  # a capsule has the inertia of the box round it
    spread = (size @ size - size**2) / 3 if row["shape"] in (1, 2) else np.full(3, 0.4 * size[0] ** 2)
    mass = float(np.clip(row["mass"], LIGHTEST, LARGEST))
    # The file gives the share of the speed that is lost in a second. If that is all, it is lost in a step.
    shares = row["damping"].clip(0, 1).tolist()
    linear, angular = (-math.log(1 - share) if share < 1 else MMD_RATE for share in shares)
    surface = float(np.clip(row["friction"], 0, 2)), float(np.clip(row["restitution"], 0, 1))
    mode = WRITE_BACKS[min(row["mode"], 2) if row["mass"] > 0 else 0]
    place = row["name"], bone, as_vector(origin), shape
    heft = mass, as_vector(centre), as_vector(mass * spread)
    return RigidBody(
        *place, *heft, "", mode, (linear, angular), *surface, int(row["group"]) % 16, int(row["mask"])
    )


def _joint(row: Record, turn: Floats, parent: int, child: int) -> SpringJoint:
    travel, limits, kind = row["travel"].astype(float), row["limits"].astype(float), row["kind"]
    if kind in (POINT, CONE_TWIST, HINGE):
        travel = np.zeros((2, 3))
    if kind == POINT:
        limits = np.array([[1.0] * 3, [0.0] * 3])
    elif kind == CONE_TWIST:
        limits = np.outer((-1, 1), np.abs(limits[0]))
    elif kind == SLIDER:  # along X and about it
        travel, limits = travel * (1, 0, 0), -limits[::-1] * (1, 0, 0)
    elif kind == HINGE:  # about Z
        limits = np.outer(-limits[::-1, 0], (0, 0, 1))
    springs = (
        SLACK if UNSPRUNG <= kind <= HINGE else as_vector(row[name].clip(0, STIFFEST))
        for name in ("linear_spring", "angular_spring")
    )
    # Bullet's six-axis angles are those of the first body from the second, which undoes a mirror's signs.
    ranges = _ranges(travel, ENDLESS), _ranges(limits, FREE)
    return SpringJoint(
        row["name"], parent, child, as_vector(row["position"] * MIRROR), as_rotation(turn), *ranges, *springs
    )


def _ranges(stored: Floats, widest: tuple[float, float]) -> Ranges:
    """From (low and high, axis), mirrored. A low above its high means that the axis is free."""
    ranges = np.where((stored[0] > stored[1])[:, None], widest, stored.T.clip(*widest))
    return as_ranges(np.sort(ranges * MIRROR[:, None], axis=1) + 0.0)
