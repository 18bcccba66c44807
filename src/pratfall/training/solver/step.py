"""A tick of a group of ragdolls, and the passing of one's bodies into its lane and out of it."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import (
    LANES,
    any_positive,
    lesser,
    put_wide_quat,
    put_wide_vec,
    wide,
    wide_capped,
    wide_quat,
    wide_vec,
)
from pratfall.maths.rotations import Quat, put_quat, quat, rotate
from pratfall.maths.vectors import FORWARD, LEFT, UP, ZERO, Vec, cross, put_vec, vec
from pratfall.model.humanoid import SEGMENT_BONES, SEGMENT_COUNT, SEGMENT_PARENTS
from pratfall.model.recording import TICK
from pratfall.physics.bodies import CONSTRAINT_HERTZ
from pratfall.physics.engine import CONTACT_DAMPING
from pratfall.training.solver.collision import collide_capsules
from pratfall.training.solver.contacts import (
    follow_gaps,
    forget_contact,
    prepare_contact,
    solve_contact,
    solve_friction,
    warm_contact,
)
from pratfall.training.solver.joints import (
    follow_limits,
    measure_joint,
    prepare_joint,
    solve_joint,
    solve_motor,
    warm_joint,
)
from pratfall.training.solver.matrices import outer, plus, put_matrix, times
from pratfall.training.solver.state import CORNERS, FIRST_SOLE, PAIRS, BodyRow, GroupRow, softness

HINGES = np.array(["Lower" in name for name in SEGMENT_BONES])
# Neighbours in this order share no body, so the processor can work on the next before the last is done.
ORDER = np.array([1, 3, 5, 8, 11, 14, 2, 6, 9, 10, 12, 15, 4, 13, 7])
JOINT_DAMPING, FASTEST_SPIN = 2.0, math.pi / 4 / TICK  # the engine's; the second in rad/s
RIGID = Vec(0.0, 1.0, 0.0)  # as a softness


@kernel
def step_group(group: GroupRow, substeps: int) -> None:
    """The soles' contacts have been found, and the motors' targets and the forces set."""
    substep, bodies, joints = TICK / substeps, group.bodies, group.joints
    for index in range(SEGMENT_COUNT):
        _prepare_body(bodies[index], wide_vec(group.gravity), substep)
    for index in range(1, SEGMENT_COUNT):
        prepare_joint(joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], HINGES[index], substep)
        measure_joint(joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], HINGES[index])
    for index in range(len(PAIRS)):
        contact, first, second = group.contacts[index], bodies[PAIRS[index, 0]], bodies[PAIRS[index, 1]]
        if index < FIRST_SOLE:
            collide_capsules(contact, first, second)
        if any_positive(wide(contact.touching)):
            prepare_contact(contact, first, second, _points(index))
        else:
            forget_contact(contact, _points(index))
    for _ in range(substeps):
        _warm_start(group)
        _solve(group, substep, False)
        _integrate(group, substep)
        _solve(group, substep, True)


@kernel
def put_bodies(group: GroupRow, lane: int, poses: Floats, velocities: Floats) -> None:
    """From rows such as the engine's."""
    put_vec(group.origin[:, lane], _whole_metres(vec(poses[0])))
    for index in range(SEGMENT_COUNT):
        body, rotation = group.bodies[index], quat(poses[index, 3:])
        centre = vec(poses[index]) + rotate(rotation, vec(body.centre[:, lane]))
        put_vec(body.position[:, lane], centre - vec(group.origin[:, lane]))
        put_quat(body.rotation[:, lane], rotation)
        put_vec(body.velocity[:, lane], vec(velocities[index]))
        put_vec(body.spin[:, lane], vec(velocities[index, 3:]))


@kernel
def read_bodies(group: GroupRow, poses: Floats, velocities: Floats) -> None:
    """Into (lane, body, ...). It also brings each lane's origin along."""
    for lane in range(LANES):
        moved = _whole_metres(vec(group.bodies[0].position[:, lane]))
        if moved != ZERO:
            put_vec(group.origin[:, lane], vec(group.origin[:, lane]) + moved)
            for index in range(SEGMENT_COUNT):
                position = group.bodies[index].position[:, lane]
                put_vec(position, vec(position) - moved)
    for index in range(SEGMENT_COUNT):
        body = group.bodies[index]
        joint = wide_vec(body.position) - rotate(wide_quat(body.rotation), wide_vec(body.centre))
        put_wide_vec(body.speeding, joint + wide_vec(group.origin))  # which is free until the next tick
        for lane in range(LANES):
            for axis in range(3):
                poses[lane, index, axis] = body.speeding[axis, lane]
                velocities[lane, index, axis] = body.velocity[axis, lane]
                velocities[lane, index, 3 + axis] = body.spin[axis, lane]
            for axis in range(4):
                poses[lane, index, 3 + axis] = body.rotation[axis, lane]


