"""What every live ragdoll has, whether or not it is driven: bodies, limits, and a point to be dragged by."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.records import Row, Vector64
from pratfall.model.ragdoll import UNTURNED, Capsule, Joint, RagdollSpec, RigidBody, Rotation, Vector
from pratfall.model.recording import GRAVITY
from pratfall.physics.binding import (
    BODY,
    Handle,
    between,
    definition,
    ffi,
    finite,
    lib,
    native_rotation,
    plain,
)
from pratfall.physics.grips import Grip

CONSTRAINT_HERTZ = 240.0
SLEEP_SPEED = 0.12  # m/s
WIDEST_CONE = math.pi / 2  # of the engine's own ball
TETHER_ARMS = (2.0, 1.0)  # m from a joint to the ends of the rope that keeps a wider cone
SHORTEST_CAPSULE = 0.006  # m, under which the engine wants a sphere
DRAG_HERTZ = 2.0  # of the spring that drags, for the whole body's mass
FASTEST_DRAG = 60.0  # Hz of that spring for the part that is held, at most
STRONGEST_DRAG = 6.0  # times the body's weight


class BoundsRow(Row):
    """A ball round a body's collider, about its centre of mass. Its surface turns on an arm of `lever`."""

    centre: Vector64
    radius: float
    lever: float


BOUNDS = BoundsRow.dtype


