"""A hand's hold on a prop, or on someone else."""

import math

from pratfall.maths.arrays import Floats
from pratfall.model.recording import GRAVITY
from pratfall.physics.binding import Handle, definition, lib, plain

GRIP_HERTZ = 40.0
GRIP_DAMPING = 4.0  # a damping ratio
TWIST_ARM = 0.004  # m: at this arm, what is held turns in the palm under its own weight


class Grip:
    """Draws two points together, with at most `force`. It ends with either body."""

    def __init__(self, world: Handle, hand: Handle, other: Handle, points: Floats, force: float) -> None:
        """`points` has one in each body's frame."""
        spec = definition("MotorJoint")
        spec.base.bodyIdA, spec.base.bodyIdB = hand, other
        spec.base.localFrameA.p, spec.base.localFrameB.p = plain(points)
        spec.linearHertz, spec.linearDampingRatio = GRIP_HERTZ, GRIP_DAMPING
        spec.maxSpringForce, spec.maxVelocityTorque = plain(
            [force, lib.b3Body_GetMass(other) * GRAVITY * TWIST_ARM]
        )
        self._joint = lib.b3CreateMotorJoint(world, spec)
        lib.b3Joint_WakeBodies(self._joint)

    @property
    def holds(self) -> bool:
        return bool(lib.b3Joint_IsValid(self._joint))

    @property
    def force(self) -> tuple[float, float, float]:
        """On the hand."""
        force = lib.b3Joint_GetConstraintForce(self._joint)
        return -force.x, -force.y, -force.z

    @property
    def gap(self) -> float:
        ends = (
            lib.b3Body_GetWorldPoint(body(self._joint), frame(self._joint).p)
            for body, frame in (
                (lib.b3Joint_GetBodyA, lib.b3Joint_GetLocalFrameA),
                (lib.b3Joint_GetBodyB, lib.b3Joint_GetLocalFrameB),
            )
        )
        return math.dist(*((end.x, end.y, end.z) for end in ends))

    def release(self) -> None:
        if self.holds:
            lib.b3DestroyJoint(self._joint, True)
