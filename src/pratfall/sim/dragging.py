"""The springs by which actors are being dragged."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec, capped

if TYPE_CHECKING:
    from pratfall.sim.troupe import Troupe

FURTHEST_GRASP = 1.0  # m from its body's centre


class Drag(NamedTuple):
    body: int
    point: Floats  # in that body's frame
    target: Floats


class Drags:
    def __init__(self, troupe: "Troupe") -> None:
        self._troupe, self.held = troupe, dict[int, Drag]()

    def take(self, slot: int, body: int, point: Floats | None, target: Floats) -> None:
        """With no point, by the body's centre."""
        troupe, part = self._troupe, self._troupe.figures[slot].ragdoll.bodies[body]
        if not troupe.shake(slot):
            return
        troupe.lay_out()
        pose, centre = (
            troupe.physics.poses[troupe.bodies_of(slot).first_body + body],
            np.subtract(part.centre, part.origin),
        )
        own = centre if point is None else quaternions.rotate(quaternions.inverse(pose[3:]), point - pose[:3])
        self.held[slot] = Drag(body, centre + capped(Vec(*(own - centre).tolist()), FURTHEST_GRASP), target)
        self.renew(slot)

    def renew(self, slot: int) -> None:
        """Make the engine's joint, as a new ragdoll needs."""
        if slot in self.held:
            self._troupe.physics.drag(self._troupe.bodies_of(slot), *self.held[slot])

    def move(self, slot: int, target: Floats) -> None:
        self.held[slot] = self.held[slot]._replace(target=target)
        self._troupe.bodies_of(slot).drag_to(target)

    def release(self, slot: int) -> None:
        if self.held.pop(slot, None):
            self._troupe.bodies_of(slot).drop()

    def step(self) -> None:
        """Whoever is dragged stays physical, however fast they are asked to go."""
        for slot in self.held:
            self._troupe.shake(slot)