class Bodies:
    """A body's frame is its bone's: at the joint, and unrotated at rest."""

    upright = stumbling = False  # a controller has it on its feet; only just

    def __init__(self, world: Handle, spec: RagdollSpec, poses: Floats, velocities: Floats, tag: int) -> None:
        """`poses` is (body, 7) and `velocities` is (body, 6): of the centre of mass, then the spin."""
        _check(spec, poses, velocities)
        self.spec, self.tag, self._world = spec, tag, world
        self.first_body = self.first_joint = -1  # its rows in the arrays of `Physics`
        self.motors: list[Handle] = []
        self.anchors, self.torques = np.zeros((0, 3), np.float32), list[float]()  # of the motors
        self.mass, self.bounds = spec.mass, np.array([_bounds(part) for part in spec.bodies], BOUNDS)
        centres = (math.dist(part.centre, spec.bodies[0].origin) for part in spec.bodies)
        self.reach = float(max(centres) + self.bounds["radius"].max())  # m from its root
        self._drag: Handle = None
        self.grips: list[Grip] = []  # its own on others, and theirs on it
        self.bodies = [
            self._add_body(part, pose, velocity, self._surface(index, part))
            for index, (part, pose, velocity) in enumerate(
                zip(spec.bodies, poses.tolist(), velocities.tolist(), strict=True)
            )
        ]

    @property
    def asleep(self) -> bool:
        return not lib.b3Body_IsAwake(self.bodies[0])

    def drag(self, body: int, point: ArrayLike, fixed: Handle, target: ArrayLike) -> None:
        """Pull a point, in that body's frame, towards one on a fixed body."""
        self.drop()
        spec = definition("MotorJoint")
        spec.base.bodyIdA, spec.base.bodyIdB, spec.base.collideConnected = fixed, self.bodies[body], True
        spec.base.localFrameA.p, spec.base.localFrameB.p = plain(target), plain(point)
        # The engine's spring is as stiff as the one part is heavy, but it has all of them to carry.
        spec.linearHertz = min(
            DRAG_HERTZ * math.sqrt(self.spec.mass / self.spec.bodies[body].mass), FASTEST_DRAG
        )
        spec.linearDampingRatio = spec.linearHertz / DRAG_HERTZ * 0.7
        spec.maxSpringForce = STRONGEST_DRAG * GRAVITY * self.spec.mass
        self._drag = lib.b3CreateMotorJoint(self._world, spec)
        lib.b3Joint_WakeBodies(self._drag)

    def drag_to(self, target: ArrayLike) -> None:
        lib.b3Joint_SetLocalFrameA(self._drag, (plain(target), ((0, 0, 0), 1)))
        lib.b3Joint_WakeBodies(self._drag)

    def drop(self) -> None:
        if self._drag is not None:
            lib.b3DestroyJoint(self._drag, True)
        self._drag = None

    def root(self) -> Vector:
        place = lib.b3Body_GetPosition(self.bodies[0])
        return place.x, place.y, place.z

    def wake(self) -> None:
        lib.b3Body_SetAwake(self.bodies[0], True)

    def pass_through_others(self, passing: bool) -> None:
        """While it does, it still collides with itself, scenery and vehicles."""
        shapes = ffi.new("b3ShapeId[1]")
        for body in self.bodies:
            lib.b3Body_GetShapes(body, shapes, 1)
            rule = lib.b3Shape_GetFilter(shapes[0])
            rule.maskBits = rule.maskBits & ~BODY if passing else rule.maskBits | BODY
            rule.groupIndex = self.tag * passing  # shapes of one positive group always collide
            lib.b3Shape_SetFilter(shapes[0], rule, True)

    def scale_friction(self, share: float) -> None:
        """Of that which it was made with."""
        shapes = ffi.new("b3ShapeId[1]")
        for body, part in zip(self.bodies, self.spec.bodies, strict=True):
            lib.b3Body_GetShapes(body, shapes, 1)
            lib.b3Shape_SetFriction(shapes[0], part.friction * share**2)  # as the engine takes a root

    def shift(self, by: Floats) -> None:
        for body in self.bodies:
            shift_body(body, by)

    def move(self, poses: Floats, velocities: Floats) -> None:
        finite("a ragdoll's pose", poses)
        finite("a ragdoll's velocity", velocities)
        for body, pose, velocity in zip(self.bodies, poses.tolist(), velocities.tolist(), strict=True):
            lib.b3Body_SetTransform(body, pose[:3], native_rotation(pose[3:]))
            lib.b3Body_SetLinearVelocity(body, velocity[:3])
            lib.b3Body_SetAngularVelocity(body, velocity[3:])

    def destroy(self) -> None:
        """Its joints go with its bodies. The ids are dropped, since a stale one crashes the process."""
        for body in self.bodies:
            lib.b3DestroyBody(body)
        self.bodies, self.motors, self._drag = [], [], None

    def _surface(self, index: int, part: RigidBody) -> Handle:
        raise NotImplementedError

    def _add_body(self, part: RigidBody, pose: list[float], velocity: list[float], surface: Handle) -> Handle:
        spec = definition("Body")
        spec.type, spec.sleepThreshold = lib.b3_dynamicBody, SLEEP_SPEED
        spec.position, spec.rotation = plain(pose[:3]), native_rotation(pose[3:])
        spec.linearDamping, spec.angularDamping = part.damping
        surface.baseMaterial.friction, surface.baseMaterial.restitution = part.friction, part.restitution
        surface.updateBodyMass = True
        self._add_shape(body := lib.b3CreateBody(self._world, spec), part, surface)
        (x, y, z), centre = part.inertia, between(part.origin, part.centre)
        lib.b3Body_SetMassData(body, (part.mass, centre, ((x, 0, 0), (0, y, 0), (0, 0, z))))
        # Setting the mass leaves the world inertia stale until the transform is set.
        lib.b3Body_SetTransform(body, spec.position, spec.rotation)
        lib.b3Body_SetLinearVelocity(body, plain(velocity[:3]))
        lib.b3Body_SetAngularVelocity(body, plain(velocity[3:]))
        return body

    def _add_shape(self, body: Handle, part: RigidBody, surface: Handle) -> None:
        origin, shape = part.origin, part.shape
        if not isinstance(shape, Capsule):
            placed = between(origin, shape.centre), native_rotation(shape.rotation)
            hull = ffi.new("b3BoxHull*", lib.b3MakeTransformedBoxHull(*plain(shape.half_size), placed))
            lib.b3CreateHullShape(body, surface, ffi.addressof(hull.base))
        elif math.dist(shape.start, shape.end) < SHORTEST_CAPSULE:
            middle = plain(np.add(shape.start, shape.end) / 2 - origin)
            lib.b3CreateSphereShape(body, surface, ffi.new("b3Sphere*", (middle, *plain([shape.radius]))))
        else:
            ends = between(origin, shape.start), between(origin, shape.end)
            lib.b3CreateCapsuleShape(body, surface, ffi.new("b3Capsule*", (*ends, *plain([shape.radius]))))

    def _never_collide(self, first: int, second: int) -> Handle:
        pair = definition("FilterJoint")
        pair.base.bodyIdA, pair.base.bodyIdB = self.bodies[first], self.bodies[second]
        # Only a change of this flag ends a contact that they already have.
        pair.base.collideConnected = True
        joint = lib.b3CreateFilterJoint(self._world, pair)
        lib.b3Joint_SetCollideConnected(joint, False)
        return joint

    def _limits_definition(self, joint: Joint) -> Handle:
        """Of a hinge or a ball. A twist limit on a ball that can fold right back would hang the step."""
        centred, frame = limit_frames(joint.axis, joint.centre)
        bounded = joint.limits[1] - joint.limits[0] < 1.98 * math.pi
        low, high = (min(max(angle, -0.98 * math.pi), 0.98 * math.pi) for angle in joint.limits)
        if joint.kind == "hinge":
            hinge = self._joint_definition("Revolute", joint, centred, frame)
            hinge.enableLimit, hinge.lowerAngle, hinge.upperAngle = bounded, low, high
            return hinge
        ball = self._joint_definition("Spherical", joint, centred, frame)
        ball.enableConeLimit, ball.coneAngle = joint.cone <= WIDEST_CONE, min(joint.cone, WIDEST_CONE)
        ball.enableTwistLimit = _has_cone(joint) and bounded
        ball.lowerTwistAngle, ball.upperTwistAngle = low, high
        return ball

    def _add_wide_cone(self, joint: Joint) -> Handle:
        """If it needs one: a rope from the cone's middle to the child's axis, taut at the cone's edge."""
        if not _has_cone(joint) or joint.cone <= WIDEST_CONE:
            return None
        rope, (far, near) = self._joint_definition("Distance", joint, UNTURNED, UNTURNED), TETHER_ARMS
        in_parent, in_child = joint_anchors(self.spec, joint)
        rope.base.localFrameA.p = plain(in_parent + far * quaternions.rotate(joint.centre, joint.axis))
        rope.base.localFrameB.p = plain(in_child + near * np.array(joint.axis))
        rope.enableSpring, rope.hertz, rope.enableLimit, rope.minLength = True, 0, True, near / 2
        rope.length = rope.maxLength = math.sqrt(far**2 + near**2 - 2 * far * near * math.cos(joint.cone))
        return lib.b3CreateDistanceJoint(self._world, rope)

    def _joint_definition(self, kind: str, joint: Joint, in_parent: ArrayLike, in_child: ArrayLike) -> Handle:
        spec, anchors = definition(f"{kind}Joint"), joint_anchors(self.spec, joint)
        spec.base.bodyIdA, spec.base.bodyIdB = self.bodies[joint.parent], self.bodies[joint.child]
        spec.base.localFrameA = anchors[0], native_rotation(in_parent)
        spec.base.localFrameB = anchors[1], native_rotation(in_child)
        spec.base.constraintHertz = CONSTRAINT_HERTZ
        return spec