@kernel
def _whole_metres(v: Vec) -> Vec:
    return Vec(np.trunc(v.x), np.trunc(v.y), np.trunc(v.z))


@kernel
def _points(contact: int) -> int:
    return 1 if contact < FIRST_SOLE else CORNERS


@kernel
def _prepare_body(body: BodyRow, gravity: Vec, substep: float) -> None:
    rotation, inertia, spin = wide_quat(body.rotation), wide_vec(body.inertia), wide_vec(body.spin)
    x, y, z = rotate(rotation, LEFT), rotate(rotation, UP), rotate(rotation, FORWARD)
    inverse = plus(plus(outer(x, 1.0 / inertia.x), outer(y, 1.0 / inertia.y)), outer(z, 1.0 / inertia.z))
    momentum = times(plus(plus(outer(x, inertia.x), outer(y, inertia.y)), outer(z, inertia.z)), spin)
    put_matrix(body.inverse_inertia, inverse)
    put_wide_vec(body.spinning, times(inverse, cross(momentum, spin)) * substep)
    put_wide_vec(body.speeding, (gravity + wide_vec(body.force) * wide(body.inverse_mass)) * substep)
    put_wide_vec(body.force, ZERO)


@kernel
def _warm_start(group: GroupRow) -> None:
    bodies = group.bodies
    for index in range(SEGMENT_COUNT):
        put_wide_vec(
            bodies[index].velocity, wide_vec(bodies[index].velocity) + wide_vec(bodies[index].speeding)
        )
        put_wide_vec(bodies[index].spin, wide_vec(bodies[index].spin) + wide_vec(bodies[index].spinning))
    for index in ORDER:
        warm_joint(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index])
    for index in range(len(PAIRS)):
        if any_positive(wide(group.contacts[index].touching)):
            warm_contact(
                group.contacts[index], bodies[PAIRS[index, 0]], bodies[PAIRS[index, 1]], _points(index)
            )


@kernel
def _solve(group: GroupRow, substep: float, relaxing: bool) -> None:
    """The relaxing pass takes away the speed with which the first one closed the errors."""
    bodies, hertz = group.bodies, lesser(wide(group.contact_hertz), 0.125 / substep)
    soft = RIGID if relaxing else softness(min(CONSTRAINT_HERTZ, 0.25 / substep), JOINT_DAMPING, substep)
    for index in ORDER:
        parent = bodies[SEGMENT_PARENTS[index]]
        solve_joint(group.joints[index], parent, bodies[index], HINGES[index], soft, substep)
    for index in ORDER:
        solve_motor(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index])
    for index in range(len(PAIRS)):
        contact, first, second = group.contacts[index], bodies[PAIRS[index, 0]], bodies[PAIRS[index, 1]]
        if any_positive(wide(contact.touching)) and relaxing:
            solve_contact(contact, first, second, _points(index), RIGID, substep)
            solve_friction(contact, first, second, _points(index), wide(group.friction))
        elif any_positive(wide(contact.touching)):
            firmer = 1.0 if index < FIRST_SOLE else 2.0  # against the scenery
            yielding = softness(hertz * firmer, CONTACT_DAMPING / firmer, substep)
            solve_contact(contact, first, second, _points(index), yielding, substep)


@kernel
def _integrate(group: GroupRow, substep: float) -> None:
    bodies = group.bodies
    for index in range(SEGMENT_COUNT):
        body = bodies[index]
        spin, rotation = wide_capped(wide_vec(body.spin), FASTEST_SPIN), wide_quat(body.rotation)
        half = spin * (substep / 2.0)
        turned = Quat(half.x, half.y, half.z, half.x * 0.0 + 1.0) * rotation
        # One step of Newton's method is enough to keep it a unit.
        scale = 1.5 - 0.5 * (
            turned.x * turned.x + turned.y * turned.y + turned.z * turned.z + turned.w * turned.w
        )
        put_wide_quat(
            body.rotation, Quat(turned.x * scale, turned.y * scale, turned.z * scale, turned.w * scale)
        )
        put_wide_vec(body.spin, spin)
        put_wide_vec(body.position, wide_vec(body.position) + wide_vec(body.velocity) * substep)
    for index in range(1, SEGMENT_COUNT):
        measure_joint(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], HINGES[index])
        follow_limits(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], substep)
    for index in range(len(PAIRS)):
        if any_positive(wide(group.contacts[index].touching)):
            first, second = bodies[PAIRS[index, 0]], bodies[PAIRS[index, 1]]
            follow_gaps(group.contacts[index], first, second, _points(index), substep)
