"""Spring bones, as VRMC_springBone and its extended colliders have them. They also stay above the floor."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Rows, Vector64
from pratfall.maths.rotations import IDENTITY, arc, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import UP, ZERO, Vec, clamp, dot, length, put_vec, slid, unit, vec
from pratfall.model.dynamics import MOST_COLLIDERS, Spring, SpringCollider
from pratfall.model.recording import TICK
from pratfall.motion.armature import NONE, BoneRow, place_bone


class SpringRow(Row):
    bone: int
    axis: Vector64  # to its tail, at rest
    stiffness: float
    gravity: Vector64
    drag: float
    radius: float
    centre: int
    meets: Annotated[Ints, "u8", MOST_COLLIDERS // 64]  # a bit for each collider
    moving: bool
    tail: Vector64  # in the centre's frame, if it has one
    tail_before: Vector64


SPRING = SpringRow.dtype


class ColliderRow(Row):
    bone: int
    start: Vector64
    end: Vector64
    radius: float
    kind: int


COLLIDER = ColliderRow.dtype
KINDS = ("outside", "inside", "plane")
OUTSIDE, INSIDE, PLANE = range(len(KINDS))


def spring_rows(
    springs: Sequence[Spring], colliders: Sequence[SpringCollider], places: Floats
) -> tuple[Records, Records]:
    rows = np.zeros(len(springs), SPRING)
    for row, each in zip(rows, sorted(springs, key=lambda each: each.bone), strict=True):
        meets = np.packbits(np.isin(np.arange(MOST_COLLIDERS), each.colliders), bitorder="little").view("<u8")
        row["bone"], row["axis"], row["centre"], row["meets"] = (
            each.bone,
            each.tail - places[each.bone],
            each.centre,
            meets,
        )
        row["stiffness"], row["gravity"], row["drag"], row["radius"] = (
            each.stiffness,
            each.gravity,
            each.drag,
            each.radius,
        )
    solids = [
        (c.bone, c.start - places[c.bone], c.end - places[c.bone], c.radius, KINDS.index(c.kind))
        for c in colliders[:MOST_COLLIDERS]
    ]
    return rows, np.array(solids, COLLIDER)


@kernel
def swing(
    bones: Rows[BoneRow],
    springs: Rows[SpringRow],
    colliders: Rows[ColliderRow],
    floor: Vec,
    floor_normal: Vec,
) -> None:
    """The bones have been placed, and are placed again as those above them swing."""
    placed = springs[0].bone if len(springs) else len(bones)
    for index in range(len(springs)):
        spring = springs[index]
        for bone in range(placed, spring.bone + 1):
            place_bone(bones, bone)
        placed = spring.bone
        _swing_one(bones, spring, colliders, floor, floor_normal)
    for bone in range(placed, len(bones)):
        place_bone(bones, bone)


@kernel
def _swing_one(
    bones: Rows[BoneRow], spring: SpringRow, colliders: Rows[ColliderRow], floor: Vec, floor_normal: Vec
) -> None:
    bone, reach = bones[spring.bone], length(vec(spring.axis))
    start, rest = vec(bone.place), quat(bones[bone.parent].rotation) * quat(bone.own) * quat(bone.added)
    origin, frame = ZERO, IDENTITY
    if spring.centre != NONE:
        origin, frame = vec(bones[spring.centre].place), quat(bones[spring.centre].rotation)
    way = rotate(rest, unit(vec(spring.axis)))
    if not spring.moving:
        put_vec(spring.tail, unrotate(frame, start + way * reach - origin))
        put_vec(spring.tail_before, vec(spring.tail))
        spring.moving = True
    coasting = vec(spring.tail) + (vec(spring.tail) - vec(spring.tail_before)) * float(1.0 - spring.drag)
    tail = origin + rotate(frame, coasting) + (way * float(spring.stiffness) + vec(spring.gravity)) * TICK
    tail = start + unit(tail - start) * reach
    for index in range(len(colliders)):
        if spring.meets[index // 64] >> np.uint64(index % 64) & np.uint64(1):
            tail = (
                start
                + unit(
                    _kept_clear(bones[colliders[index].bone], colliders[index], tail, spring.radius) - start
                )
                * reach
            )
    # It keeps its length by sliding along the floor.
    least = clamp(spring.radius - dot(start - floor, floor_normal), -reach, 0.7 * reach)
    if dot(tail - start, floor_normal) < least:
        tail = start + slid(tail - start + way * 1e-6, floor_normal, least, reach)
    tail = tail if length(tail - start) > 0.5 * reach else start + UP * reach
    put_vec(spring.tail_before, vec(spring.tail))
    put_vec(spring.tail, unrotate(frame, tail - origin))
    put_quat(
        bone.local, quat(bone.own) * quat(bone.added) * arc(vec(spring.axis), unrotate(rest, tail - start))
    )


@kernel
def _kept_clear(bone: BoneRow, collider: ColliderRow, point: Vec, radius: float) -> Vec:
    start = vec(bone.place) + rotate(quat(bone.rotation), vec(collider.start))
    run = rotate(quat(bone.rotation), vec(collider.end) - vec(collider.start))
    if collider.kind == PLANE:
        return point + unit(run) * max(radius - dot(point - start, unit(run)), 0.0)
    away = point - start - run * clamp(dot(point - start, run) / (dot(run, run) + 1e-30), 0.0, 1.0)
    if collider.kind == INSIDE:
        return point - unit(away) * max(length(away) + radius - float(collider.radius), 0.0)
    return point + unit(away) * max(float(collider.radius) + radius - length(away), 0.0)
