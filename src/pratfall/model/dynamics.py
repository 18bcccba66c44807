"""What moves a skeleton's bones after its animation: IK, bones that follow others, hair and cloth.

Everything is in model space, in the skeleton's rest pose. Angles are in radians.
"""

import math
from dataclasses import dataclass
from typing import Literal

from pratfall.model.ragdoll import RagdollSpec, Vector


@dataclass(frozen=True)
class Hinge:
    axis: Vector
    limits: tuple[float, float]


@dataclass(frozen=True)
class Cone:
    """The axis stays within the angle of where it rests."""

    axis: Vector
    angle: float


@dataclass(frozen=True)
class EulerBox:
    low: Vector
    high: Vector


@dataclass(frozen=True)
class Link:
    bone: int
    limit: Hinge | Cone | EulerBox | None = None


@dataclass(frozen=True)
class IkChain:
    name: str
    links: tuple[Link, ...]  # from the base; each is an ancestor of the next, and the last of the effector
    effector: int
    controller: int = -1  # the bone that is its target until it is given another
    aims: bool = False  # it points its last link at the target, and does not reach for it
    partner: str | None = None  # a chain whose effector this one's must meet, which closes a loop
    iterations: int = 32
    tolerance: float = 1e-4  # m, or rad if it aims
    most_step: float = math.pi


@dataclass(frozen=True)
class Follower:
    """A bone that adds a share of another's motion to its own."""

    bone: int
    source: int
    ratio: float
    # Of the source's rotation: that in its parent's frame, in the model's, or in the follower's parent's.
    rotation: Literal["none", "local", "model", "between"] = "local"
    translation: bool = False


@dataclass(frozen=True)
class SpringCollider:
    bone: int
    start: Vector
    end: Vector
    radius: float


@dataclass(frozen=True)
class Spring:
    """A joint of VRM's spring bones."""

    bone: int
    tail: Vector
    stiffness: float  # m/s
    gravity: Vector  # m/s
    drag: float  # share of its speed that it loses in a tick
    radius: float
    colliders: tuple[int, ...] = ()
    centre: int = -1  # a bone whose own motion gives it no inertia


@dataclass(frozen=True, eq=False)
class Dynamics:
    steps: tuple[Follower | IkChain, ...] = ()  # in the order in which they are worked out
    springs: tuple[Spring, ...] = ()
    colliders: tuple[SpringCollider, ...] = ()
    bodies: RagdollSpec | None = None  # passive: an author's own, apart from the ragdoll

    @property
    def chains(self) -> dict[str, IkChain]:
        return {step.name: step for step in self.steps if isinstance(step, IkChain)}
