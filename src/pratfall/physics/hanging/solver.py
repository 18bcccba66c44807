"""Steps one actor's rigid bodies. Those that bones carry go where they are told, and push the others."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import put_quat, quat, turn_between
from pratfall.maths.vectors import LEFT, UP, ZERO, Vec, capped, cross, dot, length, put_vec, unit, vec
from pratfall.model.hanging import Hanging
from pratfall.model.recording import TICK
from pratfall.physics.hanging.constraints import (
    ITERATIONS,
    STEP,
    SUBSTEPS,
    ConstraintRow,
    closing_speed,
    constrain,
    solve,
)
from pratfall.physics.hanging.contacts import MOST_TOUCHES, TouchRow, touch_body, touch_floor
from pratfall.physics.hanging.rigid_bodies import RigidRow, advance, placed_by, put_bone_pose, rigid_rows
from pratfall.physics.hanging.spring_joints import AXES, constrain_joint, joint_rows

CONTACTS_A_BODY = 8  # on average; any more are left out
WELD_ITERATIONS = 128  # at most, before the others, since a weld is not meant to give
TOP_SPEED = 240.0  # m/s
TOP_SPIN = 0.5 / STEP  # rad/s
SLOP = 0.02  # share of the smaller one's reach by which two bodies may overlap
PARTING = 0.1  # s of gravity: overlapping bodies part no faster than that would make them fall


class Rigids(NamedTuple):
    bodies: Records  # the last stands for the floor
    joints: Records
    pairs: Ints  # (pair, 2) that may collide
    welds: int  # so many of the first joints
    gravity: float
    # Room to work in.
    near: Ints
    touches: Records
    constraints: Records  # the joints', then the contacts'


def rigids(spec: Hanging) -> Rigids:
    bodies, joints, pairs = _shared(spec)
    most = CONTACTS_A_BODY * len(bodies)
    room = (
        np.zeros((2 * most, 2), np.int64),
        np.zeros(MOST_TOUCHES + 1, TouchRow.dtype),
        np.zeros(AXES * len(joints) + 3 * most, ConstraintRow.dtype),
    )
    return Rigids(bodies.copy(), joints, pairs, int(joints["welded"].sum()), float(spec.gravity), *room)


@lru_cache(maxsize=16)
def _shared(spec: Hanging) -> tuple[Records, Records, Ints]:
    bodies = rigid_rows(spec.bodies)
    origins = np.array([body.origin for body in spec.bodies]).reshape(-1, 3)
    joints = joint_rows(spec.joints, origins + bodies["offset"], bodies["axes"])
    groups, masks = np.array([(1 << b.group, b.mask) for b in spec.bodies], np.uint16).reshape(-1, 2).T
    meets, moving = (masks[:, None] & groups) > 0, bodies["lightness"] > 0
    meets[tuple(joints["ends"].T)] = False
    pairs = np.argwhere(np.triu(meets & meets.T & (moving[:, None] | moving), 1)).astype(np.int32)
    pairs = np.where(bodies["is_box"][pairs[:, 1:]], pairs[:, ::-1], pairs)
    floor = np.zeros(1, bodies.dtype)
    floor["rotation"][:, 3], floor["reach"] = 1, np.inf
    return np.concatenate([bodies, floor]), joints, np.ascontiguousarray(pairs)


@kernel
def start_rigids(state: Rigids, poses: Floats) -> None:
    """Puts each at its bone, and still."""
    for index in range(len(poses)):
        body = state.bodies[index]
        place, rotation = placed_by(body, poses[index])
        put_vec(body.place, place)
        put_quat(body.rotation, rotation)
        put_vec(body.velocity, ZERO)
        put_vec(body.spin, ZERO)


@kernel
def step_rigids(state: Rigids, poses: Floats, floor: Vec, floor_normal: Vec, calming: float) -> float:
    """One tick, which gives the greatest speed after it.

    `poses` has that of each body's bone, and gets the new ones. `calming` is added to all damping.
    """
    bodies, rows = state.bodies, state.constraints
    for index in range(len(poses)):
        if bodies[index].lightness == 0.0:
            body = bodies[index]
            place, rotation = placed_by(body, poses[index])
            put_vec(body.velocity, (place - vec(body.place)) / TICK)
            put_vec(body.spin, turn_between(quat(body.rotation), rotation) / TICK)
    near = _find_near(state)
    for _ in range(SUBSTEPS):
        for body in bodies:
            if body.lightness > 0.0:
                velocity = vec(body.velocity) * math.exp(-(body.damping + calming) * STEP)
                put_vec(body.velocity, velocity - UP * (state.gravity * STEP))
                put_vec(body.spin, vec(body.spin) * math.exp(-(body.spin_damping + calming) * STEP))
        for index in range(len(state.joints)):
            constrain_joint(state.joints[index], bodies, rows[AXES * index :])
        count = _collide(state, near, floor, floor_normal)
        solve(bodies, rows[: AXES * state.welds], WELD_ITERATIONS)
        solve(bodies, rows[:count], ITERATIONS)
        for body in bodies:
            if body.lightness > 0.0:
                put_vec(body.velocity, capped(vec(body.velocity), TOP_SPEED))
                put_vec(body.spin, capped(vec(body.spin), TOP_SPIN))
            advance(body, STEP)
    fastest = 0.0
    for index in range(len(poses)):
        if bodies[index].lightness > 0.0:
            put_bone_pose(poses[index], bodies[index])
            fastest = max(fastest, _closing(bodies[index], bodies[-1]))
    return fastest


@kernel
def _closing(first: RigidRow, second: RigidRow) -> float:
    """The greatest speed at which their surfaces could be nearing each other."""
    speed = length(vec(first.velocity) - vec(second.velocity)) + length(vec(first.spin)) * first.reach
    return float(speed + (length(vec(second.spin)) * second.reach if second.reach < math.inf else 0.0))


@kernel
def _find_near(state: Rigids) -> int:
    count = 0
    for index in range(len(state.pairs)):
        first, second = state.bodies[state.pairs[index, 0]], state.bodies[state.pairs[index, 1]]
        apart = vec(second.place) - vec(first.place)
        apart = apart + (vec(second.velocity) - vec(first.velocity)) * (TICK / 2)
        if dot(apart, apart) < (1.2 * (first.reach + second.reach)) ** 2 and count < len(state.near):
            state.near[count, 0], state.near[count, 1] = state.pairs[index, 0], state.pairs[index, 1]
            count += 1
    return count


@kernel
def _collide(state: Rigids, near: int, floor: Vec, floor_normal: Vec) -> int:
    """Adds the contacts' constraints after the joints', and gives the number of both."""
    bodies, count, ground = state.bodies, AXES * len(state.joints), len(state.bodies) - 1
    for index in range(ground + near):
        first, second = ground, index
        if index >= ground:
            first, second = state.near[index - ground, 0], state.near[index - ground, 1]
        elif not bodies[index].meets_floor:
            continue
        slop = SLOP * min(bodies[first].reach, bodies[second].reach)
        margin = _closing(bodies[second], bodies[first]) * STEP + 4 * slop
        if first == ground:
            found = touch_floor(bodies[second], floor, floor_normal, margin, state.touches)
        else:
            found = touch_body(bodies[first], bodies[second], margin, state.touches)
        for touch in state.touches[: min(found, (len(state.constraints) - count) // 3)]:
            slowest = min(-closing_speed(touch.gap + slop), PARTING * state.gravity)
            count = _add_contact(bodies, state.constraints, count, first, second, touch, slowest)
    return count


@kernel
def _add_contact(
    bodies: Rows[RigidRow],
    rows: Rows[ConstraintRow],
    count: int,
    first: int,
    second: int,
    touch: TouchRow,
    slowest: float,
) -> int:
    normal, friction = vec(touch.normal), bodies[first].friction * bodies[second].friction
    one, other = vec(touch.point) - vec(bodies[first].place), vec(touch.point) - vec(bodies[second].place)
    aside = unit(cross(normal, UP if abs(normal.y) < 0.7 else LEFT))
    ways, used = (normal, aside, cross(normal, aside)), 3 if friction > 0.0 else 1
    for index in range(used):
        row, way = rows[count + index], ways[index]
        constrain(row, bodies, first, second, way, cross(one, way), cross(other, way))
        row.friction, row.normal = friction * (index > 0), count
    rows[count].slowest, rows[count].fastest = slowest, math.inf
    return count + used
