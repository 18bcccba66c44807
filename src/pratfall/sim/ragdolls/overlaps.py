"""Parts a new ragdoll from those that it is made inside of, since contacts would lock their limbs together.

Until it is clear it passes through other ragdolls. One on its feet steps away, and any other is slid away.
"""

import math

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Capsule, RigidBody
from pratfall.model.recording import TICK
from pratfall.physics.bodies import Bodies
from pratfall.physics.engine import Physics
from pratfall.sim.core.neighbours import GOLDEN_ANGLE, PARTING_SPEED
from pratfall.sim.core.table import ActorTable

CHECK_TICKS = 6  # between looks at who is in the way
LEANING = 0.15  # m: the weight of a ragdoll's own direction, against its offset from the others
DEEP = 0.2  # share of a collider's thickness that another must be within, for parting to begin
CLEAR = 1.4  # share of a collider's thickness that all others must be outside, for parting to end
ARMS = ("leftArm", "rightArm")  # they are light, and slip free by themselves


class Overlaps:
    def __init__(self, table: ActorTable, physics: Physics) -> None:
        self._table, self._physics = table, physics
        self._parting: dict[int, Bodies] = {}  # by slot
        self._ways: dict[int, Floats] = {}

    def admit(self, slot: int, bodies: Bodies, poses: Floats) -> None:
        """For a ragdoll that has just been made in these poses."""
        self.forget(slot)
        if others := self._others(bodies, poses, DEEP):
            self._parting[slot] = bodies
            bodies.pass_through_others(True)
            self._aim(slot, poses[0, :3], others)

    def forget(self, slot: int) -> None:
        if self._parting.pop(slot, None):
            del self._ways[slot]
            self._table.rows[slot]["parting"] = 0

    def step(self) -> None:
        """Before the engine's, with its arrays laid out."""
        for slot, bodies in list(self._parting.items()):
            poses = self._physics.poses[bodies.first_body :][: len(bodies.bodies)]
            if (self._table.ticks + slot) % CHECK_TICKS == 0:
                if not (others := self._others(bodies, poses, CLEAR)):
                    bodies.pass_through_others(False)
                    self.forget(slot)
                    continue
                self._aim(slot, poses[0, :3], others)
            if not bodies.upright:
                bodies.shift(self._ways[slot] * (PARTING_SPEED * TICK))
                bodies.wake()

    def _aim(self, slot: int, root: Floats, others: list[Bodies]) -> None:
        """Each has a leaning of its own, which decides where the others give no direction."""
        leaning = np.array([math.sin(GOLDEN_ANGLE * slot), 0, math.cos(GOLDEN_ANGLE * slot)])
        way = (root - np.mean([each.root() for each in others], axis=0)) * (1, 0, 1)
        way = way + LEANING * self._ways.get(slot, leaning)
        self._ways[slot] = way / max(np.linalg.norm(way), 1e-9)
        self._table.rows[slot]["parting"] = self._ways[slot] * PARTING_SPEED

    def _others(self, own: Bodies, poses: Floats, share: float) -> list[Bodies]:
        physics = self._physics
        if physics.ragdolls_within(poses[:1, :3], own.reach) <= {own.tag}:
            return []
        tags = set[int]()
        for part, pose in zip(own.spec.bodies, poses, strict=True):
            if part.hit_group not in ARMS:
                points, radius = _core(part, share)
                tags |= physics.ragdolls_within(pose[:3] + quaternions.rotate(pose[3:], points), radius)
        return [each for each in physics.ragdolls if each.tag in tags and each is not own]


def _core(part: RigidBody, share: float) -> tuple[Floats, float]:
    """Its collider with that share of its thickness, as points in its frame and a radius round them."""
    shape = part.shape
    if isinstance(shape, Capsule):
        return np.subtract([shape.start, shape.end], part.origin), shape.radius * share
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1) * shape.half_size * share
    return quaternions.rotate(shape.rotation, corners) + np.subtract(shape.centre, part.origin), 0.0