def _has_cone(joint: Joint) -> bool:
    return joint.kind == "ball" and joint.cone < 0.99 * math.pi


def joint_anchors(spec: RagdollSpec, joint: Joint) -> tuple[list[float], list[float]]:
    """Where a joint is in its parent body's frame, and in its child's."""
    parent, child = spec.bodies[joint.parent], spec.bodies[joint.child]
    return between(parent.origin, child.origin), between(child.origin, child.origin)


def _bounds(part: RigidBody) -> tuple[list[float], float, float]:
    centre, shape = between(part.origin, part.centre), part.shape
    if isinstance(shape, Capsule):
        lever = max(math.dist(shape.start, part.centre), math.dist(shape.end, part.centre))
        return centre, lever + shape.radius, lever
    lever = math.dist(shape.centre, part.centre) + math.hypot(*shape.half_size)
    return centre, lever, lever


def shift_body(body: Handle, by: Floats) -> None:
    now = lib.b3Body_GetTransform(body)
    lib.b3Body_SetTransform(body, plain(np.add((now.p.x, now.p.y, now.p.z), by)), now.q)


@lru_cache(maxsize=1024)
def limit_frames(axis: Vector, centre: Rotation) -> tuple[list[float], list[float]]:
    """In the parent and in the child. Box3D measures cones, twists and hinges about a frame's Z."""
    frame = quaternions.between((0, 0, 1), axis)
    return quaternions.multiply(centre, frame).tolist(), frame.tolist()


def _check(spec: RagdollSpec, poses: Floats, velocities: Floats) -> None:
    """Refuses before anything is made, so that a refusal leaves no half-built ragdoll."""
    finite("a ragdoll's pose", poses)
    finite("a ragdoll's velocity", velocities)
    if (np.abs(np.linalg.norm(poses[:, 3:], axis=1) - 1) > 1e-3).any():
        raise PratfallError("a ragdoll's rotations must be unit quaternions")
    sizes = [value for body in spec.bodies for value in (body.mass, *body.inertia)]
    gains = [value for joint in spec.joints for value in (joint.stiffness, joint.damping, joint.strength)]
    if not all(0 < size < 1e30 for size in [*sizes, *(gain + spec.passive for gain in gains)]):
        raise PratfallError("a ragdoll's masses, inertias and motor gains must be positive and finite")
    finite(
        "a joint limit", [(*joint.limits, joint.cone, *joint.axis, *joint.centre) for joint in spec.joints]
    )
    if balls := [joint for joint in spec.joints if _has_cone(joint)]:
        parents, children = np.array([(joint.parent, joint.child) for joint in balls]).T
        axes = [joint.axis for joint in balls]
        middle = quaternions.multiply(poses[parents, 3:], [joint.centre for joint in balls])
        agreement = (quaternions.rotate(middle, axes) * quaternions.rotate(poses[children, 3:], axes)).sum(1)
        if agreement.min() < -0.9999:  # twist is undefined there, and the step hangs
            raise PratfallError(f"joint {balls[agreement.argmin()].name} is folded 180° from its range")
