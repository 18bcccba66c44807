"""The shared description of a ragdoll, from which a world makes live ones.

Everything is in model space, in the skeleton's rest pose.
"""

from dataclasses import dataclass
from typing import Literal

Vector = tuple[float, float, float]
Rotation = tuple[float, float, float, float]


@dataclass(frozen=True)
class Capsule:
    start: Vector
    end: Vector
    radius: float


@dataclass(frozen=True)
class Box:
    """Aligned with the model's axes."""

    centre: Vector
    half_size: Vector


@dataclass(frozen=True)
class RigidBody:
    name: str
    bone: int  # index in the skeleton
    origin: Vector  # where that bone starts, and where the joint to the parent body is
    shape: Capsule | Box
    mass: float  # kg
    centre: Vector  # of mass
    inertia: Vector  # kg·m² about the centre of mass, along the model's axes
    hit_group: str


@dataclass(frozen=True)
class Joint:
    """Joins two bodies at the child's origin.

    A hinge turns about `axis` within `limits`. A ball's `axis` stays within `cone` of where the rotation
    `centre` would put it, and twists about itself within `limits`. Angles are in radians.
    """

    name: str
    kind: Literal["hinge", "ball"]
    parent: int  # index in `bodies`
    child: int
    axis: Vector
    limits: tuple[float, float]
    cone: float
    centre: Rotation  # the child, relative to the parent, in the middle of its range
    stiffness: float  # of the motor, N·m/rad
    damping: float  # of the motor, N·m·s/rad
    strength: float  # the motor's greatest torque, N·m


@dataclass(frozen=True)
class RagdollSpec:
    bodies: tuple[RigidBody, ...]
    joints: tuple[Joint, ...]
    overlapping: tuple[tuple[int, int], ...] = ()  # unjoined bodies that share flesh, so never collide

    @property
    def mass(self) -> float:
        """In kg."""
        return sum(body.mass for body in self.bodies)

    def bending_inertia(self, joint: Joint) -> float:
        """The reduced inertia (kg·m²) of a joint's two bodies, about the lightest axis that it bends on."""
        first, second = self.bodies[joint.parent].inertia, self.bodies[joint.child].inertia
        along = max(range(3), key=lambda k: abs(joint.axis[k]))
        axes = [along] if joint.kind == "hinge" else [k for k in range(3) if k != along]
        return min(1 / (1 / first[k] + 1 / second[k]) for k in axes)
