"""The springs by which actors are being dragged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec, capped
from pratfall.physics.engine import Physics
from pratfall.sim.ragdolls.pool import RagdollPool

FURTHEST_GRASP = 1.0  # m from its body's centre


class Drag(NamedTuple):
    body: int
    point: Floats  # in that body's frame
    target: Floats


class Drags:
    def __init__(self, physics: Physics, pool: RagdollPool, make_physical: Callable[[int], bool]) -> None:
        self._physics, self._pool, self._make_physical = physics, pool, make_physical
        self.held: dict[int, Drag] = {}  # by slot

    def take(self, slot: int, body: int, point: Floats | None, target: Floats) -> None:
        """With no point, by the body's centre."""
        if not self._make_physical(slot):
            return
        pose, part = self._pool.poses_of(slot)[body], self._pool.bodies_of(slot).spec.bodies[body]
        centre = np.subtract(part.centre, part.origin)
        own = centre if point is None else quaternions.rotate(quaternions.inverse(pose[3:]), point - pose[:3])
        self.held[slot] = Drag(body, centre + capped(Vec(*(own - centre).tolist()), FURTHEST_GRASP), target)
        self.renew(slot)

    def renew(self, slot: int) -> None:
        """Make the engine's joint, as a new ragdoll needs."""
        if slot in self.held:
            self._physics.drag(self._pool.bodies_of(slot), *self.held[slot])

    def move(self, slot: int, target: Floats) -> None:
        self.held[slot] = self.held[slot]._replace(target=target)
        self._pool.bodies_of(slot).drag_to(target)

    def shift(self, by: Floats) -> None:
        for slot, drag in list(self.held.items()):
            self.move(slot, drag.target + by)

    def release(self, slot: int) -> None:
        if self.held.pop(slot, None):
            self._pool.bodies_of(slot).drop()

    def step(self) -> None:
        """Whoever is dragged stays physical, however fast they are asked to go."""
        for slot in self.held:
            self._make_physical(slot)
