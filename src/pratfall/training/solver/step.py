"""A tick of a group of ragdolls, and the passing of one's bodies into its lane and out of it."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import inlined, kernel
from pratfall.maths.lanes import (
    LANES,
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
    count_points,
    follow_gaps,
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
from pratfall.training.solver.state import (
    CORNERS,
    FIRST_FLOOR,
    PAIRS,
    BodyRow,
    ContactRow,
    GroupRow,
    softness,
)

HINGES = np.array(["Lower" in name for name in SEGMENT_BONES])
# Neighbours in this order share no body, so the processor can work on the next before the last is done.
ORDER = np.array([1, 3, 5, 8, 11, 14, 2, 6, 9, 10, 12, 15, 4, 13, 7])
JOINT_DAMPING = 2.0  # the damping ratio of a joint's constraint, as in the engine
FASTEST_SPIN = math.pi / 4 / TICK  # rad/s, as in the engine
RIGID = Vec(0.0, 1.0, 0.0)  # as a softness


@kernel
def step_group(group: GroupRow, substeps: int) -> None:
    """The contacts with the scenery have been found, and the motors' targets and the forces set."""
    substep, bodies, joints = TICK / substeps, group.bodies, group.joints
    for index in range(SEGMENT_COUNT):
        _prepare_body(bodies[index], wide_vec(group.gravity), substep)
    for index in range(1, SEGMENT_COUNT):
        prepare_joint(joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], HINGES[index], substep)
        measure_joint(joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index], HINGES[index])
    active = 0
    for index in range(len(PAIRS)):
        contact, first, second = group.contacts[index], bodies[PAIRS[index, 0]], bodies[PAIRS[index, 1]]
        if index < FIRST_FLOOR:
            collide_capsules(contact, first, second, wide(contact.heeded))
        count = count_points(contact, 1 if index < FIRST_FLOOR else CORNERS)
        if count:
            prepare_contact(contact, first, second, count)
            group.active[active, 0, 0], group.active[active, 1, 0] = index, count
            active += 1
    for _ in range(substeps):
        _warm_start(group, active)
        _solve(group, active, substep, False)
        _integrate(group, active, substep)
        _solve(group, active, substep, True)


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


@inlined
def _active(group: GroupRow, order: int) -> tuple[ContactRow, BodyRow, BodyRow, int]:
    """A contact, its two bodies and how many points it has."""
    index, count = int(group.active[order, 0, 0]), int(group.active[order, 1, 0])
    return group.contacts[index], group.bodies[PAIRS[index, 0]], group.bodies[PAIRS[index, 1]], count


@kernel
def _prepare_body(body: BodyRow, gravity: Vec, substep: float) -> None:
    rotation, inertia, spin = wide_quat(body.rotation), wide_vec(body.inertia), wide_vec(body.spin)
    x, y, z = rotate(rotation, LEFT), rotate(rotation, UP), rotate(rotation, FORWARD)
    inverse = plus(plus(outer(x, 1.0 / inertia.x), outer(y, 1.0 / inertia.y)), outer(z, 1.0 / inertia.z))
    momentum = times(plus(plus(outer(x, inertia.x), outer(y, inertia.y)), outer(z, inertia.z)), spin)
    put_matrix(body.inverse_inertia, inverse)
    put_wide_vec(body.spinning, times(inverse, cross(momentum, spin) + wide_vec(body.torque)) * substep)
    put_wide_vec(body.speeding, (gravity + wide_vec(body.force) * wide(body.inverse_mass)) * substep)
    put_wide_vec(body.force, ZERO)


@kernel
def _warm_start(group: GroupRow, active: int) -> None:
    bodies = group.bodies
    for index in range(SEGMENT_COUNT):
        put_wide_vec(
            bodies[index].velocity, wide_vec(bodies[index].velocity) + wide_vec(bodies[index].speeding)
        )
        put_wide_vec(bodies[index].spin, wide_vec(bodies[index].spin) + wide_vec(bodies[index].spinning))
    for index in ORDER:
        warm_joint(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index])
    for order in range(active):
        contact, first, second, count = _active(group, order)
        warm_contact(contact, first, second, count)


@kernel
def _solve(group: GroupRow, active: int, substep: float, relaxing: bool) -> None:
    """The relaxing pass takes away the speed with which the first one closed the errors."""
    bodies, hertz = group.bodies, lesser(wide(group.contact_hertz), 0.125 / substep)
    soft = RIGID if relaxing else softness(min(CONSTRAINT_HERTZ, 0.25 / substep), JOINT_DAMPING, substep)
    for index in ORDER:
        parent = bodies[SEGMENT_PARENTS[index]]
        solve_joint(group.joints[index], parent, bodies[index], HINGES[index], soft, substep)
    for index in ORDER:
        solve_motor(group.joints[index], bodies[SEGMENT_PARENTS[index]], bodies[index])
    within = softness(hertz, CONTACT_DAMPING, substep)
    against = softness(hertz * 2.0, CONTACT_DAMPING / 2.0, substep)  # the scenery
    for order in range(active):
        contact, first, second, count = _active(group, order)
        if relaxing:
            solve_contact(contact, first, second, count, RIGID, substep)
            solve_friction(contact, first, second, count, wide(group.friction))
        else:
            yielding = within if group.active[order, 0, 0] < FIRST_FLOOR else against
            solve_contact(contact, first, second, count, yielding, substep)


@kernel
def _integrate(group: GroupRow, active: int, substep: float) -> None:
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
    for order in range(active):
        contact, first, second, count = _active(group, order)
        follow_gaps(contact, first, second, count)
