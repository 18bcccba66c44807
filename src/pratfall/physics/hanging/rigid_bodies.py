"""The solver's rigid bodies, and the distance from a point to one."""

import math
from collections.abc import Sequence

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rotation64, Row, Vector64
from pratfall.maths.rotations import Quat, exp, inverse, normalised, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import UP, Vec, clamp, length, put_vec, vec
from pratfall.model.ragdoll import Box, RigidBody

LEAST_MASS = 1e-6  # kg
LEAST_INERTIA = 1e-12  # kg·m²


class RigidRow(Row):
    # Its shape: a box, or a capsule along Y whose straight part is twice `half[1]` long.
    is_box: bool
    half: Vector64
    radius: float  # 0 for a box
    reach: float  # from its middle to its furthest point
    offset: Vector64  # these two in the frame of its bone
    axes: Rotation64
    lightness: float  # 1/kg, and 0 if it is carried
    spin_lightness: Vector64  # 1/(kg·m²), along its axes
    damping: float  # 1/s
    spin_damping: float
    friction: float
    meets_floor: bool
    place: Vector64
    rotation: Rotation64
    velocity: Vector64
    spin: Vector64


def rigid_rows(bodies: Sequence[RigidBody]) -> Records:
    rows = np.zeros(len(bodies), RigidRow.dtype)
    for row, body in zip(rows, bodies, strict=True):
        shape, moving = body.shape, body.write_back != "none"
        if isinstance(shape, Box):
            row["is_box"], row["half"], row["axes"] = True, shape.half_size, shape.rotation
            row["offset"] = np.subtract(shape.centre, body.origin)
        else:
            run = np.subtract(shape.end, shape.start)
            row["half"][1], row["radius"] = math.hypot(*run) / 2, shape.radius
            row["axes"] = quaternions.between(UP, run if row["half"][1] > 1e-9 else UP)
            row["offset"] = shape.start + run / 2 - body.origin
        row["lightness"] = moving / max(body.mass, LEAST_MASS)
        row["spin_lightness"] = moving / np.maximum(body.inertia, LEAST_INERTIA)
        row["damping"], row["spin_damping"] = body.damping
        row["friction"], row["meets_floor"] = body.friction, moving and body.mask != 0
    rows["reach"] = np.linalg.norm(rows["half"], axis=1) + rows["radius"]
    return rows


@kernel
def placed_by(body: RigidRow, pose: Floats) -> tuple[Vec, Quat]:
    """Its middle and its rotation, if its bone has this pose."""
    return vec(pose) + rotate(quat(pose[3:]), vec(body.offset)), normalised(quat(pose[3:]) * quat(body.axes))


@kernel
def put_bone_pose(pose: Floats, body: RigidRow) -> None:
    turn = quat(body.rotation) * inverse(quat(body.axes))
    put_vec(pose, vec(body.place) - rotate(turn, vec(body.offset)))
    put_quat(pose[3:], turn)


@kernel
def advance(body: RigidRow, seconds: float) -> None:
    put_vec(body.place, vec(body.place) + vec(body.velocity) * seconds)
    put_quat(body.rotation, normalised(exp(vec(body.spin) * seconds) * quat(body.rotation)))


@kernel
def spin_from(body: RigidRow, impulse: Vec) -> Vec:
    """What an angular impulse adds to its spin."""
    own, lightness = unrotate(quat(body.rotation), impulse), body.spin_lightness
    return rotate(quat(body.rotation), Vec(own.x * lightness[0], own.y * lightness[1], own.z * lightness[2]))


@kernel
def clamped(point: Vec, half: Vec) -> Vec:
    return Vec(
        clamp(point.x, -half.x, half.x), clamp(point.y, -half.y, half.y), clamp(point.z, -half.z, half.z)
    )


@kernel
def own_distance(body: RigidRow, point: Vec) -> tuple[float, Vec]:
    """From its surface to a point in its own frame, negative inside, and the way out."""
    half = vec(body.half)
    away = point - clamped(point, half)
    size = length(away)
    if size > 1e-12:
        return size - body.radius, away * (1.0 / size)
    x, y, z = abs(point.x) - half.x, abs(point.y) - half.y, abs(point.z) - half.z
    if x >= y and x >= z:
        return x - body.radius, Vec(math.copysign(1.0, point.x), 0.0, 0.0)
    if z >= y:
        return z - body.radius, Vec(0.0, 0.0, math.copysign(1.0, point.z))
    return y - body.radius, Vec(0.0, math.copysign(1.0, point.y), 0.0)


@kernel
def distance(body: RigidRow, point: Vec) -> tuple[float, Vec]:
    gap, normal = own_distance(body, unrotate(quat(body.rotation), point - vec(body.place)))
    return gap, rotate(quat(body.rotation), normal)
