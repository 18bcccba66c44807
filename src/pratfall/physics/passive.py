"""A ragdoll that no controller drives: a limp creature."""

import math

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Joint, RagdollSpec, RigidBody
from pratfall.physics.binding import BODY, Handle, lib, shape_definition
from pratfall.physics.bodies import Bodies, limit_frames

STIFFEST = 30.0  # Hz
SPRING_DAMPING = 0.7
# The engine holds a cone on one side for a whole step, so a chain whirls round narrow ones unless damped.
NARROW = math.radians(10)  # rad: the cone for which NARROW_DAMPING is given
NARROW_DAMPING = 100.0  # Hz times the damping ratio; a narrower cone gets more
MOST_DAMPING = 3000.0  # Hz times the damping ratio
SOFTEST = 0.1  # Hz, for a spring that is only there to damp


class Passive(Bodies):
    """Made by `Physics.add_passive`."""

    def __init__(self, world: Handle, spec: RagdollSpec, poses: Floats, velocities: Floats, tag: int) -> None:
        super().__init__(world, spec, poses, velocities, tag)
        for joint in spec.joints:
            self._add_joint(joint)
        for pair in spec.overlapping:
            self._never_collide(*pair)

    def _surface(self, index: int, part: RigidBody) -> Handle:
        return shape_definition(BODY, self.tag, index)

    def _add_joint(self, joint: Joint) -> None:
        centred, frame = limit_frames(joint.axis, joint.centre)
        spec, ends = (
            self._limits_definition(joint),
            [self.spec.bodies[end] for end in (joint.parent, joint.child)],
        )
        lightness = sum(3 / sum(body.inertia) for body in ends)
        spec.enableSpring, spec.dampingRatio = joint.stiffness > 0, SPRING_DAMPING
        spec.hertz = min(math.sqrt(joint.stiffness * lightness) / math.tau, STIFFEST)
        spec.enableMotor, spec.maxMotorTorque = joint.strength > 0, joint.strength
        if joint.kind == "hinge":
            lib.b3CreateRevoluteJoint(self._world, spec)
            return
        damping = min(NARROW_DAMPING * (NARROW / max(joint.cone, 1e-3)) ** 3, MOST_DAMPING)
        spec.enableSpring, spec.hertz = True, max(spec.hertz, SOFTEST)
        spec.dampingRatio = max(damping / spec.hertz, SPRING_DAMPING)
        # The spring pulls towards the rest pose, which is not the middle of the cone.
        x, y, z, w = quaternions.multiply(quaternions.inverse(centred), frame).tolist()
        spec.targetRotation = (x, y, z), w
        lib.b3CreateSphericalJoint(self._world, spec)
        self._add_wide_cone(joint)
