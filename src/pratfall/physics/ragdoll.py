"""One live ragdoll: its bodies, limits and motors in the engine."""

import math
from collections.abc import Iterable

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Capsule, Joint, RagdollSpec, RigidBody
from pratfall.physics.binding import Handle, definition, ffi, finite, lib, native_rotation, plain

CONSTRAINT_HERTZ = 240.0
# Without joint friction half of all limp bodies never settle.
LIMP_FRICTION = 0.015  # share of each joint's strength
LIMP_BEND = 0.1  # rad that a limp hinge keeps, since a hard landing drives it past its stop
SLEEP_SPEED = 0.08  # m/s


class Ragdoll:
    """Made by `Physics.add`. A body's frame is its bone's: at the joint, and unrotated at rest."""

    def __init__(
        self, world: Handle, spec: RagdollSpec, poses: Floats, velocities: Floats, group: int
    ) -> None:
        """`poses` is (body, 7) and `velocities` is (body, 6): of the centre of mass, then the spin."""
        _check(spec, poses, velocities)
        self.spec = spec
        self.first_body = self.first_joint = -1  # its rows in the arrays of `Physics`
        self.tone = 1.0
        self._group = group
        self._passing: frozenset[int] = frozenset()
        made = [_add_body(world, *parts) for parts in zip(spec.bodies, poses, velocities, strict=True)]
        self.bodies = [body for body, _ in made]
        self._shapes = [shape for _, shape in made]
        self._hinges: list[tuple[Handle, tuple[float, float]]] = []
        self.motors = [self._add_joint(world, joint) for joint in spec.joints]
        for first, second in spec.overlapping:
            pair = definition("FilterJoint")
            pair.base.bodyIdA, pair.base.bodyIdB = self.bodies[first], self.bodies[second]
            lib.b3CreateFilterJoint(world, pair)
        lib.b3Body_EnableSleep(self.bodies[0], False)

    @property
    def asleep(self) -> bool:
        return not lib.b3Body_IsAwake(self.bodies[0])

    def set_tone(self, tone: float) -> None:
        """Scale every motor's greatest torque. At 0 the body is limp, and only then may it sleep."""
        finite("muscle tone", tone)
        for motor, joint in zip(self.motors, self.spec.joints, strict=True):
            lib.b3MotorJoint_SetMaxSpringTorque(motor, joint.strength * tone)
        if (tone == 0) != (self.tone == 0):
            self._set_limp(tone == 0)
        self.tone = tone

    def let_pass(self, bodies: Iterable[int]) -> None:
        """Make just these bodies pass through one another."""
        passing = frozenset(bodies)
        for index in sorted(passing ^ self._passing):
            rule = lib.b3DefaultFilter()
            rule.groupIndex = -self._group if index in passing else 0
            lib.b3Shape_SetFilter(self._shapes[index], rule, True)
        self._passing = passing

    def destroy(self) -> None:
        """Its joints go with its bodies. The ids are dropped, since a stale one crashes the process."""
        for body in self.bodies:
            lib.b3DestroyBody(body)
        self.bodies, self.motors, self._shapes, self._hinges = [], [], [], []

    def _set_limp(self, limp: bool) -> None:
        for motor, joint in zip(self.motors, self.spec.joints, strict=True):
            lib.b3MotorJoint_SetMaxVelocityTorque(motor, joint.strength * LIMP_FRICTION * limp)
        for hinge, (low, high) in self._hinges:
            lib.b3RevoluteJoint_SetLimits(hinge, min(low + LIMP_BEND * limp, high), high)
        lib.b3Body_EnableSleep(self.bodies[0], limp)
        lib.b3Body_SetAwake(self.bodies[0], True)

    def _add_joint(self, world: Handle, joint: Joint) -> Handle:
        """Adds the limits, and returns the motor that runs beside them."""
        frame = _limit_frame(joint)
        if joint.kind == "hinge":
            hinge = self._joint_definition("Revolute", joint, frame, frame)
            hinge.enableLimit = True
            hinge.lowerAngle, hinge.upperAngle = joint.limits
            self._hinges.append((lib.b3CreateRevoluteJoint(world, hinge), joint.limits))
        else:
            ball = self._joint_definition(
                "Spherical", joint, quaternions.multiply(joint.centre, frame), frame
            )
            ball.enableConeLimit = ball.enableTwistLimit = True
            ball.coneAngle = joint.cone
            ball.lowerTwistAngle, ball.upperTwistAngle = joint.limits
            lib.b3CreateSphericalJoint(world, ball)
        # The ball's own spring has no torque cap, hence a motor joint, whose gains are in hertz.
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


def _limit_frame(joint: Joint) -> Floats:
    """Box3D measures cones, twists and hinges about a frame's Z."""
    return quaternions.between((0, 0, 1), joint.axis)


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


def _add_body(world: Handle, part: RigidBody, pose: Floats, velocity: Floats) -> tuple[Handle, Handle]:
    spec = definition("Body")
    spec.type, spec.sleepThreshold = lib.b3_dynamicBody, SLEEP_SPEED
    spec.position, spec.rotation = plain(pose[:3]), native_rotation(pose[3:])
    body, origin = lib.b3CreateBody(world, spec), np.array(part.origin)
    if isinstance(part.shape, Capsule):
        ends = plain(np.array([part.shape.start, part.shape.end]) - origin)
        capsule = ffi.new("b3Capsule*", (*ends, *plain([part.shape.radius])))
        shape = lib.b3CreateCapsuleShape(body, definition("Shape"), capsule)
    else:
        box = lib.b3MakeOffsetBoxHull(*plain(part.shape.half_size), plain(part.shape.centre - origin))
        hull = ffi.new("b3BoxHull*", box)
        shape = lib.b3CreateHullShape(body, definition("Shape"), ffi.addressof(hull.base))
    lib.b3Body_SetMassData(body, (part.mass, plain(part.centre - origin), plain(np.diag(part.inertia))))
    # Setting the mass leaves the world inertia stale until the transform is set.
    lib.b3Body_SetTransform(body, spec.position, spec.rotation)
    lib.b3Body_SetLinearVelocity(body, plain(velocity[:3]))
    lib.b3Body_SetAngularVelocity(body, plain(velocity[3:]))
    return body, shape
