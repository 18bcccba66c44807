"""One live humanoid ragdoll: its motors, its grip, and limbs that come off."""

import math
from collections.abc import Iterable

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import HANDS
from pratfall.model.ragdoll import UNTURNED, Joint, RagdollSpec, RigidBody
from pratfall.physics.binding import BODY, RAIL, Handle, definition, lib, plain, shape_definition
from pratfall.physics.bodies import Bodies, joint_anchors
from pratfall.physics.grips import GRIP_DAMPING, GRIP_HERTZ
from pratfall.physics.solids import Solid

# Without joint friction half of all limp bodies never settle.
LIMP_FRICTION = 0.015  # share of each joint's strength
LIMP_BEND = 0.1  # rad that a limp hinge keeps, since a hard landing drives it past its stop
# At a cap of exactly 0 the engine stops solving a motor, yet goes on applying its last torque.
NO_TORQUE = 1e-6  # N·m


class Ragdoll(Bodies):
    """Made by `Physics.add`."""

    def __init__(self, world: Handle, spec: RagdollSpec, poses: Floats, velocities: Floats, tag: int) -> None:
        super().__init__(world, spec, poses, velocities, tag)
        self.limp, self.masses = False, np.array([part.mass for part in spec.bodies])
        self.held: Solid | None = None
        self._grip: Handle = None
        self._passing = dict[tuple[int, int], Handle]()
        self._limits = [self._add_limits(joint) for joint in spec.joints]
        self._cones = [self._add_wide_cone(joint) for joint in spec.joints]
        self.motors = [self._add_motor(joint) for joint in spec.joints]  # None once cut
        self.anchors = np.array([joint_anchors(spec, joint)[0] for joint in spec.joints], np.float32)
        self.torques = [joint.strength for joint in spec.joints]
        for pair in spec.overlapping:
            self._never_collide(*pair)
        lib.b3Body_EnableSleep(self.bodies[0], False)

    @property
    def tethered(self) -> bool:
        """Whether a joint ties it to anything else."""
        return self.held is not None or self._drag is not None or any(grip.holds for grip in self.grips)

    def set_limp(self, limp: bool) -> None:
        """A limp body's joints have a little friction, and only it may sleep."""
        for index in range(len(self.motors)):
            self._slacken(index, limp or self._hangs_from_cut(index))
        lib.b3Body_EnableSleep(self.bodies[0], limp)
        self.wake()
        self.limp = limp

    def cut(self, index: int) -> None:
        lib.b3DestroyJoint(self.motors[index], True)
        lib.b3DestroyJoint(self._limits[index], True)
        if self._cones[index] is not None:
            lib.b3DestroyJoint(self._cones[index], True)
        self.motors[index] = self._limits[index] = self._cones[index] = None
        self._never_collide(self.spec.joints[index].parent, self.spec.joints[index].child)
        self.set_limp(self.limp)

    def hold(self, body: int, offset: Floats, solid: Solid, point: Floats, force: float) -> None:
        self.let_go()
        spec, part = definition("MotorJoint"), self.spec.bodies[body]
        spec.base.bodyIdA, spec.base.bodyIdB, spec.base.collideConnected = solid.body, self.bodies[body], True
        spec.base.localFrameA.p, spec.base.localFrameB.p = (
            plain(point),
            plain(np.subtract(part.centre, part.origin) + offset),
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

    def motor_torques(self) -> list[tuple[float, float, float]]:
        """On each joint's child, in world axes, at the end of the last step."""
        loads = (None if motor is None else lib.b3Joint_GetConstraintTorque(motor) for motor in self.motors)
        return [(0.0, 0.0, 0.0) if load is None else (load.x, load.y, load.z) for load in loads]

    def destroy(self) -> None:
        super().destroy()
        self._limits, self._cones, self._passing, self._grip, self.held = [], [], {}, None, None

    def _surface(self, index: int, part: RigidBody) -> Handle:
        spec = shape_definition(BODY, self.tag, index)
        if index in HANDS:
            spec.filter.maskBits &= ~RAIL  # the collider has no fingers to open, so a rail passes into it
        return spec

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

    def _add_limits(self, joint: Joint) -> Handle:
        create = lib.b3CreateRevoluteJoint if joint.kind == "hinge" else lib.b3CreateSphericalJoint
        return create(self._world, self._limits_definition(joint))

    def _add_motor(self, joint: Joint) -> Handle:
        """The ball's own spring has no torque cap, hence a motor joint beside it. Its gains are in hertz."""
        motor = self._joint_definition("Motor", joint, UNTURNED, UNTURNED)
        frequency = math.sqrt(joint.stiffness / self.spec.bending_inertia(joint))
        motor.angularHertz = frequency / (2 * math.pi)
        motor.angularDampingRatio = frequency * joint.damping / (2 * joint.stiffness)
        motor.maxSpringTorque = joint.strength
        return lib.b3CreateMotorJoint(self._world, motor)
