"""One live ragdoll: its bodies, limits and motors in the engine."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Capsule, Joint, RagdollSpec, RigidBody, Rotation, Vector
from pratfall.physics.binding import (
    SHAPE,
    Handle,
    definition,
    ffi,
    finite,
    lib,
    native_rotation,
    plain,
    shape_definition,
)
from pratfall.physics.solids import Solid

CONSTRAINT_HERTZ = 240.0
# Without joint friction half of all limp bodies never settle.
LIMP_FRICTION = 0.015  # share of each joint's strength
LIMP_BEND = 0.1  # rad that a limp hinge keeps, since a hard landing drives it past its stop
# At a cap of exactly 0 the engine stops solving a motor, yet goes on applying its last torque.
NO_TORQUE = 1e-6  # N·m
SLEEP_SPEED = 0.08  # m/s
GRIP_HERTZ, GRIP_DAMPING = 40.0, 4.0


class Ragdoll:
    """Made by `Physics.add`. A body's frame is its bone's: at the joint, and unrotated at rest."""

    def __init__(self, world: Handle, spec: RagdollSpec, poses: Floats, velocities: Floats, tag: int) -> None:
        """`poses` is (body, 7) and `velocities` is (body, 6): of the centre of mass, then the spin."""
        _check(spec, poses, velocities)
        self.spec, self.tag = spec, tag
        self.first_body = self.first_joint = -1  # its rows in the arrays of `Physics`
        self.limp = False
        self.held: Solid | None = None
        self._grip: Handle = None
        self._world, self._passing = world, dict[tuple[int, int], Handle]()
        self.bodies = [
            _add_body(world, part, poses[index], velocities[index], _shape_definition(tag, index, part))
            for index, part in enumerate(spec.bodies)
        ]
        self._limits = [self._add_limits(world, joint) for joint in spec.joints]
        self.motors = [self._add_motor(world, joint) for joint in spec.joints]  # None once cut
        for pair in spec.overlapping:
            self._never_collide(*pair)
        lib.b3Body_EnableSleep(self.bodies[0], False)

    @property
    def asleep(self) -> bool:
        return not lib.b3Body_IsAwake(self.bodies[0])

    def set_limp(self, limp: bool) -> None:
        """A limp body's joints have a little friction, and only it may sleep."""
        for index in range(len(self.motors)):
            self._slacken(index, limp or self._hangs_from_cut(index))
        lib.b3Body_EnableSleep(self.bodies[0], limp)
        lib.b3Body_SetAwake(self.bodies[0], True)
        self.limp = limp

    def cut(self, index: int) -> None:
        lib.b3DestroyJoint(self.motors[index], True)
        lib.b3DestroyJoint(self._limits[index], True)
        self.motors[index] = self._limits[index] = None
        self._never_collide(self.spec.joints[index].parent, self.spec.joints[index].child)
        self.set_limp(self.limp)

    def hold(self, body: int, solid: Solid, point: Floats, force: float) -> None:
        self.let_go()
        spec, part = definition("MotorJoint"), self.spec.bodies[body]
        spec.base.bodyIdA, spec.base.bodyIdB, spec.base.collideConnected = solid.body, self.bodies[body], True
        spec.base.localFrameA.p, spec.base.localFrameB.p = (
            plain(point),
            plain(np.subtract(part.centre, part.origin)),
        )
        spec.linearHertz, spec.linearDampingRatio, spec.maxSpringForce = (
            GRIP_HERTZ,
            GRIP_DAMPING,
            *plain([force]),
        )
        self._grip, self.held = lib.b3CreateMotorJoint(self._world, spec), solid

    def let_go(self) -> None:
        if self.held is not None:
            lib.b3DestroyJoint(self._grip, True)
        self._grip, self.held = None, None

    def let_pass(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Make just these pairs of bodies pass through each other, beside those that always do."""
        for pair in sorted(set(pairs) ^ set(self._passing)):
            if pair in self._passing:
                lib.b3DestroyJoint(self._passing.pop(pair), False)
            else:
                self._passing[pair] = self._never_collide(*pair)

    def destroy(self) -> None:
        """Its joints go with its bodies. The ids are dropped, since a stale one crashes the process."""
        for body in self.bodies:
            lib.b3DestroyBody(body)
        self.bodies, self.motors, self._limits, self._passing = [], [], [], {}
        self._grip, self.held = None, None

    def _hangs_from_cut(self, index: int) -> bool:
        joints = self.spec.joints
        above = [other for other, joint in enumerate(joints) if joint.child == joints[index].parent]
        return self.motors[index] is None or any(map(self._hangs_from_cut, above))

    def _slacken(self, index: int, slack: bool) -> None:
        joint, (low, high) = self.spec.joints[index], self.spec.joints[index].limits
        if self.motors[index] is not None:
            lib.b3MotorJoint_SetMaxVelocityTorque(
                self.motors[index], joint.strength * LIMP_FRICTION if slack else NO_TORQUE
            )
            if joint.kind == "hinge":
                lib.b3RevoluteJoint_SetLimits(self._limits[index], min(low + LIMP_BEND * slack, high), high)

    def _never_collide(self, first: int, second: int) -> Handle:
        pair = definition("FilterJoint")
        pair.base.bodyIdA, pair.base.bodyIdB = self.bodies[first], self.bodies[second]
        return lib.b3CreateFilterJoint(self._world, pair)

    def _add_limits(self, world: Handle, joint: Joint) -> Handle:
        centred, frame = _limit_frames(joint.axis, joint.centre)
        if joint.kind == "hinge":
            hinge = self._joint_definition("Revolute", joint, frame, frame)
            hinge.enableLimit = True
            hinge.lowerAngle, hinge.upperAngle = joint.limits
            return lib.b3CreateRevoluteJoint(world, hinge)
        ball = self._joint_definition("Spherical", joint, centred, frame)
        ball.enableConeLimit = ball.enableTwistLimit = True
        ball.coneAngle = joint.cone
        ball.lowerTwistAngle, ball.upperTwistAngle = joint.limits
        return lib.b3CreateSphericalJoint(world, ball)

    def _add_motor(self, world: Handle, joint: Joint) -> Handle:
        """The ball's own spring has no torque cap, hence a motor joint beside it. Its gains are in hertz."""
        motor = self._joint_definition("Motor", joint, quaternions.identity(), quaternions.identity())
        frequency = math.sqrt(joint.stiffness / self.spec.bending_inertia(joint))
        motor.angularHertz = frequency / (2 * math.pi)
        motor.angularDampingRatio = frequency * joint.damping / (2 * joint.stiffness)
        motor.maxSpringTorque = joint.strength
        return lib.b3CreateMotorJoint(world, motor)

    def _joint_definition(self, kind: str, joint: Joint, in_parent: Floats, in_child: Floats) -> Handle:
        spec = definition(f"{kind}Joint")
        spec.base.bodyIdA, spec.base.bodyIdB = self.bodies[joint.parent], self.bodies[joint.child]
        spec.base.localFrameA = plain(joint_anchor(self.spec, joint)), native_rotation(in_parent)
        spec.base.localFrameB = (0, 0, 0), native_rotation(in_child)
        spec.base.constraintHertz = CONSTRAINT_HERTZ
        return spec


def joint_anchor(spec: RagdollSpec, joint: Joint) -> Floats:
    """Where a joint is in its parent body's frame."""
    return np.asarray(np.subtract(spec.bodies[joint.child].origin, spec.bodies[joint.parent].origin))


@lru_cache(maxsize=256)
def _limit_frames(axis: Vector, centre: Rotation) -> tuple[Floats, Floats]:
    """In the parent and in the child. Box3D measures cones, twists and hinges about a frame's Z."""
    frame = quaternions.between((0, 0, 1), axis)
    return quaternions.multiply(centre, frame), frame


def _check(spec: RagdollSpec, poses: Floats, velocities: Floats) -> None:
    """Refuses before anything is made, so that a refusal leaves no half-built ragdoll."""
    finite("a ragdoll's pose", poses)
    finite("a ragdoll's velocity", velocities)
    if not np.allclose(np.linalg.norm(poses[:, 3:], axis=1), 1, atol=1e-3):
        raise PratfallError("a ragdoll's rotations must be unit quaternions")
    sizes = [value for body in spec.bodies for value in (body.mass, *body.inertia)]
    sizes += [value for joint in spec.joints for value in (joint.stiffness, joint.damping, joint.strength)]
    if not all(0 < size < math.inf for size in sizes):
        raise PratfallError("a ragdoll's masses, inertias and motor gains must be positive and finite")
    finite(
        "a joint limit", [(*joint.limits, joint.cone, *joint.axis, *joint.centre) for joint in spec.joints]
    )
    parents, children = np.array([(joint.parent, joint.child) for joint in spec.joints]).T
    axes = [joint.axis for joint in spec.joints]
    middle = quaternions.multiply(poses[parents, 3:], [joint.centre for joint in spec.joints])
    agreement = (quaternions.rotate(middle, axes) * quaternions.rotate(poses[children, 3:], axes)).sum(1)
    if agreement.min() < -0.9999:  # twist is undefined there, and the step hangs
        raise PratfallError(f"joint {spec.joints[agreement.argmin()].name} is folded 180° from its range")


def _shape_definition(tag: int, index: int, part: RigidBody) -> Handle:
    spec = shape_definition(tag, index)
    if part.name.endswith("Hand"):
        spec.filter.maskBits = SHAPE  # the collider has no fingers to open, so a rail passes into it
    return spec


def _add_body(world: Handle, part: RigidBody, pose: Floats, velocity: Floats, material: Handle) -> Handle:
    spec = definition("Body")
    spec.type, spec.sleepThreshold = lib.b3_dynamicBody, SLEEP_SPEED
    spec.position, spec.rotation = plain(pose[:3]), native_rotation(pose[3:])
    body, origin = lib.b3CreateBody(world, spec), np.array(part.origin)
    if isinstance(part.shape, Capsule):
        ends = plain(np.array([part.shape.start, part.shape.end]) - origin)
        capsule = ffi.new("b3Capsule*", (*ends, *plain([part.shape.radius])))
        lib.b3CreateCapsuleShape(body, material, capsule)
    else:
        box = lib.b3MakeOffsetBoxHull(*plain(part.shape.half_size), plain(part.shape.centre - origin))
        hull = ffi.new("b3BoxHull*", box)
        lib.b3CreateHullShape(body, material, ffi.addressof(hull.base))
    lib.b3Body_SetMassData(body, (part.mass, plain(part.centre - origin), plain(np.diag(part.inertia))))
    # Setting the mass leaves the world inertia stale until the transform is set.
    lib.b3Body_SetTransform(body, spec.position, spec.rotation)
    lib.b3Body_SetLinearVelocity(body, plain(velocity[:3]))
    lib.b3Body_SetAngularVelocity(body, plain(velocity[3:]))
    return body
